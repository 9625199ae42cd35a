from dataclasses import replace
from itertools import chain

import numpy as np
import pytest

from radard.dsp import grid
from radard.dsp.placement import Placement
from radard.dsp.spectra import RangeDoppler
from radard.radar.profile import PROFILES
from tests.support.targets import observe, point_frames

ROOM = PROFILES["room"]
SWEEPING_DOWN = replace(ROOM, start_frequency_hz=61.75e9, end_frequency_hz=59.75e9)


def passing(profile, range_m, speed_m_s, right=0.0, up=0.0, **options):
    """The observation of a target that turns up in an empty room, and is at `range_m` mid-map."""
    empty = point_frames(profile, 1, np.ones_like, amplitude=0)
    target = point_frames(profile, 0.2, lambda t: range_m + speed_m_s * (t - 0.085), right, up, seed=1)
    frames = chain(empty, (replace(frame, t_s=frame.t_s + 1) for frame in target))
    return observe(profile, frames, **options)[-1]


@pytest.mark.parametrize("profile", [*PROFILES.values(), SWEEPING_DOWN, replace(ROOM, rx_antennas=(3, 1, 2))])
@pytest.mark.parametrize(
    ("range_m", "speed_m_s", "right", "up"), [(1.0, 0.5, 0.3, -0.6), (2.1, -1.0, -0.5, 0.1)]
)
def test_a_point_target_has_its_range_speed_and_angles(profile, range_m, speed_m_s, right, up):
    seen = passing(profile, range_m, speed_m_s, right, up)
    row, column = np.unravel_index(seen.radar_map[3].argmax(), seen.radar_map[3].shape)
    assert grid.RANGES_M[row] == pytest.approx(range_m, abs=0.01)
    assert grid.SPEEDS_M_S[column] == speed_m_s
    assert seen.radar_map[4, row, column] + grid.MID_HEIGHT_M == pytest.approx(1.27 + up * range_m, abs=0.03)
    assert seen.radar_map[5, row, column] == pytest.approx(right, abs=0.02)
    assert seen.track.range_m == pytest.approx(range_m, abs=0.03)
    assert seen.track.height_m == pytest.approx(1.27 + up * range_m, abs=0.03)
    assert seen.track.body.x_m == pytest.approx(right * range_m, abs=0.03)


@pytest.mark.parametrize("profile", PROFILES.values())
def test_maps_agree_with_a_double_precision_fourier_sum(profile):
    counts = np.stack([f.counts for f in point_frames(profile, 0.2, lambda t: 1.5 + 0.3 * t, 0.2, -0.4)])
    _, chirps, samples = profile.frame_shape
    along_chirps, along_samples = (np.sin(np.pi * np.arange(n) / n) ** 2 for n in (chirps, samples))
    moving = counts - np.average(counts, axis=2, weights=along_chirps)[:, :, None]
    speed_bins, range_bins = np.arange(-chirps // 2, chirps // 2), np.arange(2, samples // 2)
    doppler = np.exp(-2j * np.pi * np.outer(speed_bins, np.arange(chirps)) / chirps) * along_chirps
    ranging = (
        np.exp(-2j * np.pi * np.outer(np.arange(samples), range_bins) / samples) * along_samples[:, None]
    )
    cells = doppler @ moving @ ranging / np.linalg.norm(along_chirps) / np.linalg.norm(along_samples)
    power, cross = (abs(cells) ** 2).mean(axis=0), (cells[:, :2] * cells[:, 2:].conj()).mean(axis=0)

    spectra = RangeDoppler(profile)(counts)
    for row in range(2, 24):
        near_m = np.maximum(1 - abs(range_bins * profile.range_bin_m - grid.RANGES_M[row]) / 0.1, 0)
        for column in set(range(grid.SPEED_BINS)) - {grid.STILL}:
            offsets = speed_bins * profile.speed_bin_m_s - grid.SPEEDS_M_S[column]
            near_m_s = np.maximum(1 - abs(offsets) / max(0.125, profile.speed_bin_m_s), 0)
            weights = np.outer(near_m_s, near_m) / near_m.sum() / near_m_s.sum()
            assert spectra.power[:, row, column] == pytest.approx((power * weights).sum((1, 2)), rel=2e-3)
            assert spectra.cross[:, row, column] == pytest.approx((cross * weights).sum((1, 2)), 2e-3, 0.01)


@pytest.mark.parametrize("noise_counts", [1.0, 10.0])
def test_noise_is_the_zero_of_the_map_at_any_gain(noise_counts):
    seen = observe(ROOM, point_frames(ROOM, 5, np.ones_like, amplitude=0, noise=noise_counts))
    assert seen[-1].echoes.noise_counts == pytest.approx(noise_counts, rel=0.1)
    assert np.median(seen[-1].echoes.power) == pytest.approx(1, abs=0.2)
    assert not any(observation.track.body for observation in seen)


def test_tilt_and_turns_are_rotations():
    tilted = passing(ROOM, 2.0, 0.5, placement=Placement(2.0, 30))
    assert tilted.track.height_m == pytest.approx(1.0, abs=0.03)
    upside_down = passing(ROOM, 2.0, 0.5, up=0.5, placement=Placement(quarter_turns=2))
    assert upside_down.track.height_m == pytest.approx(0.27, abs=0.03)
    sideways = passing(ROOM, 2.0, 0.5, right=-0.5, placement=Placement(quarter_turns=1))
    assert sideways.track.height_m == pytest.approx(0.27, abs=0.03)


def test_a_body_on_the_floor_just_beyond_the_reach_does_not_read_as_tall():
    seen = passing(PROFILES["study"], 2.75, 0.5, up=(0.2 - 1.27) / 2.75)
    assert seen.track.height_m == pytest.approx(0.2, abs=0.1)


def test_one_antenna_gives_range_and_no_height():
    seen = passing(replace(ROOM, rx_antennas=(1,)), 1.5, 0.5)
    assert seen.track.range_m == pytest.approx(1.5, abs=0.03)
    assert seen.track.height_m is None
    assert not seen.radar_map[4:].any()


def test_breathing_stands_out_with_its_height_and_is_not_movement():
    seen = observe(ROOM, point_frames(ROOM, 12, lambda t: 2 + 0.002 * np.sin(1.5 * t), up=-0.5))[20:]
    assert all(o.track.breath and o.track.breath.level_db > 25 for o in seen)
    assert [o.track.height_m for o in seen] == pytest.approx([0.27] * len(seen), abs=0.05)
    assert not any(o.track.moving for o in seen)


def test_a_trunk_that_sways_fast_is_not_read_at_the_height_of_its_slow_legs():
    trunk = point_frames(ROOM, 10, lambda t: 2 + 0.012 * np.sin(2.7 * t), up=-0.2, amplitude=30)
    legs = point_frames(ROOM, 10, lambda t: 2.25 + 0.002 * np.sin(1.5 * t), up=-0.45, amplitude=10, seed=1)
    frames = (replace(a, counts=a.counts + b.counts - 1900) for a, b in zip(trunk, legs))
    tracks = [observation.track for observation in observe(ROOM, frames)[20:]]
    assert np.median([track.low_breath.height_m for track in tracks]) == pytest.approx(0.26, abs=0.1)
    assert np.median([track.breath.height_m for track in tracks]) == pytest.approx(0.87, abs=0.15)


@pytest.mark.parametrize("rate_hz", [0.4, 3, 5, 19.7, 50])
def test_a_vibrating_fixture_is_no_body(rate_hz):
    frames = point_frames(ROOM, 8, lambda t: 1 + 1e-4 * np.sin(2 * np.pi * rate_hz * t), amplitude=60)
    assert not any(o.track.breath or o.track.moving for o in observe(ROOM, frames))


@pytest.mark.parametrize("frame_period_s", [0.05, 0.0773, 0.1, 0.3])
@pytest.mark.parametrize("map_period_s", [0.05, 0.2])
def test_maps_keep_time_at_any_frame_rate(frame_period_s, map_period_s):
    profile = replace(ROOM, frame_period_s=frame_period_s)
    seen = observe(profile, point_frames(profile, 3, np.ones_like), map_period_s=map_period_s)
    assert len(seen) == pytest.approx(3 / map_period_s, abs=1)
    assert np.diff([o.t_s for o in seen]) == pytest.approx(map_period_s, abs=1e-5)


def test_no_map_spans_a_gap():
    frames = list(point_frames(ROOM, 1, np.ones_like))
    seen = observe(ROOM, frames[:6] + frames[7:])
    assert [(o.t_s, o.after_gap) for o in seen] == [(0.2, False), (0.55, True), (0.75, False), (0.95, False)]
