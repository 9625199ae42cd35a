"""Small recordings laid out as Infineon's tools write them, without radard's own writer."""

import json
from dataclasses import replace

import numpy as np

from radard.sensor.profile import PROFILES

SMALL = replace(PROFILES["room"], samples_per_chirp=32, chirps_per_frame=16)
SINGLE_SHAPE = {
    "start_frequency_Hz": 59.75e9,
    "end_frequency_Hz": 61.75e9,
    "num_samples_per_chirp": 32,
    "num_chirps_per_frame": 16,
    "chirp_repetition_time_s": 300e-6,
    "frame_repetition_time_s": 0.05,
    "rx_antennas": [1, 2, 3],
    "tx_antennas": [1],
    "tx_power_level": 31,
    "if_gain_dB": 35,
}


def noise(frames, shape=SMALL.frame_shape, rms_counts=2.0):
    return np.rint(np.random.default_rng(0).normal(1800, rms_counts, (frames, *shape))).astype(np.uint16)


def infineon_recording(folder, counts, device_config=None, sensor="RadarIfxAvian_00"):
    """Returns the sensor's subfolder."""
    sensor_folder = folder / sensor
    sensor_folder.mkdir(parents=True)
    content = {"device_config": device_config or {"fmcw_single_shape": SINGLE_SHAPE}}
    (sensor_folder / "config.json").write_text(json.dumps(content))
    np.save(sensor_folder / "radar.npy", counts)
    return sensor_folder
