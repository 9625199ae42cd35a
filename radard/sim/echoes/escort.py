"""Echoes that go along with a person: their walking aid, and their shadow on the walls."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from radard.sim.echoes.fixtures import by_a_wall
from radard.sim.echoes.points import Mover, Points, along, faded, unit
from radard.sim.echoes.site import Site
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.visit import Actor

# The box of its points (right of the hips, ahead of them, above the floor), and its least and most dB.
AIDS = {
    "wheelchair": ((-0.32, -0.3, 0.05), (0.32, 0.4, 0.7), (-10, 0)),
    "frame": ((-0.3, 0.15, 0.05), (0.3, 0.55, 0.85), (-14, 0)),
    "stick": ((0.24, 0.2, 0.05), (0.28, 0.3, 0.85), (-24, -12)),
}


def aid(actor: Actor, rng: np.random.Generator) -> Mover:
    """It goes along with the hips, and stays where it was left until it is fetched."""
    assert actor.aid and actor.aid_moves is not None
    lowest_m, highest_m, levels_db = AIDS[actor.aid]
    clock_s = actor.start_s + np.arange(len(actor.aid_moves)) / RATE_HZ
    parked = np.maximum.accumulate(np.where(actor.aid_moves, np.arange(len(clock_s)), 0))
    left, right = (actor.joints_m[parked, JOINT[hip], :2] @ [1, 1j] for hip in ("left_hip", "right_hip"))
    middle_m = gaussian_filter1d((left + right) / 2, 0.25 * RATE_HZ, mode="nearest")
    turn_rad = gaussian_filter1d(np.unwrap(np.angle(right - left)), 0.25 * RATE_HZ, mode="nearest")
    across_m, ahead_m, heights_m = rng.uniform(lowest_m, highest_m, (10, 3)).T

    def path(t_s: np.ndarray) -> np.ndarray:
        turned_m = np.exp(1j * np.interp(t_s, clock_s, turn_rad)) * (across_m + 1j * ahead_m)
        plan_m = np.interp(t_s, clock_s, middle_m) + turned_m
        return np.stack([plan_m.real, plan_m.imag, np.broadcast_to(heights_m, plan_m.shape)], axis=-1)

    return faded(along(path, 10, rng.uniform(*levels_db)), actor.visibility_at)


def shadows(site: Site, actor: Actor) -> Mover:
    """A body before a wall dims and delays its echo, which real recordings show as slow movement."""
    rng = site.rng_of("shadows")
    behind_m = np.array([by_a_wall(site, rng, rng.uniform(0.5, 1.8)) for _ in range(6)])
    rays, lengths_m = unit(behind_m - site.sensor_m), np.linalg.norm(behind_m - site.sensor_m, axis=-1)
    strength, delay_m = site.indirect_share * 10 ** rng.uniform(-1, 0, 6), rng.uniform(0.5e-3, 2e-3, 6)

    def mover(times_s: np.ndarray, burst_s: float) -> Points | None:
        visibility = actor.visibility_at(times_s)
        if not visibility.any():
            return None
        chest_m = actor.joints_m[actor.samples_at(times_s), JOINT["chest"]] - site.sensor_m
        along_m = chest_m @ rays.T
        miss2_m2 = (chest_m**2).sum(axis=-1, keepdims=True) - along_m**2
        cover = np.exp(-miss2_m2 / 0.08) * np.minimum(np.maximum(lengths_m - along_m, 0) / 0.3, 1)
        position_m = behind_m + rays * (cover * delay_m)[..., None]
        return Points(position_m, np.zeros_like(position_m), cover * strength * visibility[:, None])

    return mover
