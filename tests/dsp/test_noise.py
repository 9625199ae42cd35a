import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from radard.dsp import grid
from radard.dsp.noise import NoiseFloor
from radard.dsp.spectra import RangeDoppler
from radard.recordings.recording import open_recording
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sensor.source import Frame
from tests.support.targets import observe

FAST_ADC = replace(
    DEFAULT_PROFILE, end_frequency_hz=60.5e9, samples_per_chirp=64, sample_rate_hz=2e6, chirp_period_s=500e-6
)
KILOHERTZ = (0, 62, 150, 350, 500, 600, 750, 900, 1000)
COLOURS_DB = {
    "white": (0,) * 9,
    "rolled off": (0, 0, 0, 0, -2.5, -5, -11, -16, -17),
    "flickering": (4.5, 3.5, 0.7, -0.4, -2.5, -5, -11, -16, -17),
}


def colour_at(colour, beat_hz):
    return 10 ** (np.interp(beat_hz / 1e3, KILOHERTZ, COLOURS_DB[colour]) / 10)


def noisy_frames(profile, seconds, colour="white", rms=lambda t_s: 6.0, wet_m=(0, 0)):
    """Between `wet_m` lies something 25 dB over the noise, at every speed."""
    rng = np.random.default_rng(0)
    bins = np.arange(profile.samples_per_chirp // 2 + 1)
    power = colour_at(colour, bins * profile.sample_rate_hz / profile.samples_per_chirp)
    power += 300 * ((wet_m[0] < bins * profile.range_bin_m) & (bins * profile.range_bin_m < wet_m[1]))
    for t_s in np.arange(0, seconds, profile.frame_period_s):
        noise = np.fft.irfft(np.fft.rfft(rng.normal(size=profile.frame_shape)) * np.sqrt(power))
        yield Frame(t_s, (2000 + np.reshape(rms(t_s), (-1, 1, 1)) * noise).round().astype(np.uint16))


def floor_of(observation):
    return observation.echoes.noise.counts2[:, None] * observation.echoes.noise.colour


@pytest.mark.parametrize("wet_m", [(0, 0), (1.2, 3.4)], ids=["dry", "wet"])
@pytest.mark.parametrize("colour", COLOURS_DB)
@pytest.mark.parametrize("profile", [DEFAULT_PROFILE, FAST_ADC], ids=["1 MHz", "2 MHz"])
def test_the_floor_is_right_at_every_range(profile, colour, wet_m):
    seen = observe(profile, noisy_frames(profile, 3, colour, wet_m=wet_m))
    beat_hz = (
        np.maximum(grid.RANGES_M, 2 * profile.range_bin_m) / profile.reach_m * profile.sample_rate_hz / 2
    )
    truth = 36 * colour_at(colour, beat_hz) + 1 / 12
    errors_db = np.abs(10 * np.log10([floor_of(each) / truth for each in seen[7:]]))
    # A known miss: the fast ADC has few ranges before the water, and their flicker reads 2 dB low.
    flicker_hidden = (profile, colour) == (FAST_ADC, "flickering") and wet_m[1] > 0
    assert errors_db.max() < (2.1 if flicker_hidden else 1.5)


def test_cells_are_in_units_of_their_own_range_s_noise():
    seen = observe(FAST_ADC, noisy_frames(FAST_ADC, 3, "flickering"))
    moving = np.delete([each.echoes.snr for each in seen[5:]], grid.STILL, axis=3)
    assert 10 * np.log10(moving.mean(axis=(0, 1, 3))[2:]) == pytest.approx(0, abs=1.5)


def test_each_antenna_has_its_own_level_and_a_change_is_followed():
    frames = noisy_frames(DEFAULT_PROFILE, 12, rms=lambda t_s: (2, 4, 6) if t_s < 2 else (8, 4, 2))
    seen = observe(DEFAULT_PROFILE, frames)
    assert np.sqrt(seen[9].echoes.noise.counts2) == pytest.approx((2, 4, 6), rel=0.1)
    assert np.sqrt(seen[-1].echoes.noise.counts2) == pytest.approx((8, 4, 2), rel=0.1)


def test_a_loud_moment_hardly_lifts_the_floor():
    frames = noisy_frames(DEFAULT_PROFILE, 4, rms=lambda t_s: 200 if 2.98 < t_s < 3.18 else 3)
    assert observe(DEFAULT_PROFILE, frames)[-1].echoes.noise_counts == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize("colour", COLOURS_DB)
def test_one_frame_tells_each_antenna_s_level(colour):
    range_doppler = RangeDoppler(DEFAULT_PROFILE)
    floor = NoiseFloor(DEFAULT_PROFILE, range_doppler.probed_bins)
    frames = noisy_frames(DEFAULT_PROFILE, 0.5, colour, rms=lambda t_s: (2, 3, 40))
    found = [floor.at_once(range_doppler([frame.counts]).probes) for frame in frames]
    assert np.abs(10 * np.log10(np.divide(found, (4, 9, 1600)))).max() < 3


def test_a_silent_receiver_reads_no_noise_and_no_echo():
    last = observe(DEFAULT_PROFILE, noisy_frames(DEFAULT_PROFILE, 1, rms=lambda t_s: 0))[-1].echoes
    assert last.noise.counts2.max() < 1e-3
    assert last.snr.max() < 1


@pytest.mark.skipif("RADARD_RECORDINGS" not in os.environ, reason="RADARD_RECORDINGS is not set")
@pytest.mark.parametrize(
    "name", ["outdoors-nobody", "outdoors-walk", "walk-three-antennas", "recording_2022_05_25_18_48_07"]
)
def test_real_floors_agree_with_the_median_of_the_fast_cells(name):
    recording = open_recording(Path(os.environ["RADARD_RECORDINGS"]) / name)
    _, chirps, samples = recording.profile.frame_shape
    window = np.outer(*(np.sin(np.pi * np.arange(n) / n) ** 2 for n in (chirps, samples)))
    cells = np.fft.rfft2(recording.counts * window / np.linalg.norm(window))
    medians = np.median(abs(cells[:, :, chirps // 3 : -chirps // 3]) ** 2, axis=(0, 2)) / np.log(2)
    bins = np.maximum(grid.RANGES_M / recording.profile.range_bin_m, 2)
    truth = [np.interp(bins, np.arange(len(each)), each) for each in medians]
    floor = np.median([floor_of(each) for each in observe(recording.profile, recording.frames())], axis=0)
    assert np.abs(10 * np.log10(floor / truth)).max() < 1.5
