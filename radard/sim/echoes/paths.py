"""The ways from the sensor to a point and back: direct, and by the floor, ceiling, walls and fittings."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from radard.sim.echoes.hiding import share_behind
from radard.sim.echoes.points import Points
from radard.sim.echoes.site import REFERENCE_RANGE_M, Site

GHOSTS_KEPT = 64
MOST_POINTS = 128
DETOURS = 3  # by taps, rails and corners: they add a length and arrive from anywhere
TOILET_RADIUS_M = 0.26
BODY_RADIUS_M = 0.19
WALL_M = 0.1
KNOT_FRAMES = 4  # gains and directions change slowly, so they are worked out only so often
FAINTEST_PER_NOISE = 0.01  # a ray's amplitude that stays 20 dB under the noise, even in its own cell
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

    @staticmethod
    def none(frames: int, antennas: int) -> Rays:
        nowhere = np.zeros((frames, 0), np.float32)
        return Rays(nowhere, nowhere, np.zeros((frames, antennas, 0), np.complex64))


@lru_cache(maxsize=8)
def _knots(frames: int, every: int) -> tuple[np.ndarray, np.ndarray]:
    """Some frames, and the (frames, knots) weights that interpolate between them."""
    knots = np.unique([*range(0, frames, every), frames - 1])
    weights = [np.interp(np.arange(frames), knots, row) for row in np.eye(len(knots))]
    return knots, np.array(weights, np.float32).T


class Paths:
    """Seen in a plane, a point stands where it does as seen from the sensor's image in that plane.

    Image 0 is the sensor itself. Arrays run (images, frames, points).
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        room, rng = site.room, np.random.default_rng([site.seed, 1])
        planes = [(2, 0), (2, room.ceiling_m), (0, room.left_m), (0, room.right_m), (1, room.depth_m)]
        reflectivity = [1, *site.reflectivity]
        if room.near_m:  # the sensor is on the ceiling, and sees a fourth wall
            planes.append((1, room.near_m))
            reflectivity.append(min(site.reflectivity[2:]))
        self._axes = np.array([0, *(axis for axis, _ in planes)])
        planes_m = np.array([0, *(at_m - site.sensor_m[axis] for axis, at_m in planes)], np.float32)
        self._planes_m = planes_m[:, None, None]
        self._reflectivity = np.array(reflectivity, np.float32)[:, None, None]
        self._sensor_m = site.sensor_m.astype(np.float32)[:, None, None]
        self._to_board = site.board_from_room().astype(np.float32)
        self._mirrors = (self._to_board[:, self._axes] * (np.arange(len(self._axes)) > 0))[..., None, None]
        # Each row of rays goes out by one image and comes back by another.
        bounces = np.arange(1, len(self._axes))
        direct = np.zeros_like(bounces)
        self._out = np.concatenate([[0], direct, bounces, bounces, np.zeros(DETOURS, int)])
        self._back = np.concatenate([[0], bounces, direct, bounces, np.zeros(DETOURS, int)])
        # Each point has detours of its own, which together make a tail that fades with their length.
        detours_m = rng.uniform(0.3, 4.0, (DETOURS, MOST_POINTS))
        fading = 10 ** (-rng.uniform(0, 3.5) * detours_m / 20)
        shares = site.indirect_share * rng.uniform(0.12, 0.5) * fading
        before = ((len(self._out) - DETOURS, 0), (0, 0))
        self._detours_m = np.pad(detours_m, before).astype(np.float32)
        self._shares = np.pad(shares, before, constant_values=1).astype(np.float32)
        sines = rng.normal(0, 0.3, (DETOURS, 1, 2)) + rng.normal(0, 0.15, (DETOURS, MOST_POINTS, 2))
        self._detour_sines = np.pad(sines, (*before, (0, 0))).astype(np.float32)
        self._lots = rng.random(4096)
        self._phases = rng.uniform(0, 2 * np.pi, 4096).astype(np.float32)
        self._scale = PERSON_AMPLITUDE_PER_NOISE * 10 ** (site.level_db / 20)
        self._gains = (self._scale * site.noise_counts * np.array(site.antenna_gains)).astype(np.float32)

    def __call__(self, points: Points, bodies_m: np.ndarray | None = None, every: int = KNOT_FRAMES) -> Rays:
        """`bodies_m` (xyz, balls, frames) are other people, who hide these points."""
        knots, from_knots = _knots(len(points.amplitude), every)
        offsets_m = np.ascontiguousarray(points.position_m.transpose(2, 0, 1), np.float32) - self._sensor_m
        velocity_m_s = np.ascontiguousarray(points.velocity_m_s.transpose(2, 0, 1), np.float32)
        amplitude = points.amplitude.astype(np.float32, copy=False)
        to_planes_m = self._planes_m - offsets_m[self._axes]
        lengths_m = np.sqrt((offsets_m * offsets_m).sum(axis=0) + 4 * self._planes_m * to_planes_m)
        speeds = (offsets_m * velocity_m_s).sum(axis=0) - 2 * self._planes_m * velocity_m_s[self._axes]
        speeds /= lengths_m

        at_knots = offsets_m[:, knots], to_planes_m[:, knots], lengths_m[:, knots]
        one_way, sines = self._views(*at_knots)
        hiding_m = None if bodies_m is None else bodies_m[:, :, knots] - self._sensor_m
        one_way[0] *= self._past_what_hides(at_knots[0], hiding_m)
        gains = one_way[self._out] * one_way[self._back] * self._shares[:, None, : amplitude.shape[1]]
        row, point, boost = self._sample(np.square(gains * amplitude[knots]).mean(axis=1))

        out, back, detours_m = self._out[row], self._back[row], self._detours_m[row, point, None]
        range_m = (lengths_m[out, :, point] + lengths_m[back, :, point]) / 2 + detours_m
        speed_m_s = (speeds[out, :, point] + speeds[back, :, point]) / 2
        arrival = np.where(
            detours_m[:, None], self._detour_sines[row, point, :, None], sines[:, back, :, point]
        )
        signal = self._at_antennas(gains[row, :, point].T * boost, arrival.T, point)
        smooth = from_knots @ signal.view(np.float32).reshape(len(knots), -1)
        signal = smooth.view(np.complex64).reshape(len(smooth), *signal.shape[1:]) * amplitude[:, None, point]
        return Rays(range_m.T, speed_m_s.T, signal)

    def _views(
        self, offsets_m: np.ndarray, to_planes_m: np.ndarray, lengths_m: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """By each image: the amplitude one way, and the sines of the arrival along the board's two axes."""
        direct_m = (self._to_board @ offsets_m.reshape(3, -1)).reshape(offsets_m.shape)
        board = (direct_m[:, None] + 2 * self._mirrors * to_planes_m) / lengths_m
        spreading = (REFERENCE_RANGE_M / np.maximum(lengths_m, 0.3)) ** (self._site.range_exponent / 2)
        one_way = self._site.antenna_gain(board) * spreading * self._reflectivity
        # A wall mirrors nothing behind it.
        one_way[3:] *= np.minimum(
            np.maximum(1 + to_planes_m[3:] * np.sign(self._planes_m[3:]) / WALL_M, 0), 1
        )
        return one_way, board[::2]

    def _past_what_hides(self, offsets_m: np.ndarray, bodies_m: np.ndarray | None) -> np.ndarray:
        site, toilet = self._site, self._site.room.toilet
        bowl_m = np.array([toilet.x_m, toilet.y_m, 0.22], np.float32)[:, None, None] - self._sensor_m
        loss_db = site.toilet_shadow_db * share_behind(offsets_m, bowl_m, TOILET_RADIUS_M)
        for panel in site.panels:
            loss_db += panel.losses_db(offsets_m, site.placement.height_m)
        if bodies_m is not None:
            hidden = share_behind(offsets_m[:, None], bodies_m[..., None], BODY_RADIUS_M).max(axis=0)
            loss_db += site.body_shadow_db * hidden
        return np.exp(loss_db * np.float32(-np.log(10) / 40))

    def _sample(self, power: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every direct ray, and a sample of ghosts with the energy of all. Fixed lots keep it steady."""
        count, power = power.shape[1], power.ravel() + 1e-20
        priority = power[count:] / self._lots[count : len(power)]
        order = np.argsort(-priority)
        ghosts = count + order[: min(GHOSTS_KEPT, 2 * count)]
        kept = np.concatenate([np.arange(count), ghosts])
        kept_power = np.concatenate([power[:count], np.maximum(power[ghosts], priority[order[len(ghosts)]])])
        is_heard = kept_power > (FAINTEST_PER_NOISE / self._scale) ** 2
        row, point = np.divmod(kept[is_heard], count)
        return row, point, np.sqrt(kept_power / power[kept])[is_heard].astype(np.float32)

    def _at_antennas(self, gain: np.ndarray, sines: np.ndarray, point: np.ndarray) -> np.ndarray:
        """(knots, rx, rays), from gains of (knots, rays) and sines of (knots, 2, rays)."""
        phase = np.zeros((len(gain), 3, gain.shape[1]), np.float32)
        phase[:, :2] = self._site.antenna_phases_rad(sines)
        phase += self._phases[point]
        signal, amplitude = np.empty(phase.shape, np.complex64), gain[:, None] * self._gains[:, None]
        signal.real, signal.imag = amplitude * np.cos(phase), amplitude * np.sin(phase)
        return signal.take(np.array(self._site.profile.rx_antennas) - 1, axis=1)
