"""Frames in; a map and a track out for every map period."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.dsp.echoes import Echoes, EchoFinder
from radard.dsp.maps import radar_map
from radard.dsp.placement import Placement
from radard.dsp.positions import cell_positions_m
from radard.dsp.track import Track, find_track
from radard.radar.profile import RadarProfile
from radard.radar.source import Frame

GAP_FRAME_PERIODS = 1.8


@dataclass(frozen=True)
class Observation:
    t_s: float  # the end of the map
    radar_map: np.ndarray  # float32 of grid.MAP_SHAPE
    track: Track
    echoes: Echoes
    after_gap: bool  # frames were lost since the last map


class FrontEnd:
    """`placement` and `trusts_angles` may be changed between frames."""

    def __init__(
        self, profile: RadarProfile, placement: Placement | None = None, map_period_s: float = 0.2
    ) -> None:
        self.profile = profile
        self.placement = placement or Placement()
        self.trusts_angles = True
        self._map_period_s = map_period_s
        self._finder = EchoFinder(profile, map_period_s)
        self._pooled: list[np.ndarray] = []
        self._pooled_s = 0.0
        self._last_t_s: float | None = None
        self._after_gap = False

    @property
    def has_angles(self) -> bool:
        return self._finder.has_angles and self.trusts_angles

    def push(self, frame: Frame) -> list[Observation]:
        frame_period_s = self.profile.frame_period_s
        if self._last_t_s is not None and (
            frame.after_gap or not 0 < frame.t_s - self._last_t_s < GAP_FRAME_PERIODS * frame_period_s
        ):
            self._start_again()
        self._last_t_s = frame.t_s
        self._pooled.append(frame.counts)
        self._pooled_s += frame_period_s
        # A map ends with the frame that comes closest to its end, so maps keep time at any frame rate.
        due_s = self._map_period_s - min(frame_period_s, self._map_period_s) / 2
        if self._pooled_s < due_s:
            return []
        echoes = self._finder(self._pooled)
        self._pooled.clear()
        observations = []
        while self._pooled_s >= due_s:  # a frame longer than a map fills several
            self._pooled_s -= self._map_period_s
            observations.append(self._observe(round(frame.t_s + frame_period_s - self._pooled_s, 6), echoes))
        return observations

    def _start_again(self) -> None:
        self._finder.skip_gap()
        self._pooled.clear()
        self._pooled_s = 0.0
        self._after_gap = True

    def _observe(self, t_s: float, echoes: Echoes) -> Observation:
        positions_m = (
            cell_positions_m(echoes, self.placement, self.profile.reach_m) if self.trusts_angles else None
        )
        after_gap, self._after_gap = self._after_gap, False
        track = find_track(t_s, echoes, positions_m, self.profile.reach_m)
        return Observation(t_s, radar_map(echoes, positions_m), track, echoes, after_gap)
