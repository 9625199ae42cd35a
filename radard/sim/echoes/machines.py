"""Things that are switched on and off, or pushed: a washer, a robot vacuum, the door, a clothes rack."""

from __future__ import annotations

import math
from typing import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from radard.sim.echoes.fixtures import around
from radard.sim.echoes.points import Mover, along, faded, unit
from radard.sim.echoes.site import Site
from radard.sim.motion.body import placed
from radard.sim.motion.curves import ease
from radard.sim.motion.room import free_wall_spot
from radard.sim.motion.stage import draw_spots

STEP_S = 0.05
VACUUM_RADIUS_M = 0.17
Spans = Sequence["tuple[float, float]"]


def running(t_s: np.ndarray, spans_s: Spans, rise_s: float, fall_s: float) -> np.ndarray:
    """From 0 to 1."""
    near = [(on_s, off_s) for on_s, off_s in spans_s if on_s < t_s.max() and t_s.min() < off_s]
    shares = (ease(np.minimum((t_s - on_s) / rise_s, (off_s - t_s) / fall_s)) for on_s, off_s in near)
    return np.max([np.zeros_like(t_s), *shares], axis=0)


def washer(site: Site, spins_s: Spans, rng: np.random.Generator) -> Mover:
    """It stands there whether it spins or not. `rng` is the visit's, and draws the load and the programme."""
    room, own = site.room, site.rng_of("washer")
    front = free_wall_spot(room, own, 0.5, [room.door, room.toilet, room.basin, room.shower])
    rest_m = placed(own.uniform((-0.3, -0.3, 0.1), (0.3, 0, 0.85), (8, 3)), front)
    stroke_m = unit(unit(site.sensor_m - rest_m) + own.normal(0, 0.3, (8, 3))) * around(3e-4, 2.2, own)
    stroke_m *= around(1, 1.3, rng)
    clock_s, ramp_s = np.arange(-1, max([0, *(off_s for _, off_s in spins_s)]) + 1, STEP_S), rng.uniform(3, 8)
    speed = running(clock_s, spins_s, ramp_s, ramp_s)
    top_hz = own.uniform(700, 1300) / 60 * rng.uniform(0.9, 1.1)
    turns = np.cumsum(top_hz * speed * (1 + 0.01 * np.sin(rng.uniform(0.2, 0.8) * clock_s))) * STEP_S
    lags = own.uniform(0, 1.5, 8)

    def path(t_s: np.ndarray) -> np.ndarray:
        shake = np.interp(t_s, clock_s, speed) * np.sin(2 * np.pi * np.interp(t_s, clock_s, turns) - lags)
        return rest_m + stroke_m * shake[..., None]

    return along(path, 8, own.uniform(-6, 6))


def swinging_door(site: Site, open_s: Spans) -> Mover:
    """Opened, inwards or outwards, and shut again: gently, or with a slam."""
    own, door = site.rng_of("swinging_door"), site.room.door
    side, swing_rad = own.choice([-1, 1]), own.choice([-1, 1]) * own.uniform(1.0, 1.7)
    hinge = door.turned(side * math.pi / 2).ahead(0.4)
    widths_m, heights_m = own.uniform(0.1, 0.8, 10), own.uniform(0.1, 1.95, 10)
    opens_s, shuts_s = own.uniform(0.9, 2.2), 0.5 * 5 ** own.random()

    def path(t_s: np.ndarray) -> np.ndarray:
        angle_rad = hinge.heading_rad - math.pi / 2 + swing_rad * running(t_s, open_s, opens_s, shuts_s)
        x_m, y_m = hinge.x_m + widths_m * np.cos(angle_rad), hinge.y_m + widths_m * np.sin(angle_rad)
        return np.stack([x_m, y_m, np.broadcast_to(heights_m, x_m.shape)], axis=-1)

    return along(path, 10, own.uniform(-14, 4))


def vacuum(site: Site, running_s: tuple[float, float], rng: np.random.Generator) -> Mover:
    """In by the door and from wall to wall, turning on the spot, and then out again."""
    own, room, (on_s, off_s) = site.rng_of("vacuum"), site.room, running_s
    speed_m_s, door = own.uniform(0.12, 0.38), room.door
    outside, inside = (complex(spot.x_m, spot.y_m) for spot in (door.ahead(-0.6), door.ahead(0.3)))
    stops, times_s = [outside], [on_s]

    def go(to_m: complex) -> None:
        arrives_s = times_s[-1] + abs(to_m - stops[-1]) / speed_m_s + STEP_S
        stops.extend([to_m, to_m])
        times_s.extend([arrives_s, arrives_s + 0.6 * 6 ** rng.random()])

    go(inside)
    for spot in draw_spots(room, rng, 400):
        to_m = complex(spot.x_m, spot.y_m)
        if times_s[-1] + (abs(to_m - stops[-1]) + abs(to_m - inside) + 1) / speed_m_s + 4 < off_s:
            go(to_m)
    go(inside)
    go(outside)
    clock_s = np.arange(on_s, times_s[-1] + 1, STEP_S)
    centre_m = gaussian_filter1d(np.interp(clock_s, times_s, stops), 0.15 / STEP_S, mode="nearest")
    headings_rad = np.unwrap(np.angle(np.diff(stops)[::2])).repeat(2)
    heading_rad = np.interp(clock_s, times_s[:-1], headings_rad)
    rim_m, heights_m = VACUUM_RADIUS_M * np.exp(2j * np.pi * own.random(7)), own.uniform(0.02, 0.11, 7)

    def path(t_s: np.ndarray) -> np.ndarray:
        plan_m = np.interp(t_s, clock_s, centre_m) + rim_m * np.exp(1j * np.interp(t_s, clock_s, heading_rad))
        return np.stack([plan_m.real, plan_m.imag, np.broadcast_to(heights_m, plan_m.shape)], axis=-1)

    seen = ease(1 - room.beyond_walls_m(centre_m.real, centre_m.imag) / 0.5)
    return faded(along(path, 7, own.uniform(-20, -5)), lambda t_s: np.interp(t_s, clock_s, seen, 0, 0))


def clothes_rack(site: Site, blown_s: Spans) -> Mover:
    """Washing that dries on the open floor before a heater, which sweeps. It is kept from training."""
    own = site.rng_of("clothes_rack")
    across_m, hang = own.uniform(-0.6, 0.6, 14), own.uniform(0.1, 1, 14)
    heights_m = own.uniform(0.8, 1.3) * (1 - 0.85 * hang)
    rest_m = placed(
        np.column_stack([across_m, own.uniform(-0.25, 0.25, 14), heights_m]), draw_spots(site.room, own, 1)[0]
    )
    billow_m = unit(own.normal(size=3) * [1, 1, 0.3]) * hang[:, None] * around(0.025, 3, own)
    sweep_hz, flutter_hz, phases = own.uniform(0.06, 0.3), own.uniform(0.8, 3.5, 14), own.uniform(0, 6.3, 14)

    def path(t_s: np.ndarray) -> np.ndarray:
        wind = np.exp(-4 * (np.sin(2 * np.pi * sweep_hz * t_s) - across_m) ** 2) * running(t_s, blown_s, 3, 3)
        return (
            rest_m + billow_m * (wind * (1 + 0.2 * np.sin(2 * np.pi * flutter_hz * t_s + phases)))[..., None]
        )

    return along(path, 14, own.uniform(-16, -2))
