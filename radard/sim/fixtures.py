"""Things that move in a bathroom and are nobody."""

from __future__ import annotations

from typing import Callable, Optional

import numpy as np

from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.site import Site
from radard.sim.surface import Points, unit
from radard.sim.visit import Actor

GRAVITY_M_S2 = 9.81
Mover = Callable[[np.ndarray, float], Optional[Points]]  # frame times and a burst's length, in seconds
Path = Callable[[np.ndarray], np.ndarray]  # (frames, 1) seconds to (frames, points, xyz) metres


def _along(path: Path, points: int, level_db: float, step_s: float | None = None) -> Mover:
    """`level_db` is of all the points against a person. Speed is taken over `step_s`, or a whole burst."""

    def mover(times_s: np.ndarray, burst_s: float) -> Points:
        position_m = path(times_s[:, None])
        velocity_m_s = (path(times_s[:, None] + (step_s or burst_s)) - position_m) / (step_s or burst_s)
        amplitude = np.full(position_m.shape[:2], 10 ** (level_db / 20) / np.sqrt(points))
        return Points(position_m, velocity_m_s, amplitude)

    return mover


def _by_a_wall(site: Site, rng: np.random.Generator, height_m: float) -> np.ndarray:
    room = site.room
    if rng.random() < 0.4:
        return np.array([rng.uniform(room.left_m, room.right_m), room.depth_m - 0.1, height_m])
    x_m = room.left_m + 0.1 if rng.random() < 0.5 else room.right_m - 0.1
    return np.array([x_m, rng.uniform(0.7, room.depth_m), height_m])


def _gusts(rng: np.random.Generator) -> Callable[[np.ndarray], np.ndarray]:
    rates_hz, phases = rng.uniform(0.02, 0.15, 2), rng.uniform(0, 6.3, 2)
    depth = rng.uniform(0, 0.35)
    return lambda t: 1 + depth * np.sin(2 * np.pi * rates_hz * t[..., None] + phases).sum(axis=-1)


def fan(site: Site, rng: np.random.Generator) -> Mover:
    hub_m = _by_a_wall(site, rng, rng.choice([0.3, 1.0, 2.1]) + rng.uniform(-0.15, 0.15))
    first, second = np.linalg.qr(rng.normal(size=(3, 2)))[0].T
    radii_m = rng.uniform(0.03, 0.15) * np.tile([0.5, 1.0], 4)[:, None]
    blades, turns_hz = np.repeat(np.arange(4) * np.pi / 2, 2), rng.uniform(3, 25)

    def path(t_s: np.ndarray) -> np.ndarray:
        angle = (2 * np.pi * (turns_hz * t_s + 0.3 * np.sin(0.7 * t_s)) + blades)[..., None]
        return hub_m + radii_m * (np.cos(angle) * first + np.sin(angle) * second)

    return _along(path, 8, rng.uniform(-24, -6), step_s=1e-4)


def towel(site: Site, rng: np.random.Generator) -> Mover:
    hang_m = rng.uniform(0.1, 0.8, 6)
    rest_m = _by_a_wall(site, rng, rng.uniform(0.9, 1.7)) + rng.uniform(-0.12, 0.12, (6, 3))
    rest_m[:, 2] -= hang_m
    swing = unit(rng.normal(size=3) * [1, 1, 0]) * hang_m[:, None] * 10 ** rng.uniform(-1.8, -0.7)
    rate_hz, gusts = rng.uniform(0.5, 1.1), _gusts(rng)

    def path(t_s: np.ndarray) -> np.ndarray:
        return rest_m + swing * (gusts(t_s) * np.sin(2 * np.pi * rate_hz * t_s - hang_m))[..., None]

    return _along(path, 6, rng.uniform(-22, -8))


def door(site: Site, rng: np.random.Generator) -> Mover:
    """Ajar in a draught: it swings for some seconds, and rests."""
    spot = site.room.door
    widths_m, heights_m = rng.uniform(0.1, 0.8, 8), rng.uniform(0.2, 1.9, 8)
    ajar_rad, swing_rad = spot.heading_rad + rng.uniform(0.2, 1.2), rng.uniform(0.02, 0.25)
    rate_hz, every_s, phase = rng.uniform(0.15, 0.4), rng.uniform(25, 70), rng.uniform(0, 6.3)

    def path(t_s: np.ndarray) -> np.ndarray:
        draught = np.maximum(np.sin(2 * np.pi * t_s / every_s + phase) - 0.5, 0) ** 2 * 4
        angle = ajar_rad + swing_rad * draught * np.sin(2 * np.pi * rate_hz * t_s)
        x_m, y_m = spot.x_m + widths_m * np.cos(angle), spot.y_m + widths_m * np.sin(angle)
        return np.stack([x_m, y_m, np.broadcast_to(heights_m, x_m.shape)], axis=-1)

    return _along(path, 8, rng.uniform(-16, -3))


def vibration(site: Site, rng: np.random.Generator) -> Mover:
    """A pipe, a cistern or a washing machine: strong, and moving by about a tenth of a millimetre."""
    rest_m = np.array([_by_a_wall(site, rng, rng.uniform(0.1, 1.5)) for _ in range(2)])
    stroke_m = unit(site.sensor_m - rest_m) * rng.uniform(2e-5, 1.5e-4, (2, 1))
    rates_hz = 10 ** rng.uniform(0.4, 1.7, 2)
    return _along(
        lambda t_s: rest_m + stroke_m * np.sin(2 * np.pi * rates_hz * t_s)[..., None], 2, rng.uniform(-8, 8)
    )


def dropped_towel(start_s: float, from_m: tuple[float, float, float], rng: np.random.Generator) -> Mover:
    held_m = np.array(from_m) + rng.uniform(-1, 1, (8, 3)) * [0.15, 0.15, 0.2]
    drift_m, terminal_m_s = rng.normal(0, 0.12, (8, 3)) * [1, 1, 0], rng.uniform(1.5, 3)

    def path(t_s: np.ndarray) -> np.ndarray:
        falling_s = (t_s - start_s).clip(0, 2)
        fallen_m = terminal_m_s**2 / GRAVITY_M_S2 * np.log(np.cosh(GRAVITY_M_S2 * falling_s / terminal_m_s))
        share = np.minimum(fallen_m / np.maximum(held_m[:, 2] - 0.03, 0.01), 1)[..., None]
        return held_m + share * (drift_m - held_m * [0, 0, 1] + [0, 0, 0.03])

    falling = _along(path, 8, rng.uniform(-16, -6))
    return lambda times_s, burst_s: falling(times_s, burst_s) if times_s[-1] >= start_s else None


def water(site: Site, kind: str, frames: int, rng: np.random.Generator) -> Points:
    """Unrelated snapshots of a "shower" or a "tap": falling drops, and a third of them splashing."""
    shape = (frames, 60)
    if kind == "shower":
        spot, top_m, bottom_m, spread_m, level_db = (
            site.room.shower,
            rng.uniform(1.8, 2.1),
            0.0,
            0.2,
            site.water_db,
        )
        ahead_m, start_m_s = 0.15, rng.uniform(1, 4)
    else:
        spot, top_m, bottom_m, spread_m, level_db = site.room.basin, 1.05, 0.8, 0.03, site.water_db - 8
        ahead_m, start_m_s = 0.4, rng.uniform(0.5, 1.5)
    centre_m = [
        spot.x_m - ahead_m * np.sin(spot.heading_rad),
        spot.y_m + ahead_m * np.cos(spot.heading_rad),
        0,
    ]
    splashing = rng.random(shape) < rng.uniform(0.15, 0.45)
    fallen = np.where(splashing, 1 - 0.12 * rng.random(shape), rng.random(shape))
    outward = rng.normal(size=(*shape, 3)) * [1, 1, 0]
    position_m = centre_m + outward * spread_m * (0.25 + fallen * (0.6 + splashing))[..., None]
    position_m[..., 2] = top_m - fallen * (top_m - bottom_m)
    velocity_m_s = 0.25 * outward
    velocity_m_s[..., 2] = -np.sqrt(start_m_s**2 + 2 * GRAVITY_M_S2 * (top_m - position_m[..., 2]))
    velocity_m_s[splashing] = rng.normal(0, rng.uniform(0.2, 0.8), (splashing.sum(), 3))
    return Points(
        position_m, velocity_m_s, rng.rayleigh(0.7, shape) * 10 ** (level_db / 20) / np.sqrt(shape[1])
    )


def shadows(site: Site, actor: Actor, rng: np.random.Generator) -> Mover:
    """A body before a wall dims and delays its echo, which real recordings show as slow movement."""
    behind_m = np.array([_by_a_wall(site, rng, rng.uniform(0.5, 1.8)) for _ in range(6)])
    rays, lengths_m = unit(behind_m - site.sensor_m), np.linalg.norm(behind_m - site.sensor_m, axis=-1)
    strength, delay_m = site.indirect_share * 10 ** rng.uniform(-1, 0, 6), rng.uniform(0.5e-3, 2e-3, 6)

    def mover(times_s: np.ndarray, burst_s: float) -> Points | None:
        samples = np.minimum((times_s * RATE_HZ).round().astype(int), len(actor.joints_m) - 1)
        if not actor.visibility[samples].any():
            return None
        chest_m = actor.joints_m[samples, JOINT["chest"]] - site.sensor_m
        along_m = chest_m @ rays.T
        miss2_m2 = (chest_m**2).sum(axis=-1, keepdims=True) - along_m**2
        cover = np.exp(-miss2_m2 / 0.08) * (lengths_m - along_m).clip(0, 0.3) / 0.3
        position_m = behind_m + rays * (cover * delay_m)[..., None]
        return Points(
            position_m, np.zeros_like(position_m), cover * strength * actor.visibility[samples, None]
        )

    return mover


def furniture(site: Site, rng: np.random.Generator) -> Points:
    position_m = np.array([[_by_a_wall(site, rng, rng.uniform(0, 2.2)) for _ in range(24)]])
    return Points(position_m, np.zeros_like(position_m), 10 ** rng.uniform(-0.8, 0.3, (1, 24)))


MOVING_FIXTURES = {"fan": fan, "towel": towel, "door": door, "vibration": vibration}
