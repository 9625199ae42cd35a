"""A simulated installation: the room, the sensor as it really hangs, and how both reflect."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES, RadarProfile
from radard.sim.echoes.hiding import Panel, draw_panels
from radard.sim.echoes.mounting import Mounting, aimed_tilt_deg
from radard.sim.echoes.noise import NoiseColour, draw_noise_colour
from radard.sim.echoes.surface import Surface
from radard.sim.motion.room import Room

# A walking person's strongest cell, on the boresight, as measured in real recordings.
REFERENCE_RANGE_M = 1.25
REFERENCE_LEVEL_DB = 44.0
IN_VIEW_DB = 20.0
# Real boards, from the data sheet and from recordings.
RIGHT_PHASE_RAD, UP_PHASE_RAD = (-0.8, 0.2), (-1.8, -0.8)
RX1_GAIN, RX2_GAIN = (0.65, 0.9), (0.8, 1.2)  # of amplitude, against RX3
NARROW_BEAM_DEG, WIDE_BEAM_DEG = (37.0, 65.0), (75.0, 130.0)  # if its figures are full, or half, widths
# The share of rooms that have each.
USUAL_FIXTURES = {"shower": 0.2, "tap": 0.15, "fan": 0.2, "towel": 0.15, "door": 0.1, "vibration": 0.3}
ALL_FIXTURES = {**USUAL_FIXTURES, "curtain": 0.3, "plants": 0.2, "washer": 0.35, "neighbour": 0.3}
HOME_FIXTURES = {**ALL_FIXTURES, "draught": 0.15, "swinging_door": 0.5, "vacuum": 0.15}


@dataclass(frozen=True)
class Conditions:
    """The largest errors that sites are drawn with."""

    tilt_error_deg: float
    height_error_m: float
    level_db: tuple[float, float]
    missing_antennas_share: float
    turned_share: float
    odd_echoes_share: float  # of sites whose bodies and ghosts obey other physics than is thought likely
    fixture_shares: dict[str, float]
    has_quirks: bool = False  # of the people
    is_home: bool = False  # any mounting, fittings that hide, and residents as in a care home
    is_strange: bool = False  # physics and a nuisance that are kept from training


CONDITIONS = {
    "nominal": Conditions(5, 0.05, (-6, 6), 0.0, 0.0, 0.0, USUAL_FIXTURES),
    "wide": Conditions(8, 0.1, (-9, 10), 0.04, 0.05, 0.5, {**ALL_FIXTURES, "draught": 0.25}, has_quirks=True),
    "home": Conditions(10, 0.1, (-6, 6), 0.0, 0.0, 0.3, HOME_FIXTURES, is_home=True),
    "wide_home": Conditions(
        11, 0.15, (-10, 10), 0.0, 0.0, 0.65, HOME_FIXTURES, has_quirks=True, is_home=True
    ),
    "strange": Conditions(
        10, 0.1, (-6, 6), 0.0, 0.0, 0.0, {**HOME_FIXTURES, "clothes_rack": 0.6}, is_home=True, is_strange=True
    ),
}


@dataclass(frozen=True)
class Site:
    room: Room
    profile: RadarProfile
    placement: Placement  # the truth
    declared: Placement  # what the installer types
    yaw_deg: float
    level_db: float  # against the real recordings
    range_exponent: float  # of amplitude; under 2, since a body is no point
    beam_deg: tuple[float, float]  # one-way half-power widths, along RX1-RX3 and RX2-RX3
    sidelobe_db: float
    antenna_gains: tuple[float, float, float]
    noise_counts: float  # were all of it as dense as it is in mid-band
    noise_colour: NoiseColour
    offset_counts: float
    reflectivity: tuple[float, ...]  # of amplitude: floor, ceiling, left, right and far wall
    surface: Surface
    indirect_share: float  # of the usual amplitude, for detours by fittings and shadows on the walls
    toilet_shadow_db: float
    fixtures: tuple[str, ...]  # keys of its conditions' fixture_shares
    water_db: float  # all its echoes against a person's at the same place
    seed: int
    body_shadow_db: float = 15.0
    panels: tuple[Panel, ...] = ()
    fixtures_db: float = 0.0  # against their usual levels
    roll_deg: float = 0.0  # about the boresight
    spacing: float = 1.0  # between the antennas, in half wavelengths, as their phases have it
    ripple_rad: float = 0.0  # a case before the antennas bends their phases, differently in each direction

    @property
    def sensor_m(self) -> np.ndarray:
        return np.array([0, 0, self.placement.height_m])

    def rng_of(self, part: str) -> np.random.Generator:
        """The numbers that make one part of the room, which is then the same whoever visits."""
        return np.random.default_rng([self.seed, zlib.crc32(part.encode())])

    def board_from_room(self) -> np.ndarray:
        roll = Rotation.from_euler("y", self.roll_deg, degrees=True).as_matrix()
        return roll @ self.placement.room_from_board().T @ self.plan_from_room()

    def plan_from_room(self) -> np.ndarray:
        """Into the axes of the config, in which y runs where the sensor looks."""
        return Rotation.from_euler("z", -self.yaw_deg, degrees=True).as_matrix()

    def antenna_gain(self, board_directions: np.ndarray) -> np.ndarray:
        """One-way amplitude, 1 on the boresight, for unit vectors of (xyz, ...) in the board's axes."""
        right_rad, up_rad = np.arcsin(np.minimum(np.abs(board_directions[::2]), 1))
        across_rad, upward_rad = map(math.radians, self.beam_deg)
        gain_db = right_rad**2 * (-12 / across_rad**2) - up_rad**2 * (12 / upward_rad**2)
        in_front = np.sqrt(np.minimum(np.maximum(4 * board_directions[1], 0), 1))
        return np.exp(np.maximum(gain_db, self.sidelobe_db) * (math.log(10) / 20)) * in_front

    def antenna_phases_rad(self, sines: np.ndarray) -> np.ndarray:
        """RX1 and RX2 against RX3, for (..., 2, rays) sines along the board's right and up."""
        offsets_rad = np.array([[self.placement.right_phase_rad], [self.placement.up_phase_rad]], np.float32)
        phases_rad = math.pi * self.spacing * sines + offsets_rad
        if self.ripple_rad:
            phases_rad += self.ripple_rad * np.sin(7 * sines + 4 * sines[..., ::-1, :] + self.seed % 7)
        return phases_rad

    def movement_db(self, position_m: tuple[float, float, float]) -> float:
        """The SNR of a walking person's strongest cell, were it at this place."""
        offset = np.array(position_m) - self.sensor_m
        range_m = float(np.linalg.norm(offset))
        gain = float(self.antenna_gain(self.board_from_room() @ offset / range_m))
        spreading_db = 20 * self.range_exponent * math.log10(range_m / REFERENCE_RANGE_M)
        return REFERENCE_LEVEL_DB + self.level_db - spreading_db + 40 * math.log10(max(gain, 1e-6))

    def has_in_view(self, position_m: tuple[float, float, float], body_m: np.ndarray | None = None) -> bool:
        """Within reach, and loud enough for the accuracy targets to hold.

        A bath, screen or door counts by what it takes from the least hidden of `body_m` (points, xyz).
        """
        in_reach = np.linalg.norm(position_m - self.sensor_m) <= self.profile.reach_m
        offsets_m = (np.array([position_m] if body_m is None else body_m) - self.sensor_m).T
        hidden_db = np.min(sum(panel.losses_db(offsets_m, self.placement.height_m) for panel in self.panels))
        return bool(in_reach and self.movement_db(position_m) - hidden_db >= IN_VIEW_DB)


def draw_site(
    room: Room,
    rng: np.random.Generator,
    conditions: str = "nominal",
    profile: RadarProfile | None = None,
    mounting: Mounting | None = None,
    **overrides: Any,
) -> Site:
    """`overrides` replace fields of the Site. A `placement` without a `declared` is declared truly."""
    limits = CONDITIONS[conditions]
    drawn_profile = (
        list(PROFILES.values())[rng.integers(len(PROFILES))] if rng.random() < 0.4 else DEFAULT_PROFILE
    )
    if rng.random() < limits.missing_antennas_share:
        drawn_profile = replace(drawn_profile, rx_antennas=((1,), (3,), (1, 3), (2, 3))[rng.integers(4)])
    height_m = 1.27 if rng.random() < 0.2 else rng.uniform(1.0, 2.0)
    tilt_deg = max(aimed_tilt_deg(height_m) + rng.uniform(-14, 12), 0.0)
    if mounting:
        height_m, tilt_deg = mounting.height_m, mounting.tilt_deg
    declared = Placement(round(height_m, 2), round(tilt_deg))
    height_error, tilt_error = rng.uniform(-1, 1, 2).tolist()
    placement = Placement(
        declared.height_m + limits.height_error_m * height_error,
        declared.tilt_deg + limits.tilt_error_deg * tilt_error,
        mirrored=True,
        right_phase_rad=rng.uniform(*RIGHT_PHASE_RAD),
        up_phase_rad=rng.uniform(*UP_PHASE_RAD),
    )
    beam_deg = np.add(NARROW_BEAM_DEG, rng.random() * np.subtract(WIDE_BEAM_DEG, NARROW_BEAM_DEG))
    across_deg, up_deg = (beam_deg * rng.uniform(0.9, 1.1, 2)).tolist()
    walls = rng.uniform(0.1, 0.5, 3)
    if rng.random() < 0.4:
        walls[rng.integers(3)] = rng.uniform(0.6, 0.9)  # a mirror, or a glass screen
    site = Site(
        room=room,
        profile=profile or drawn_profile,
        placement=placement,
        declared=declared,
        yaw_deg=math.degrees(math.atan2(-(room.left_m + room.right_m), room.depth_m)) * rng.uniform(0, 0.9),
        level_db=rng.uniform(*limits.level_db),
        range_exponent=rng.uniform(1.2, 1.9),
        beam_deg=(across_deg, up_deg),
        sidelobe_db=rng.uniform(-22, -12),
        antenna_gains=(rng.uniform(*RX1_GAIN), rng.uniform(*RX2_GAIN), 1.0),
        noise_counts=rng.uniform(1.3, 2.6),
        noise_colour=draw_noise_colour(rng),
        offset_counts=rng.uniform(1400, 2050),
        reflectivity=(rng.uniform(0.15, 0.55), rng.uniform(0.1, 0.35), *walls.tolist()),
        surface=Surface(specularity=rng.uniform(1, 6)),
        indirect_share=1.0,
        toilet_shadow_db=rng.uniform(0, 20),
        fixtures=tuple(name for name, share in limits.fixture_shares.items() if rng.random() < share),
        water_db=rng.uniform(-18, 3),
        seed=int(rng.integers(2**31)),
    )
    if rng.random() < limits.turned_share:
        site = replace(site, placement=replace(placement, quarter_turns=int(rng.integers(1, 4))))
    if rng.random() < limits.odd_echoes_share:
        site = _with_odd_echoes(site, rng)
    if limits.is_home:
        site = _at_home(site, rng)
    if limits.is_home and limits.has_quirks:
        site = _beyond_the_likely(site, rng)
    if limits.is_strange:
        site = _with_strange_physics(site, rng)
    if "placement" in overrides:
        overrides.setdefault("declared", overrides["placement"])
    return replace(site, **overrides)


def _with_odd_echoes(site: Site, rng: np.random.Generator) -> Site:
    """No recording shows how a body reflects, so a model must not lean on one guess."""
    surface = Surface(
        specularity=rng.uniform(0.5, 6),
        evenness=min(rng.uniform(0, 1.5), 1),
        points_share=rng.uniform(0.2, 0.8),
        limbs_db=rng.uniform(-3, 7),
    )
    return replace(
        site,
        surface=surface,
        indirect_share=max(rng.uniform(-0.8, 1.3), 0),
        range_exponent=rng.uniform(1.2, 2.1),
        reflectivity=tuple((np.array(site.reflectivity) * rng.uniform(0.3, 1.15, 5)).tolist()),
    )


def _at_home(site: Site, rng: np.random.Generator) -> Site:
    room, turns = site.room, int(rng.choice(4, p=[0.76, 0.08, 0.08, 0.08]))
    to_middle_deg = math.degrees(math.atan2(-(room.left_m + room.right_m), room.depth_m + room.near_m))
    is_in_corner = min(-room.left_m, room.right_m) < 0.3
    yaw_deg = to_middle_deg * rng.uniform(0.7, 1.15) if is_in_corner else site.yaw_deg * rng.choice([0, 1])
    room = replace(
        room,
        ceiling_m=site.placement.height_m + 0.04
        if room.near_m
        else max(room.ceiling_m, site.placement.height_m + 0.1),
        seen_beyond_door=max(rng.uniform(-0.4, 0.48), 0.0),
    )
    reflectivity = list(site.reflectivity)
    if room.near_m:
        reflectivity[1] = 0.0  # the board lies against the ceiling
    if rng.random() < 0.15:
        reflectivity[rng.integers(2, 5)] = rng.uniform(0.85, 0.98)  # a mirror from floor to ceiling
    return replace(
        site,
        room=room,
        placement=replace(site.placement, quarter_turns=turns),
        declared=replace(site.declared, quarter_turns=turns),
        yaw_deg=yaw_deg,
        reflectivity=tuple(reflectivity),
        fixtures=tuple(name for name in site.fixtures if name not in ("shower", "tap")),  # visitors run them
        body_shadow_db=rng.uniform(3, 28),
        panels=draw_panels(room, rng),
        roll_deg=rng.normal(0, 2),
        spacing=rng.uniform(0.94, 1.06),
    )


def _beyond_the_likely(site: Site, rng: np.random.Generator) -> Site:
    """For training alone. Real recordings have stronger tails and louder plants than the usual draw."""
    surface = site.surface
    if rng.random() < 0.3:
        surface = replace(surface, points_share=rng.uniform(0.17, 0.6), limbs_db=rng.uniform(-7, 8))
    return replace(
        site,
        surface=surface,
        indirect_share=site.indirect_share * rng.choice([1, 1, 1, 2]),
        fixtures_db=rng.triangular(-4, 0, 12),
        spacing=rng.uniform(0.9, 1.1),
    )


def _with_strange_physics(site: Site, rng: np.random.Generator) -> Site:
    """Polished bodies, a case that bends the phases, and a wet floor."""
    return replace(
        site,
        surface=replace(site.surface, is_polished=True),
        ripple_rad=rng.uniform(0.05, 0.2),
        reflectivity=(rng.uniform(0.4, 0.8), *site.reflectivity[1:]),
        range_exponent=rng.uniform(1.6, 2.0),
    )
