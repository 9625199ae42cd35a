"""Frames in; echoes and a map out for every map period."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.dsp.echoes import Echoes, EchoFinder
from radard.dsp.maps import radar_map
from radard.dsp.pooling import Pooled, Pooler
from radard.dsp.positions import cell_positions_m
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame


@dataclass(frozen=True)
class Observation:
    t_s: float  # the end of the map
    radar_map: np.ndarray  # float32 of grid.MAP_SHAPE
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
        self.pooler = Pooler(profile, map_period_s)
        self._finder = EchoFinder(profile, self.pooler.range_doppler, map_period_s)

    @property
    def has_angles(self) -> bool:
        return self._finder.has_angles and self.trusts_angles

    def push(self, frame: Frame) -> list[Observation]:
        return [observation for pooled in self.pooler.push(frame) for observation in self.observe(pooled)]

    def observe(self, pooled: Pooled) -> list[Observation]:
        if pooled.after_gap:
            self._finder.skip_gap()
        echoes, reach_m = self._finder(pooled.spectra), self.profile.reach_m
        positions_m = cell_positions_m(echoes, self.placement, reach_m) if self.trusts_angles else None
        channels = radar_map(echoes, positions_m)
        return [
            Observation(t_s, channels, echoes, pooled.after_gap and index == 0)
            for index, t_s in enumerate(pooled.ends_s)
        ]
