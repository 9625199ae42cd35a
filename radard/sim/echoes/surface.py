"""Turns a skeleton into the points of skin and clothing that reflect."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.sim.echoes.points import Points
from radard.sim.motion.clip import JOINT, JOINTS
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
    is_polished: bool = False  # none of the above holds: see polished.py


def blend(start: str, end: str, fraction: float) -> np.ndarray:
    """Weights of the joints."""
    weights = np.zeros(len(JOINTS))
    weights[JOINT[start]] += 1 - fraction
    weights[JOINT[end]] += fraction
    return weights


def span(start: str, end: str) -> np.ndarray:
    return blend(start, end, 1) - blend(start, end, 0)


def directions(vectors: np.ndarray) -> np.ndarray:
    """Of (xyz, ...). Numpy is several times as fast with that axis first."""
    return vectors / (np.sqrt((vectors * vectors).sum(axis=0)) + 1e-9)


def girth_and_size(actor: Actor, rng: np.random.Generator) -> tuple[float, float]:
    """Against an adult: of lengths across the body, and of the echo's amplitude."""
    is_pet = actor.kind == "pet"
    girth = rng.uniform(0.85, 1.25) * actor.stature_m / (0.67 if is_pet else 1.7)
    return girth, 10 ** (actor.level_db / 20) * (1.0 if is_pet else girth)


def moving_points(position_m: np.ndarray, amplitude: np.ndarray, burst_s: float) -> Points:
    """`position_m` is (xyz, 2 * frames, points): at each burst's start, and then at each one's end."""
    start_m, end_m = position_m[:, : len(amplitude)], position_m[:, len(amplitude) :]
    return Points(start_m.transpose(1, 2, 0), ((end_m - start_m) / burst_s).transpose(1, 2, 0), amplitude)


_TRUNK_AXES = np.array(
    [span("left_hip", "right_hip"), span("left_shoulder", "right_shoulder"), span("pelvis", "neck")],
    np.float32,
).T


class BodySurface:
    """The trunk's points lie on an ellipse about the spine, and a limb's on its nearest side."""

    def __init__(self, actor: Actor, sensor_m: np.ndarray, surface: Surface, rng: np.random.Generator):
        self._actor, self._surface = actor, surface
        self._sensor_m = sensor_m.astype(np.float32)[:, None, None]
        girth, size = girth_and_size(actor, rng)
        self._diffuse = rng.uniform(0.15, 0.5)

        count = TRUNK_RINGS * POINTS_PER_RING
        heights = (np.arange(count) // POINTS_PER_RING + rng.random(count)) / TRUNK_RINGS
        around = 2 * np.pi * (np.arange(count) + rng.random(count)) / POINTS_PER_RING
        anchors = [blend("pelvis", "chest", h / 0.7) if h < 0.7 else
                   blend("chest", "neck", (h - 0.7) / 0.3) for h in heights]  # fmt: skip
        # Rows: along the hips, along the shoulders, and forward.
        ring = np.array([np.cos(around) * (1 - heights), np.cos(around) * heights, np.sin(around)])
        half_width_m, half_depth_m = 0.16 * girth, 0.11 * girth
        normals = ring * [[half_depth_m], [half_depth_m], [half_width_m]]
        normals /= np.hypot(normals[0] + normals[1], normals[2])
        # The chest and belly rise most; the sides and back follow a little.
        breathing = normals * (0.55 + 0.45 * ring[2]) * np.sin(np.pi * (0.1 + 0.75 * heights))
        skin = np.vstack([ring * [[half_width_m], [half_width_m], [half_depth_m]], breathing])

        axes, radii, shares, is_leg = [], [], [], [False] * count
        for side in ("left_", "right_"):
            for start, end, radius_m, points, share in _SIDE_PARTS:
                for fraction in (np.arange(points) + rng.random(points)) / points:
                    anchors.append(blend(side + start, side + end, fraction))
                    axes.append(span(side + start, side + end))
                    radii.append(radius_m)
                    shares.append(share / points)
                    is_leg.append(start == "knee")
        for joint, radius_m, points, share in _BLOBS:
            for _ in range(points):
                anchors.append(blend(joint, "neck", rng.uniform(-0.3, 0.3) if joint == "head" else 0))
                axes.append(np.zeros(len(JOINTS)))
                radii.append(radius_m)
                shares.append(share / points)
                is_leg.append(False)

        unseen = (2 + surface.specularity) ** (1 - surface.evenness)  # makes up for the points that face away
        trunk_shares = np.full(count, rng.uniform(0.5, 1.1) * unseen / count)
        limb_shares = np.array(shares) * rng.uniform(0.6, 1.6) * 10 ** (surface.limbs_db / 10)
        speckle = np.sqrt(rng.gamma(3, 1 / 3, len(anchors)))
        amplitude = (
            np.sqrt(np.concatenate([trunk_shares, limb_shares]) / surface.points_share) * speckle * size
        )
        kept = np.arange(len(anchors)) * _GOLDEN_RATIO % 1 < surface.points_share

        def of_kept(values: object, first: int = 0) -> np.ndarray:
            array = np.asarray(values, np.float32)
            return np.ascontiguousarray(array[..., kept[first : first + array.shape[-1]]])

        self._anchors, self._skin, self._normals = (
            of_kept(np.transpose(anchors)),
            of_kept(skin),
            of_kept(normals),
        )
        self._limb_axes, self._radii_m = of_kept(np.transpose(axes), count), girth * of_kept(radii, count)
        self._amplitude, self._is_leg = of_kept(amplitude), of_kept(is_leg)

    def __call__(self, times_s: np.ndarray, burst_s: float) -> Points | None:
        actor, frames, trunk = self._actor, len(times_s), self._skin.shape[1]
        visibility = actor.visibility_at(times_s)
        if not visibility.any():
            return None
        joints_m, breath_m = actor.joints_and_breath_at(np.concatenate([times_s, times_s + burst_s]))
        axes = directions(joints_m @ _TRUNK_AXES)
        up, right = axes[..., 2], axes[..., 0] + axes[..., 1]
        axes[..., 2] = directions(up[[1, 2, 0]] * right[[2, 0, 1]] - up[[2, 0, 1]] * right[[1, 2, 0]])
        position_m = joints_m @ self._anchors
        position_m[..., :trunk] += np.concatenate([axes, axes * breath_m[:, None]], axis=2) @ self._skin
        to_sensor = directions(self._sensor_m - position_m)
        position_m[..., trunk:] += to_sensor[..., trunk:] * self._radii_m

        facing = (axes[:, :frames] @ self._normals * to_sensor[:, :frames, :trunk]).sum(axis=0)
        along = (directions(joints_m[:, :frames] @ self._limb_axes) * to_sensor[:, :frames, trunk:]).sum(
            axis=0
        )
        square_on = np.maximum(np.hstack([facing, np.sqrt(np.maximum(1 - along * along, 0))]), 1e-3)
        aspect = self._diffuse + (1 - self._diffuse) * square_on**self._surface.specularity
        aspect[:, :trunk] *= np.minimum(np.maximum(facing * 3 + 0.6, 0), 1)
        amplitude = (aspect + self._surface.evenness * (1 - aspect)) * self._amplitude * visibility[:, None]
        if actor.fade_db is not None:
            amplitude *= actor.fading_at(times_s, self._is_leg)
        return moving_points(position_m, amplitude, burst_s)
