from dataclasses import replace
from itertools import chain

import numpy as np
import pytest

from radard.dsp import grid, profiles
from radard.dsp.spectra import RangeDoppler
from radard.sensor.placement import Placement
from radard.sensor.profile import PROFILES
from tests.support.targets import leading, observe, point_frames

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
    body = leading(seen)
    assert (body.range_m, *body.at_m[::2]) == pytest.approx(
        (range_m, right * range_m, 1.27 + up * range_m), abs=0.05
    )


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
    assert np.median(seen[-1].echoes.snr) == pytest.approx(1, abs=0.2)
    assert not any(leading(observation) for observation in seen)


@pytest.mark.parametrize(
    "placement, right, up, height_m",
    [
        (Placement(2.0, 30), 0, 0, 1.0),
        (Placement(quarter_turns=2), 0, 0.5, 0.27),
        (Placement(quarter_turns=1), -0.5, 0, 0.27),
    ],
)
def test_heights_follow_the_mounting(placement, right, up, height_m):
    seen = passing(ROOM, 2.0, 0.5, right, up, placement=placement)
    assert leading(seen, placement).at_m[2] == pytest.approx(height_m, abs=0.03)


def test_a_body_on_the_floor_just_beyond_the_reach_reads_as_on_the_floor():
    seen = passing(PROFILES["study"], 2.75, 0.5, up=(0.2 - 1.27) / 2.75)
    assert leading(seen, reach_m=PROFILES["study"].reach_m).at_m[2] == pytest.approx(0.2, abs=0.1)


def test_one_antenna_gives_range_and_no_height():
    seen = passing(replace(ROOM, rx_antennas=(1,)), 1.5, 0.5)
    assert leading(seen).range_m == pytest.approx(1.5, abs=0.03)
    assert not seen.radar_map[4:].any()


def at_strongest(observation, row):
    return profiles.range_profiles(observation.echoes, Placement())[
        row, observation.echoes.slow.mean_power.argmax()
    ]


@pytest.mark.parametrize("frame_period_s", [0.05, 0.1])
def test_breathing_stands_out_with_its_height_as_smooth_and_is_not_movement(frame_period_s):
    profile = replace(ROOM, frame_period_s=frame_period_s)
    seen = observe(profile, point_frames(profile, 12, lambda t: 2 + 0.002 * np.sin(1.5 * t), up=-0.5))[20:]
    bodies = list(filter(None, map(leading, seen)))
    assert len(bodies) > 0.7 * len(seen) and not any(each.is_moving for each in bodies)
    assert np.median([each.at_m[2] for each in bodies]) == pytest.approx(0.27, abs=0.05)
    assert np.median([at_strongest(each, profiles.SMOOTHNESS) for each in seen]) > 0.87


@pytest.mark.parametrize("rate_hz", [0.4, 3, 5, 19.7, 50])
def test_a_vibrating_fixture_is_no_breath_and_keeps_to_a_line(rate_hz):
    frames = point_frames(ROOM, 8, lambda t: 1 + 1e-4 * np.sin(2 * np.pi * rate_hz * t), amplitude=60)
    seen = observe(ROOM, frames)[15:]
    assert not any(each.echoes.clutter_free[:, grid.STILL].any() for each in seen)
    assert not any(body.is_moving for body in filter(None, map(leading, seen)))
    slow = [each.echoes.slow for each in seen]
    assert all(each.sway.max() < max(0.3 * each.mean_power.max(), 8) for each in slow)


def test_one_lost_frame_is_bridged():
    frames = list(point_frames(ROOM, 1, np.ones_like))
    assert [(o.t_s, o.after_gap) for o in observe(ROOM, frames[:6] + frames[7:])] == [
        (t, False) for t in (0.2, 0.4, 0.6, 0.8, 1.0)
    ]


@pytest.mark.parametrize("frame_period_s", [0.05, 0.0773, 0.1, 0.3])
@pytest.mark.parametrize("map_period_s", [0.05, 0.2])
def test_maps_keep_time_at_any_frame_rate(frame_period_s, map_period_s):
    profile = replace(ROOM, frame_period_s=frame_period_s)
    seen = observe(profile, point_frames(profile, 3, np.ones_like), map_period_s=map_period_s)
    assert len(seen) == pytest.approx(3 / map_period_s, abs=1)
    assert np.diff([o.t_s for o in seen]) == pytest.approx(map_period_s, abs=1e-5)


def test_no_map_spans_a_gap():
    frames = list(point_frames(ROOM, 1, np.ones_like))
    seen = observe(ROOM, frames[:5] + frames[7:])
    assert [(o.t_s, o.after_gap) for o in seen] == [(0.2, False), (0.55, True), (0.75, False), (0.95, False)]
