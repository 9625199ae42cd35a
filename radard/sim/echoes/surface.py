"""Turns a skeleton into the points of skin and clothing that reflect."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ
from radard.sim.motion.visit import Actor

TRUNK_RINGS, POINTS_PER_RING = 5, 8
# From joint, to joint, radius in metres, points, and their summed share of a body's echo.
_SIDE_PARTS = (
    ("shoulder", "elbow", 0.045, 2, 0.06),
    ("elbow", "hand", 0.035, 3, 0.05),
    ("hip", "knee", 0.075, 3, 0.13),
    ("knee", "ankle", 0.05, 3, 0.08),
)
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread any share of the points over the whole body
_BLOBS = (("head", 0.09, 3, 0.1), ("left_hand", 0.03, 1, 0.02), ("right_hand", 0.03, 1, 0.02))


@dataclass(frozen=True)
class Surface:
    """How skin and clothes reflect."""

    specularity: float  # how sharply they favour the sensor that they face
    evenness: float = 0.0  # at 1 every point shines alike in all directions, even through the body
    points_share: float = 1.0  # fewer points give coarser speckle
    limbs_db: float = 0.0


@dataclass(frozen=True)
class Points:
    """Reflecting points over some frames. The squares of a person's amplitudes sum to about 1."""

    position_m: np.ndarray  # (frames, points, xyz) float64, since phase needs micrometres
    velocity_m_s: np.ndarray  # (frames, points, xyz)
    amplitude: np.ndarray  # (frames, points)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9)


def _blend(start: str, end: str, fraction: float) -> np.ndarray:
    weights = np.zeros(len(JOINTS))
    weights[JOINT[start]] += 1 - fraction
    weights[JOINT[end]] += fraction
    return weights


class BodySurface:
    def __init__(self, actor: Actor, sensor_m: np.ndarray, surface: Surface, rng: np.random.Generator):
        self._actor, self._sensor_m, self._surface = actor, sensor_m, surface
        is_pet = actor.kind == "pet"
        girth = rng.uniform(0.85, 1.25) * actor.stature_m / (0.67 if is_pet else 1.7)
        self._diffuse = rng.uniform(0.15, 0.5)

        count = TRUNK_RINGS * POINTS_PER_RING
        heights = (np.arange(count) // POINTS_PER_RING + rng.random(count)) / TRUNK_RINGS
        around = 2 * np.pi * (np.arange(count) + rng.random(count)) / POINTS_PER_RING
        self._trunk = np.array([_blend("pelvis", "chest", h / 0.7) if h < 0.7 else
                                _blend("chest", "neck", (h - 0.7) / 0.3) for h in heights])  # fmt: skip
        self._heights = heights[:, None]
        self._across, self._forward = np.cos(around)[:, None], np.sin(around)[:, None]
        self._half_width_m, self._half_depth_m = 0.16 * girth, 0.11 * girth
        # The chest and belly rise most; the sides and back follow a little.
        self._breath_share = (0.55 + 0.45 * self._forward) * np.sin(np.pi * (0.1 + 0.75 * self._heights))

        anchors, axes, radii, shares = [], [], [], []
        for side in ("left_", "right_"):
            for start, end, radius_m, points, share in _SIDE_PARTS:
                for fraction in (np.arange(points) + rng.random(points)) / points:
                    anchors.append(_blend(side + start, side + end, fraction))
                    axes.append(_blend(side + start, side + end, 1) - _blend(side + start, side + end, 0))
                    radii.append(radius_m)
                    shares.append(share / points)
        for joint, radius_m, points, share in _BLOBS:
            for _ in range(points):
                anchors.append(_blend(joint, "neck", rng.uniform(-0.3, 0.3) if joint == "head" else 0))
                axes.append(np.zeros(len(JOINTS)))
                radii.append(radius_m)
                shares.append(share / points)
        self._limbs, self._limb_axes = np.array(anchors), np.array(axes)
        self._radii_m = girth * np.array(radii)[:, None]

        unseen = (2 + surface.specularity) ** (1 - surface.evenness)  # makes up for the points that face away
        trunk_shares = np.full(count, rng.uniform(0.5, 1.1) * unseen / count)
        limb_shares = np.array(shares) * rng.uniform(0.6, 1.6) * 10 ** (surface.limbs_db / 10)
        speckle = np.sqrt(rng.gamma(3, 1 / 3, count + len(shares)))
        size = 10 ** (actor.level_db / 20) * (1.0 if is_pet else girth)
        self._amplitude = np.sqrt(np.concatenate([trunk_shares, limb_shares])) * speckle * size
        self._amplitude /= np.sqrt(surface.points_share)
        self._kept = np.flatnonzero(np.arange(len(speckle)) * _GOLDEN_RATIO % 1 < surface.points_share)

    def __call__(self, times_s: np.ndarray, burst_s: float) -> Points | None:
        samples = np.concatenate([times_s, times_s + burst_s]) * RATE_HZ
        before = np.minimum(samples.astype(int), len(self._actor.joints_m) - 2)
        frames = len(times_s)
        visibility = self._actor.visibility[before[:frames]]
        if not visibility.any():
            return None
        after_share = samples - before
        joints, breath = self._actor.joints_m, self._actor.breath_m
        joints_m = joints[before] + (joints[before + 1] - joints[before]) * after_share[:, None, None]
        breath_m = breath[before] + (breath[before + 1] - breath[before]) * after_share
        trunk_m, trunk_aspect = self._trunk_points(joints_m, breath_m)
        limbs_m, limb_aspect = self._limb_points(joints_m)
        position_m = np.concatenate([trunk_m, limbs_m], axis=1)
        aspect = np.concatenate([trunk_aspect, limb_aspect], axis=1)[:frames]
        amplitude = (aspect + self._surface.evenness * (1 - aspect)) * self._amplitude * visibility[:, None]
        position_m = position_m[:, self._kept]
        velocity_m_s = (position_m[frames:] - position_m[:frames]) / burst_s
        return Points(position_m[:frames], velocity_m_s, amplitude[:, self._kept])

    def _trunk_points(self, joints_m: np.ndarray, breath_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def between(start: str, end: str) -> np.ndarray:
            return unit(joints_m[:, None, JOINT[end]] - joints_m[:, None, JOINT[start]])

        hips, shoulders = between("left_hip", "right_hip"), between("left_shoulder", "right_shoulder")
        right = hips + (shoulders - hips) * self._heights
        forward = unit(np.cross(between("pelvis", "neck"), hips + shoulders))
        normal = unit(
            right * (self._across * self._half_depth_m) + forward * (self._forward * self._half_width_m)
        )
        position_m = self._trunk @ joints_m + normal * (self._breath_share * breath_m[:, None, None])
        position_m += right * (self._across * self._half_width_m) + forward * (
            self._forward * self._half_depth_m
        )
        facing = np.einsum("fpi,fpi->fp", normal, unit(self._sensor_m - position_m))
        unhidden = (facing * 3 + 0.6).clip(0, 1)
        return position_m, self._glint(facing.clip(0, 1)) * unhidden

    def _limb_points(self, joints_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        axis_m = self._limbs @ joints_m
        to_sensor = unit(self._sensor_m - axis_m)
        along = np.einsum("fpi,fpi->fp", unit(self._limb_axes @ joints_m), to_sensor)
        return axis_m + to_sensor * self._radii_m, self._glint(np.sqrt((1 - along * along).clip(0, 1)))

    def _glint(self, facing: np.ndarray) -> np.ndarray:
        return self._diffuse + (1 - self._diffuse) * facing**self._surface.specularity
