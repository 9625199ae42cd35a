"""Frames in; echoes and a map out for every map period."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radard.dsp.echoes import Echoes, EchoFinder
from radard.dsp.maps import radar_map
from radard.dsp.pooling import Pooled, Pooler
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame


@dataclass(frozen=True)
class Observation:
    t_s: float  # the end of the map
    echoes: Echoes
    after_gap: bool  # frames were lost since the last map
    placement: Placement | None  # None while angles are distrusted
    reach_m: float

    @cached_property
    def radar_map(self) -> np.ndarray:
        """float32 of grid.MAP_SHAPE. It is worked out only if somebody reads it."""
        return radar_map(self.echoes, self.placement, self.reach_m)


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
        echoes, placement = self._finder(pooled.spectra), self.placement if self.trusts_angles else None
        return [
            Observation(t_s, echoes, pooled.after_gap and index == 0, placement, self.profile.reach_m)
            for index, t_s in enumerate(pooled.ends_s)
        ]
