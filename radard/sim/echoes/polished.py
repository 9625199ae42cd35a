"""Another physics of a body, kept from training: each part is a smooth ellipsoid, with one sliding glint."""

from __future__ import annotations

import numpy as np

from radard.sim.echoes.points import Points
from radard.sim.echoes.surface import blend, directions, girth_and_size, moving_points, span
from radard.sim.motion.visit import Actor

# From joint, to joint, radius in metres, and how much of a breath it shows.
_PARTS = (
    ("pelvis", "chest", 0.14, 0.7),
    ("chest", "neck", 0.15, 0.8),
    ("left_hip", "right_hip", 0.11, 0.15),
    ("left_shoulder", "right_shoulder", 0.06, 0.3),
    ("neck", "head", 0.09, 0.1),
    *(
        (f"{side}_{start}", f"{side}_{end}", radius_m, 0.0)
        for side in ("left", "right")
        for start, end, radius_m in (
            ("shoulder", "elbow", 0.045),
            ("elbow", "hand", 0.035),
            ("hip", "knee", 0.075),
            ("knee", "ankle", 0.05),
        )
    ),
)
AMPLITUDE_PER_M = 2.4  # makes a walker as loud as in real recordings


class PolishedSurface:
    def __init__(self, actor: Actor, sensor_m: np.ndarray, rng: np.random.Generator) -> None:
        self._actor, self._sensor_m = actor, sensor_m.astype(np.float32)[:, None, None]
        girth, size = girth_and_size(actor, rng)
        starts, ends, radii_m, breath_shares = zip(*_PARTS)
        self._centres = np.array([blend(*pair, 0.5) for pair in zip(starts, ends)], np.float32).T
        self._spans = np.array([span(*pair) for pair in zip(starts, ends)], np.float32).T
        self._radii_m, self._breath_shares = np.array([girth * np.array(radii_m), breath_shares], np.float32)
        self._gains = np.float32(AMPLITUDE_PER_M * size / girth * 10 ** rng.normal(0, 0.12, len(_PARTS)))
        self._is_leg = np.array([end.endswith("ankle") for end in ends], np.float32)

    def __call__(self, times_s: np.ndarray, burst_s: float) -> Points | None:
        actor, radii_m = self._actor, self._radii_m
        visibility = actor.visibility_at(times_s)
        if not visibility.any():
            return None
        joints_m, breath_m = actor.joints_and_breath_at(np.concatenate([times_s, times_s + burst_s]))
        centres_m, spans_m = joints_m @ self._centres, joints_m @ self._spans
        halves_m = np.maximum(0.6 * np.sqrt((spans_m * spans_m).sum(axis=0)), 1.1 * radii_m)
        axes, to_sensor = directions(spans_m), directions(self._sensor_m - centres_m)
        along = (axes * to_sensor).sum(axis=0)
        reach_m = np.sqrt(radii_m**2 + (halves_m**2 - radii_m**2) * along**2)
        glints_m = (radii_m**2 * to_sensor + (halves_m**2 - radii_m**2) * along * axes) / reach_m
        position_m = centres_m + glints_m + to_sensor * (breath_m[:, None] * self._breath_shares)
        # The root of the product of the two radii of curvature, as in geometrical optics.
        amplitude = (radii_m**2 * halves_m / reach_m**2)[: len(times_s)] * self._gains * visibility[:, None]
        if actor.fade_db is not None:
            amplitude *= actor.fading_at(times_s, self._is_leg)
        return moving_points(position_m, amplitude, burst_s)
