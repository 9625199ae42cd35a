"""Is something alive on the floor, whatever the network says? It goes by echoes, and learns nothing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Tuple

import numpy as np

from radard.decisions.places import Places
from radard.dsp import grid, profiles
from radard.sensor.placement import Placement

WAIT_S, DRAIN = 180.0, 3  # that time drains so much faster while something is higher
DISPUTED_WAIT_S = 900.0  # under a tilt that is 10° off, a sitter reads as low as somebody on the floor
SILENCE_S = 45.0  # a body is heard again sooner, so after it the room is empty
ADULT_DB, SPREADING_DB = 31.0, 30.0  # as at a metre, and the loss for ten times the range
FLOOR_M, UPRIGHT_M, HEIGHT_OVER_S = 0.55, 0.8, 3.0  # a sitter's lap often reads lower, but not for long
# A chest moves by millimetres: its echo is like itself a frame later, and hardly shows any speed. Cloth does.
SMOOTHNESS, SPEED_LEAK_DB = 0.8, -20.0
CALM_SHARE, CALM_OVER_S = 0.06, 30.0  # in between, somebody may stir or fall silent

_BANDS = [band for band in range(profiles.SLOW) if band % profiles.RECEDING.start] + [profiles.BREATH]
_GAIN_DB = SPREADING_DB * np.log10(grid.RANGES_M)
_FAINTEST = (ADULT_DB - _GAIN_DB.clip(max=ADULT_DB / 1.5)) / profiles.FULL_SCALE_DB
_DROWNED = 10 / profiles.FULL_SCALE_DB  # a mover so far under a breath is a curtain, or a ghost


class Echo(NamedTuple):
    sines: np.ndarray  # (2, 1), along the board's axes
    range_m: float
    level: float  # as in the profiles
    is_calm: bool

    def place_m(self, placement: Placement) -> Tuple[float, float, float]:
        x_m, y_m, z_m = (placement.directions_of(self.sines)[:, 0] * self.range_m).tolist()
        return x_m, y_m, z_m + placement.height_m


def leading_echoes(rows: np.ndarray) -> list[Echo | None]:
    """The strongest that moves, and the strongest that breathes, if they could be an adult's."""
    clear, snr = rows[profiles.CLEAR][_BANDS], rows[profiles.SNR]
    clear *= clear >= _FAINTEST
    found: list[Echo | None] = []
    for index in (int(clear[:-1].argmax()), clear[:-1].size + int(clear[-1].argmax())):
        row, cell = divmod(index, grid.RANGE_BINS)
        if not clear[row, cell]:
            found.append(None)
            continue
        sines = rows[[profiles.RIGHT.start + _BANDS[row], profiles.UP.start + _BANDS[row]], cell, None]
        leak = (
            max(snr[profiles.APPROACHING.start, cell], snr[profiles.RECEDING.start, cell])
            - snr[profiles.SLOW, cell]
        )
        is_calm = (
            rows[profiles.SMOOTHNESS, cell] > SMOOTHNESS and leak * profiles.FULL_SCALE_DB < SPEED_LEAK_DB
        )
        found.append(Echo(sines, float(grid.RANGES_M[cell]), float(clear[row, cell]), bool(is_calm)))
    return found


@dataclass
class Backstop:
    lain_s: float = 0.0
    silent_s: float = 0.0
    calm_share: float = 0.0  # of the last seconds, with a calm breath
    height_m: float = UPRIGHT_M  # of what breathes calmly, or moves upright
    may_hold_somebody: bool = True  # false from when the room was empty until somebody tall moves in it
    place_m: Tuple[float, float, float] = (0.0, 0.0, 0.0)

    def step(
        self,
        mover: Echo | None,
        breath: Echo | None,
        placement: Placement,
        places: Places,
        is_disputed: bool = False,
    ) -> bool:
        """Whether it has lasted. Another witness can dispute that, which costs time but ends nothing."""
        height_m = mover.place_m(placement)[2] if mover else 0.0
        self.silent_s = 0.0 if mover or breath else self.silent_s + grid.STEP_S
        is_upright = mover and height_m > UPRIGHT_M and not (breath and breath.level > mover.level + _DROWNED)
        breathes = False
        if breath and breath.is_calm:
            place_m = breath.place_m(placement)
            if breathes := places.admits(*place_m[:2]) and not places.lying_zone_at(*place_m):
                self.place_m = place_m
        if is_upright or breathes:
            height_m = min(max(height_m if is_upright else self.place_m[2], 0), 2 * FLOOR_M)
            self.height_m += grid.STEP_S / HEIGHT_OVER_S * (height_m - self.height_m)
        if self.silent_s >= SILENCE_S:
            self.may_hold_somebody, self.height_m = False, FLOOR_M / 2
        elif is_upright and self.height_m > FLOOR_M:
            self.may_hold_somebody = True
        self.calm_share += grid.STEP_S / CALM_OVER_S * (breathes - self.calm_share)
        pace = WAIT_S / DISPUTED_WAIT_S if is_disputed else 1
        if not (self.may_hold_somebody and self.height_m < FLOOR_M):
            pace = -DRAIN
        elif self.calm_share <= CALM_SHARE:
            pace = -pace
        self.lain_s = max(self.lain_s + pace * grid.STEP_S, 0.0)
        return self.lain_s >= WAIT_S and breathes and self.place_m[2] < FLOOR_M
