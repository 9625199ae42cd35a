"""The echo of what never moves. A knock changes all of it at once, and a cover takes it away."""

from __future__ import annotations

from dataclasses import dataclass
from typing import List, Tuple

import numpy as np
import scipy.fft
from pydantic import BaseModel, ConfigDict

from radard.dsp.spectra import OFFSET_BINS, periodic_hann
from radard.sensor.profile import RadarProfile

ROOM_BEGINS_M = 0.5  # nearer echoes are the board's own, its case's, or a cover's
STANDS_OUT_DB = 15.0  # the SNR in a mean chirp
BIN_DIFFERS = 0.1  # what a turn of 12 degrees does to one range bin
MOST = 0.7  # a door or a body changes a few bins
FEWEST_LANDMARKS = 5
BIN_WAVERS = 0.1  # between looks: a body that breathes does far more
AS_ONE = 0.55  # the coherence of the landmarks' shifts
FADED_DB, FADED_BEHIND_SOMETHING_DB = 20.0, 10.0
LOOK_EVERY_S = 1.95
STEADY_LOOKS = 3
COVER_LOOKS = 8  # longer than somebody takes to pass before it
FOLLOW_GAIN = 1 / 150


class Picture(BaseModel):
    """Each antenna's range profile in counts, for storing. It holds for one set of chirp settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    settings: str
    values: List[Tuple[float, float]]
    near_power: float


@dataclass(frozen=True)
class Change:
    """Of most of the view, for good."""

    shift_rad: tuple[float, ...]  # along the board's right and up, where all the landmarks moved as one


class StaticProfile:
    def __init__(self, profile: RadarProfile) -> None:
        antennas, self._chirps, samples = profile.frame_shape
        window = periodic_hann(samples)
        self._window = (window / np.linalg.norm(window)).astype(np.float32)
        self._room = slice(max(round(ROOM_BEGINS_M / profile.range_bin_m), OFFSET_BINS), samples // 2)
        self._shape = antennas, len(range(samples // 2)[self._room])
        sweep = f"{profile.start_frequency_hz:.2e} {profile.end_frequency_hz:.2e} {samples}"
        gain = f"{profile.tx_power_level} {profile.if_gain_db} {profile.high_pass_hz}"
        self._settings = f"{profile.rx_antennas} {sweep} {gain}"
        self._antenna_order = np.argsort(profile.rx_antennas)
        self._usual: np.ndarray | None = None
        self._usual_near = 0.0
        self._latest: np.ndarray | None = None
        self._clear = 0.0  # the power that a landmark exceeds
        self._steady_looks = 0
        self._dim_looks = 0

    @property
    def is_covered(self) -> bool:
        return self._dim_looks >= COVER_LOOKS

    @property
    def has_picture(self) -> bool:
        return self._usual is not None

    @property
    def is_as_usual(self) -> bool:
        """At the latest look."""
        usual, latest = self._usual, self._latest
        return usual is not None and latest is not None and not self._differ(usual, latest)

    @property
    def picture(self) -> Picture | None:
        if self._usual is None:
            return None
        values = [(round(each.real, 2), round(each.imag, 2)) for each in self._usual.ravel().tolist()]
        return Picture(settings=self._settings, values=values, near_power=self._usual_near)

    def remember(self, picture: Picture | None, covered: bool = False) -> None:
        """One taken with other chirp settings is of no use."""
        if picture and (values := self._values_of(picture)) is not None:
            self._usual, self._usual_near = values, picture.near_power
        self._dim_looks = COVER_LOOKS if covered else 0

    def can_compare(self, picture: Picture | None) -> bool:
        return self._values_of(picture) is not None

    def differs_from(self, picture: Picture | None) -> bool | None:
        """None where that can't be told."""
        values = self._values_of(picture)
        return None if values is None or self._usual is None else self._differ(values, self._usual)

    def is_as(self, picture: Picture) -> bool:
        """False too where that can't be told."""
        values = self._values_of(picture)
        if values is None or self._usual is None or self.is_covered:
            return False
        return len(self._landmarks(_power(values))) >= FEWEST_LANDMARKS and not self._differ(
            values, self._usual
        )

    def look(self, counts: np.ndarray, noise_counts: float, sees_somebody: bool) -> Change | None:
        mean_chirp = counts.mean(axis=1, dtype=np.float32)
        spectrum = scipy.fft.rfft(mean_chirp * self._window)
        now, before = spectrum[:, self._room], self._latest
        self._latest = now
        self._clear = noise_counts**2 / self._chirps * 10 ** (STANDS_OUT_DB / 10)
        if now.size == 0 or before is None:
            return None
        power, near = _power(now), float(_power(spectrum[:, OFFSET_BINS : self._room.start]).sum())
        if not sees_somebody and self._is_dim(power, near):
            self._dim_looks += 1
            return None
        self._dim_looks = 0
        is_steady = _most((_power(now - before) < BIN_WAVERS * power)[self._landmarks(power)])
        if self._usual is not None and not self._differ(self._usual, now):
            self._usual = self._usual + np.float32(FOLLOW_GAIN * is_steady) * (now - self._usual)
            self._steady_looks = 0
            return None
        self._steady_looks = self._steady_looks + 1 if is_steady else 0
        if self._steady_looks < STEADY_LOOKS:
            return None
        earlier, self._usual, self._usual_near, self._steady_looks = self._usual, now, near, 0
        return None if earlier is None else Change(self._shift_rad(earlier, now))

    def _shift_rad(self, earlier: np.ndarray, now: np.ndarray) -> tuple[float, ...]:
        if len(now) < 3:
            return 0.0, 0.0
        changes = (now * earlier.conj())[np.ix_(self._antenna_order, self._landmarks(_power(earlier)))]
        shifts = np.exp(1j * np.angle(changes[:2] * changes[2].conj())).mean(axis=1)
        return tuple((np.angle(shifts) * (np.abs(shifts).min() > AS_ONE)).tolist())

    def _is_dim(self, power: np.ndarray, near: float) -> bool:
        if self._usual is None:  # no room is without an echo, while something is right before the antennas
            return bool(power.max() < self._clear and near > 1000 * self._clear)
        usual = _power(self._usual)
        faded_db = FADED_BEHIND_SOMETHING_DB if near > 2 * self._usual_near else FADED_DB
        has_gone = power.max() < self._clear < usual.max() / 10
        return bool(has_gone or power.sum() < usual.sum() * 10 ** (-faded_db / 10))

    def _differ(self, first: np.ndarray, second: np.ndarray) -> bool:
        """In level or direction. A phase that all antennas share drifts with temperature, and is ignored."""
        power = _power(first)
        shared = np.abs((first * second.conj()).sum(axis=0)) / len(first)
        return _most((shared < (1 - BIN_DIFFERS / 2) * (power + _power(second)) / 2)[self._landmarks(power)])

    def _landmarks(self, power: np.ndarray) -> np.ndarray:
        """The strongest third of the range bins, as far as they stand out of the noise."""
        strongest = power.argsort()[-(len(power) // 3 + 1) :]
        return strongest[power[strongest] > self._clear]

    def _values_of(self, picture: Picture | None) -> np.ndarray | None:
        if not picture or picture.settings != self._settings or len(picture.values) != np.prod(self._shape):
            return None
        return np.array(picture.values, np.float32).view(np.complex64).reshape(self._shape)


def _most(landmarks: np.ndarray) -> bool:
    return len(landmarks) >= FEWEST_LANDMARKS and bool(np.count_nonzero(landmarks) > MOST * len(landmarks))


def _power(values: np.ndarray) -> np.ndarray:
    return (values * values.conj()).real.sum(axis=0) / len(values)
