"""Things that move in a bathroom and are nobody."""

from __future__ import annotations

from typing import Callable

import numpy as np

from radard.sim.echoes.points import Mover, Points, along, faded, unit
from radard.sim.echoes.site import Site
from radard.sim.motion.body import placed
from radard.sim.motion.curves import ease
from radard.sim.motion.room import free_wall_spot

GRAVITY_M_S2 = 9.81
TOWEL_LIES_S = 60.0


def around(value: float, factor: float, rng: np.random.Generator) -> float:
    return value * factor ** rng.uniform(-1, 1)


def by_a_wall(site: Site, rng: np.random.Generator, height_m: float) -> np.ndarray:
    room = site.room
    if rng.random() < 0.4:
        return np.array([rng.uniform(room.left_m, room.right_m), room.depth_m - 0.1, height_m])
    x_m = room.left_m + 0.1 if rng.random() < 0.5 else room.right_m - 0.1
    return np.array([x_m, rng.uniform(room.near_m + 0.7, room.depth_m), height_m])


def _gusts(rng: np.random.Generator) -> Callable[[np.ndarray], np.ndarray]:
    rates_hz, phases = rng.uniform(0.02, 0.15, 2), rng.uniform(0, 6.3, 2)
    depth = rng.uniform(0, 0.35)
    return lambda t: 1 + depth * np.sin(2 * np.pi * rates_hz * t[..., None] + phases).sum(axis=-1)


def fan(site: Site, rng: np.random.Generator) -> Mover:
    hub_m = by_a_wall(site, rng, rng.choice([0.3, 1.0, 2.1]) + rng.uniform(-0.15, 0.15))
    first, second = np.linalg.qr(rng.normal(size=(3, 2)))[0].T
    radii_m = rng.uniform(0.03, 0.15) * np.tile([0.5, 1.0], 4)[:, None]
    blades, turns_hz = np.repeat(np.arange(4) * np.pi / 2, 2), rng.uniform(3, 25)

    def path(t_s: np.ndarray) -> np.ndarray:
        angle = (2 * np.pi * (turns_hz * t_s + 0.3 * np.sin(0.7 * t_s)) + blades)[..., None]
        return hub_m + radii_m * (np.cos(angle) * first + np.sin(angle) * second)

    return along(path, 8, rng.uniform(-24, -6), step_s=1e-4)


def towel(site: Site, rng: np.random.Generator) -> Mover:
    hang_m = rng.uniform(0.1, 0.8, 6)
    rest_m = by_a_wall(site, rng, rng.uniform(0.9, 1.7)) + rng.uniform(-0.12, 0.12, (6, 3))
    rest_m[:, 2] -= hang_m
    swing = unit(rng.normal(size=3) * [1, 1, 0]) * hang_m[:, None] * 10 ** rng.uniform(-1.8, -0.7)
    rate_hz, gusts = rng.uniform(0.5, 1.1), _gusts(rng)

    def path(t_s: np.ndarray) -> np.ndarray:
        return rest_m + swing * (gusts(t_s) * np.sin(2 * np.pi * rate_hz * t_s - hang_m))[..., None]

    return along(path, 6, rng.uniform(-22, -8))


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

    return along(path, 8, rng.uniform(-16, -3))


def vibration(site: Site, rng: np.random.Generator) -> Mover:
    """A pipe or a cistern: strong, and moving by about a tenth of a millimetre."""
    rest_m = np.array([by_a_wall(site, rng, rng.uniform(0.1, 1.5)) for _ in range(2)])
    stroke_m = unit(site.sensor_m - rest_m) * rng.uniform(2e-5, 1.5e-4, (2, 1))
    rates_hz = 10 ** rng.uniform(0.4, 1.7, 2)
    return along(
        lambda t_s: rest_m + stroke_m * np.sin(2 * np.pi * rates_hz * t_s)[..., None], 2, rng.uniform(-8, 8)
    )


def curtain(site: Site, rng: np.random.Generator) -> Mover:
    """At the shower or a window. It sways at about a breath's rate, and most at the hem."""
    spot = site.room.shower.ahead(0.4) if rng.random() < 0.5 else free_wall_spot(site.room, rng, 0.15, [])
    hang = rng.uniform(0.15, 1, 10)
    length_m = rng.uniform(1.1, 1.85)
    rest_m = placed(np.column_stack([rng.uniform(-0.4, 0.4, 10), np.zeros(10), 2 - length_m * hang]), spot)
    direction = unit(placed(np.array([rng.normal(0, 0.5), 1, 0]), spot) - (spot.x_m, spot.y_m, 0))
    sway_m = direction * (hang / hang.mean())[:, None] * around(0.015, 2.5, rng)
    rate_hz, lags, gusts = around(0.4, 1.8, rng), rng.uniform(0, 1.5, 10), _gusts(rng)

    def path(t_s: np.ndarray) -> np.ndarray:
        return rest_m + sway_m * (gusts(t_s) * np.sin(2 * np.pi * rate_hz * t_s - lags))[..., None]

    return along(path, 10, rng.uniform(-18, -6))


def plants(site: Site, rng: np.random.Generator) -> Mover:
    """Leaves that stir with no rhythm, so that their echo is unlike itself after a few tenths of a second."""
    rest_m = by_a_wall(site, rng, rng.uniform(0.35, 1.5)) + rng.uniform(-1, 1, (12, 3)) * [0.1, 0.1, 0.3]
    rates_hz, phases = 10 ** rng.uniform(-0.8, 0.4, (12, 8)), rng.uniform(0, 6.3, (12, 8))
    strokes_m = around(0.006, 1.5, rng) / (2 * np.pi * rates_hz) / 2  # eight sines make that RMS speed
    towards = unit(site.sensor_m - rest_m)

    def path(t_s: np.ndarray) -> np.ndarray:
        stir_m = (strokes_m * np.sin(2 * np.pi * rates_hz * t_s[..., None] + phases)).sum(axis=-1)
        return rest_m + towards * stir_m[..., None]

    return along(path, 12, rng.uniform(-24, -6))


def draught(site: Site, rng: np.random.Generator) -> Mover:
    """Light things anywhere, from right by the sensor to the far wall, each stirred by its own gusts."""
    things, count = int(rng.integers(2, 7)), 4
    walls_m = np.array([by_a_wall(site, rng, rng.uniform(0.1, 2)) for _ in range(things)]) - site.sensor_m
    nearness = rng.uniform(0.1, 1.6, (things, 1)).clip(max=1.2)
    rest_m = np.repeat(walls_m * nearness, count, 0) * rng.uniform(0.88, 1.12, (things * count, 1))
    rates_hz, phases = 10 ** rng.uniform(-0.8, 0.5, (len(rest_m), 5)), rng.uniform(0, 6.3, (len(rest_m), 5))
    strokes_m = np.repeat(10 ** rng.uniform(-2.5, -1.1, (things, 1)), count, 0) / (2 * np.pi * rates_hz)
    gust_hz, gust_phases, calm = np.repeat(rng.uniform((0.03, 0, 0), (0.25, 6.3, 1), (things, 3)), count, 0).T
    # What is near is small, or it would outshine anybody.
    levels_db = np.repeat(rng.uniform(-32, -8, things) + 30 * np.log10(nearness[:, 0]), count)

    def path(t_s: np.ndarray) -> np.ndarray:
        gusts = 1 - calm * np.sin(np.pi * gust_hz * t_s + gust_phases) ** 2
        stir_m = gusts * (strokes_m * np.sin(2 * np.pi * rates_hz * t_s[..., None] + phases)).sum(axis=-1)
        return site.sensor_m + rest_m + unit(rest_m) * stir_m[..., None]

    return along(path, count, levels_db)


def rattle(site: Site, rng: np.random.Generator) -> Mover:
    """A cable, a loose cover or a leaf right by the sensor, which trembles in bouts and rests between."""
    count = int(rng.integers(1, 4))
    looks = site.board_from_room().T @ unit(rng.normal((0, 1, 0), 0.35))
    offsets_m = looks * 0.12 * 6 ** rng.random() * rng.uniform(0.85, 1.15, (count, 1))
    rates_hz, phases = 10 ** rng.uniform(-0.7, 1.2, (count, 4)), rng.uniform(0, 6.3, (count, 4))
    strokes_m = 10 ** rng.uniform(-4.6, -3) / np.maximum(rates_hz, 1) ** 0.5
    bouts_hz, rest = 10 ** rng.uniform(-1.5, -0.5, 2), rng.uniform(-1, 1)

    def path(t_s: np.ndarray) -> np.ndarray:
        bouts = ease(2 * (np.sin(2 * np.pi * bouts_hz * t_s[..., None] + phases[0, :2]).sum(axis=-1) - rest))
        stir_m = bouts * (strokes_m * np.sin(2 * np.pi * rates_hz * t_s[..., None] + phases)).sum(axis=-1)
        return site.sensor_m + offsets_m + looks * stir_m[..., None]

    return along(path, count, rng.uniform(-38, -15))


def flush(site: Site, running_s: tuple[float, float], rng: np.random.Generator) -> Mover:
    """The water in the bowl ripples for some seconds, and then trickles. `rng` is the visit's."""
    own, (on_s, off_s) = site.rng_of("flush"), running_s
    rest_m = placed(own.uniform(-1, 1, (6, 3)) * [0.08, 0.1, 0.02], site.room.toilet.ahead(0.1))
    rest_m[:, 2] += own.uniform(0.15, 0.35)
    ripple_m = unit(unit(site.sensor_m - rest_m) + own.normal(0, 0.3, (6, 3))) * around(0.003, 2, own)
    rates_hz, phases = around(3, 1.5, own) * rng.uniform(0.8, 1.25, 6), rng.uniform(0, 6.3, 6)
    rush_s, trickle = around(8, 1.5, own), around(0.12, 2, own)

    def path(t_s: np.ndarray) -> np.ndarray:
        rushing = 1 - (1 - trickle) * ease((t_s - on_s - rush_s) / 2)
        return rest_m + ripple_m * (rushing * np.sin(2 * np.pi * rates_hz * t_s + phases))[..., None]

    rippling = along(path, 6, own.uniform(-27, -13))
    return faded(rippling, lambda t_s: ease((t_s - on_s) / 0.5) * ease((off_s - t_s) / 3))


def dropped_towel(start_s: float, from_m: tuple[float, float, float], rng: np.random.Generator) -> Mover:
    held_m = np.array(from_m) + rng.uniform(-1, 1, (8, 3)) * [0.15, 0.15, 0.2]
    drift_m, terminal_m_s = rng.normal(0, 0.12, (8, 3)) * [1, 1, 0], rng.uniform(1.5, 3)

    def path(t_s: np.ndarray) -> np.ndarray:
        falling_s = (t_s - start_s).clip(0, 2)
        fallen_m = terminal_m_s**2 / GRAVITY_M_S2 * np.log(np.cosh(GRAVITY_M_S2 * falling_s / terminal_m_s))
        share = np.minimum(fallen_m / np.maximum(held_m[:, 2] - 0.03, 0.01), 1)[..., None]
        return held_m + share * (drift_m - held_m * [0, 0, 1] + [0, 0, 0.03])

    def strength(t_s: np.ndarray) -> np.ndarray:
        """It fades too slowly to be seen to."""
        return (t_s >= start_s) * ease((start_s + TOWEL_LIES_S - t_s) / (TOWEL_LIES_S - 2))

    return faded(along(path, 8, rng.uniform(-16, -6)), strength)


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


def furniture(site: Site, rng: np.random.Generator) -> Points:
    position_m = np.array([[by_a_wall(site, rng, rng.uniform(0, 2.2)) for _ in range(24)]])
    return Points(position_m, np.zeros_like(position_m), 10 ** rng.uniform(-0.8, 0.3, (1, 24)))


MOVING_FIXTURES = {
    "fan": fan,
    "towel": towel,
    "door": door,
    "vibration": vibration,
    "curtain": curtain,
    "plants": plants,
    "draught": draught,
    "rattle": rattle,
}
WATER = ("shower", "tap")
