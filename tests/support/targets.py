"""Frames of analytic point targets. They share no code with the simulator."""

import numpy as np

from radard.dsp.front_end import FrontEnd
from radard.sensor.placement import Placement
from radard.sensor.source import Frame
from radard.setup.detections import leading_detection, locate
from radard.setup.movers import profiles_of


def point_frames(profile, seconds, range_at, right=0.0, up=0.0, amplitude=20.0, noise=2.0, seed=0):
    """`range_at` maps seconds to metres, within a frame too."""
    rng = np.random.default_rng(seed)
    sampling_s = profile.samples_per_chirp / profile.sample_rate_hz
    slope_hz_s = (profile.end_frequency_hz - profile.start_frequency_hz) / (sampling_s + 3.11e-6)
    centre_hz = (profile.end_frequency_hz + profile.start_frequency_hz) / 2
    fast_s = np.arange(profile.samples_per_chirp) / profile.sample_rate_hz - sampling_s / 2
    rx1_rad, rx2_rad = -0.44 - np.pi * right, -1.28 + np.pi * up  # a real board, cable at the top
    antenna_rad = np.array([{1: rx1_rad, 2: rx2_rad, 3: 0}[rx] for rx in profile.rx_antennas])
    for index in range(round(seconds / profile.frame_period_s)):
        t_s = index * profile.frame_period_s
        delay_s = 2 * range_at(t_s + np.arange(profile.chirps_per_frame) * profile.chirp_period_s) / 299792458
        phase = 2 * np.pi * delay_s[:, None] * (centre_hz + slope_hz_s * fast_s)
        counts = 1900 + amplitude * np.cos(phase + antenna_rad[:, None, None])
        yield Frame(t_s, (counts + rng.normal(0, noise, counts.shape)).round().astype(np.uint16))


def observe(profile, frames, **options):
    front_end = FrontEnd(profile, **options)
    return [observation for frame in frames for observation in front_end.push(frame)]


def leading(observation, placement=None, reach_m=5.0):
    """The map's leading detection in its place, or None."""
    profiles = profiles_of(observation.echoes)
    if body := leading_detection(profiles, profiles.power):
        locate([body], placement or Placement(), reach_m)
    return body
