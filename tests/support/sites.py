"""Simulated sites for the tests of calibration and the self-check."""

from dataclasses import replace

import numpy as np

from radard.decisions.calibration import Calibration
from radard.dsp.static_profile import StaticProfile
from radard.sensor.placement import Placement
from radard.sensor.profile import PROFILES
from radard.sim.motion.room import Room, Spot
from radard.sim.scenes.scene import make_scene

ROOM = Room(
    -1.2,
    1.3,
    2.8,
    2.5,
    Spot(0.5, 2.8, 3.14),
    Spot(-0.8, 2.0, -1.57),
    Spot(0.6, 1.2, -1.57),
    Spot(-0.5, 2.3, 3.14),
)
# Half the chirps and frames of `room`, to spare the CPU.
LIGHT_PROFILE = replace(PROFILES["room"], chirps_per_frame=32, frame_period_s=0.1)


def plain_site(placement, **overrides):
    plain = {
        "beam_deg": (80.0, 80.0),
        "level_db": 3.0,
        "fixtures": (),
        "yaw_deg": 0.0,
        "toilet_shadow_db": 0.0,
    }
    site = make_scene("empty", 1, 1, room=ROOM, profile=LIGHT_PROFILE, placement=placement).site
    return replace(site, reflectivity=(0.3, 0.2, 0.3, 0.3, 0.3), **{**plain, **overrides})


def some_picture(profile):
    """A static profile that was taken with these radar settings."""
    static, chirp = (
        StaticProfile(profile),
        np.random.default_rng(0).normal(1800, 50, profile.samples_per_chirp),
    )
    while not static.has_picture:
        static.look(np.broadcast_to(chirp, profile.frame_shape), 2.0, sees_somebody=False)
    return static.picture


def calibration_with(**fields):
    plain = {
        "date": "2026-01-02",
        "board_id": None,
        "declared": Placement(),
        "placement": Placement(),
        "noise_counts": 2.0,
        "reach_m": 3.0,
        "floor_m": [(-1, 0.4), (1, 0.4), (1, 2), (-1, 2)],
        "movers": [],
        "outside": [],
        "zones": {},
        "scenery": None,
        "checks": [],
    }
    return Calibration(**{**plain, **fields})
