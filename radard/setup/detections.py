"""Where something is moving or breathing now."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from typing import Tuple

import numpy as np

from radard.dsp import grid
from radard.dsp.positions import positions_m
from radard.sensor.placement import Placement
from radard.setup.movers import MOVING, Profiles

MOVER_LEADS_DB = 6.0
Point = Tuple[float, float, float]


@dataclass(frozen=True)
class DetectionParameters:
    nearest_m: float = 0.35  # nearer echoes are the board's own
    faintest_db: float = 9.0
    leading_share: float = 0.2  # of a body's strongest range: its echo begins there
    front_m: float = 0.1  # each way. Further behind, legs and the floor's bounce pull the height down.
    body_m: float = 0.5  # across a trunk and its arms
    most_of_a_kind: int = 4
    ghost_gain_db: float = 9.0  # a ghost comes later than its body, and is seldom this much stronger


@dataclass
class Detection:
    is_moving: bool  # faster than a breath or a sway
    range_m: float
    phases_rad: tuple[float, float]  # RX1 and RX2 against RX3
    level_db: float  # the SNR
    speed_m_s: float = 0.0  # of a mover: RMS, along the line of sight
    trailing_rad: tuple[float, float] = (0.0, 0.0)  # of a mover: the phases behind its front, against those
    may_be_ghost: bool = False
    at_m: Point = (0.0, 0.0, 0.0)


def find_detections(profiles: Profiles, clear: np.ndarray, p: DetectionParameters) -> list[Detection]:
    """`clear` is the power over the clutter. The movers come first, and of each kind the nearest."""
    faintest = 10 ** (p.faintest_db / 10)
    detections: list[Detection] = []
    for kind in np.flatnonzero(clear.max(axis=1) > faintest / 3).tolist():
        loudest_db = -math.inf
        for rows in _fronts(clear[kind].tolist(), faintest, p):
            detection = _measure(profiles, clear, kind, rows, p)
            detection.may_be_ghost = detection.level_db < loudest_db + p.ghost_gain_db
            loudest_db = max(loudest_db, detection.level_db)
            detections.append(detection)
    return detections


def leading_detection(profiles: Profiles, clear: np.ndarray) -> Detection | None:
    """Where one body is all that matters: the strongest that is no ghost, or a mover nearly as strong."""
    found = [
        each for each in find_detections(profiles, clear, DetectionParameters()) if not each.may_be_ghost
    ]
    return max(found, key=lambda each: each.level_db + MOVER_LEADS_DB * each.is_moving, default=None)


def locate(detections: list[Detection], placement: Placement, reach_m: float) -> None:
    cross = np.exp(1j * np.array([each.phases_rad for each in detections], np.float32).reshape(-1, 2)).T
    ranges_m = np.array([each.range_m for each in detections], np.float32)
    for detection, at_m in zip(detections, zip(*positions_m(placement, cross, ranges_m, reach_m).tolist())):
        detection.at_m = at_m


def _fronts(power: list[float], faintest: float, p: DetectionParameters) -> list[slice]:
    """The range bins of each body's front."""
    half, depth = round(p.front_m / grid.RANGE_STEP_M), round(p.body_m / grid.RANGE_STEP_M)
    row = free = int(p.nearest_m / grid.RANGE_STEP_M)
    fronts: list[slice] = []
    while row < len(power) and len(fronts) < p.most_of_a_kind:
        if power[row] and power[row] >= p.leading_share * max(power[row : row + depth + 1]):
            rows = slice(max(row - half, free), row + half + 1)
            if sum(power[rows]) >= faintest:
                fronts.append(rows)
                row = free = row + depth
                continue
        row += 1
    return fronts


def _measure(
    profiles: Profiles, clear: np.ndarray, kind: int, rows: slice, p: DetectionParameters
) -> Detection:
    """On lists, since numpy is slower for three numbers."""
    weights = clear[kind, rows].tolist()
    total, whole = sum(weights), sum(profiles.power[kind, rows].tolist())
    range_m = (
        sum(weight * (row + 1) for row, weight in enumerate(weights, rows.start)) * grid.RANGE_STEP_M / total
    )
    right, up = (
        cmath.phase(sum(each for each, weight in zip(pair, weights) if weight))
        for pair in profiles.cross[kind, :, rows].tolist()
    )
    detection = Detection(kind == MOVING, range_m, (right, up), 10 * math.log10(total))
    if detection.is_moving:
        detection.speed_m_s = math.sqrt(sum(profiles.speed2_power[rows].tolist()) / whole)
        behind = profiles.cross[kind, :, rows.stop : rows.stop + round(p.body_m / grid.RANGE_STEP_M)].tolist()
        right_rad, up_rad = (
            cmath.phase(sum(pair) * cmath.exp(-1j * at) + 1e-9) for pair, at in zip(behind, (right, up))
        )
        detection.trailing_rad = right_rad, up_rad
    return detection
