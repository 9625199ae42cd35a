"""The ways from the sensor to a point and back: direct, and by the floor, ceiling, walls and fittings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.sim.echoes.site import REFERENCE_RANGE_M, Site
from radard.sim.echoes.surface import Points, unit

GHOSTS_KEPT = 64
MOST_POINTS = 128
DETOURS = 3  # by taps, rails and corners: they add a length and arrive from anywhere
TOILET_RADIUS_M = 0.22
WALL_M = 0.1
# Puts a walking person's strongest cell at site.REFERENCE_LEVEL_DB.
PERSON_AMPLITUDE_PER_NOISE = 16.0


@dataclass(frozen=True)
class Rays:
    range_m: np.ndarray  # (frames, rays): half the way there and back
    speed_m_s: np.ndarray  # (frames, rays): receding is positive
    signal: np.ndarray  # (frames, rx, rays) complex64 counts, before the IF filters

    @staticmethod
    def joined(parts: list[Rays]) -> Rays:
        return Rays(*(np.concatenate(arrays, axis=-1) for arrays in zip(*(vars(p).values() for p in parts))))


class Paths:
    def __init__(self, site: Site) -> None:
        self._site = site
        room, rng = site.room, np.random.default_rng([site.seed, 1])
        planes = ((2, 0), (2, room.ceiling_m), (0, room.left_m), (0, room.right_m), (1, room.depth_m))
        # Seen in a plane, a point stands where it does as seen from the sensor's image in that plane.
        self._flips = np.ones((1 + len(planes), 1, 3), np.float32)
        self._origins_m = np.tile(site.sensor_m, (1 + len(planes), 1, 1))
        for index, (axis, at_m) in enumerate(planes, start=1):
            self._flips[index, 0, axis] = -1
            self._origins_m[index, 0, axis] = 2 * at_m - site.sensor_m[axis]
        self._planes = planes
        self._reflectivity = np.array([1, *site.reflectivity], np.float32)[:, None]
        self._to_board = site.board_from_room().T.astype(np.float32)
        # Each point has detours of its own, which together make a tail that fades with their length.
        self._detour_m = rng.uniform(0.3, 4.0, (DETOURS, MOST_POINTS))
        fading = 10 ** (-rng.uniform(0, 3.5) * self._detour_m / 20)
        self._detour_share = (site.indirect_share * rng.uniform(0.12, 0.5) * fading).astype(np.float32)
        sines = rng.normal(0, 0.3, (DETOURS, 1, 2)) + rng.normal(0, 0.15, (DETOURS, MOST_POINTS, 2))
        self._detour_sines = sines.astype(np.float32)
        self._lots = rng.random(4096)
        self._phases = rng.uniform(0, 2 * np.pi, 4096).astype(np.float32)

    def __call__(self, points: Points) -> Rays:
        frames, count = points.amplitude.shape
        offsets_m = points.position_m[:, None] - self._origins_m  # (frames, images, points, xyz)
        lengths_m = np.sqrt(np.einsum("fipx,fipx->fip", offsets_m, offsets_m))
        outward = (offsets_m / lengths_m[..., None]).astype(np.float32)
        speeds = np.einsum("fipx,fpx->fip", outward, points.velocity_m_s.astype(np.float32))
        board = (outward * self._flips) @ self._to_board
        spreading = (REFERENCE_RANGE_M / np.maximum(lengths_m, 0.3, dtype=np.float32)) ** (
            self._site.range_exponent / 2
        )
        one_way = self._site.antenna_gain(board) * spreading * self._reflectivity
        one_way[:, 0] *= self._past_the_toilet(points.position_m)
        for image, (axis, at_m) in enumerate(self._planes[2:], start=3):  # a wall mirrors nothing behind it
            before_m = (at_m - points.position_m[..., axis]) * np.sign(at_m)
            one_way[:, image] *= (1 + before_m / WALL_M).clip(0, 1)

        # Each row of rays goes out by one image and comes back by another.
        bounces = np.arange(1, len(self._flips))
        direct = np.zeros_like(bounces)
        out = np.concatenate([[0], direct, bounces, bounces, np.zeros(DETOURS, int)])
        back = np.concatenate([[0], bounces, direct, bounces, np.zeros(DETOURS, int)])
        amplitude = one_way[:, out] * one_way[:, back] * points.amplitude[:, None].astype(np.float32)
        amplitude[:, -DETOURS:] *= self._detour_share[:, :count]
        kept, boost = self._sample(amplitude.reshape(frames, -1), count)
        row, point = np.divmod(kept, count)

        range_m = (lengths_m[:, out[row], point] + lengths_m[:, back[row], point]) / 2
        sines = board[:, back[row], point][..., ::2]
        detour = row - (len(out) - DETOURS)
        is_detour = detour >= 0
        range_m[:, is_detour] += self._detour_m[detour[is_detour], point[is_detour]]
        sines[:, is_detour] = self._detour_sines[detour[is_detour], point[is_detour]]
        speed_m_s = (speeds[:, out[row], point] + speeds[:, back[row], point]) / 2
        return Rays(range_m, speed_m_s, self._at_antennas(amplitude[:, row, point] * boost, sines, point))

    def _sample(self, amplitude: np.ndarray, direct_rays: int) -> tuple[np.ndarray, np.ndarray]:
        """Every direct ray, and a sample of ghosts with the energy of all. Fixed lots keep it steady."""
        power = (amplitude * amplitude).mean(axis=0) + 1e-20
        priority = power[direct_rays:] / self._lots[direct_rays : len(power)]
        order = np.argsort(-priority)
        ghosts = order[: min(GHOSTS_KEPT, 2 * direct_rays)]
        boost = np.sqrt(np.maximum(priority[order[len(ghosts)]] / power[direct_rays + ghosts], 1))
        direct = np.flatnonzero(power[:direct_rays] > 1e-12)
        return np.concatenate([direct, direct_rays + ghosts]), np.concatenate([np.ones(len(direct)), boost])

    def _at_antennas(self, amplitude: np.ndarray, sines: np.ndarray, point: np.ndarray) -> np.ndarray:
        site = self._site
        phase = np.zeros((len(amplitude), 3, amplitude.shape[1]), np.float32)
        phase[:, 0] = np.pi * sines[..., 0] + site.placement.right_phase_rad
        phase[:, 1] = np.pi * sines[..., 1] + site.placement.up_phase_rad
        phase += self._phases[point]
        scale = PERSON_AMPLITUDE_PER_NOISE * site.noise_counts * 10 ** (site.level_db / 20)
        gains = scale * np.array(site.antenna_gains)[:, None]
        signal = (np.cos(phase) + 1j * np.sin(phase)) * (amplitude[:, None] * gains).astype(np.float32)
        return signal[:, np.array(site.profile.rx_antennas) - 1]

    def _past_the_toilet(self, position_m: np.ndarray) -> np.ndarray:
        site = self._site
        bowl_m = np.array([site.room.toilet.x_m, site.room.toilet.y_m, TOILET_RADIUS_M]) - site.sensor_m
        offset_m = position_m - site.sensor_m
        along_m = unit(offset_m) @ bowl_m
        miss_m = np.sqrt(np.maximum(bowl_m @ bowl_m - along_m**2, 0))
        behind = ((np.linalg.norm(offset_m, axis=-1) - along_m) / TOILET_RADIUS_M).clip(0, 1)
        hidden = behind * (3 * (1.2 - miss_m / TOILET_RADIUS_M)).clip(0, 1)
        return 10 ** (-site.toilet_shadow_db / 40 * hidden)
