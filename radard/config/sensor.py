"""How the sensor hangs, and how it chirps."""

import math
from dataclasses import replace
from typing import Literal, Optional, Tuple

from pydantic import Field, model_validator

from radard.config.section import Section
from radard.dsp.placement import Placement
from radard.radar.limits import broken_limits
from radard.radar.profile import DEFAULT_PROFILE, PROFILES, RadarProfile


class MountingConfig(Section):
    height_m: float = Field(default=Placement.height_m, ge=0.2, le=4)
    tilt_deg: float = Field(default=Placement.tilt_deg, ge=-45, le=90)
    quarter_turns: int = Field(default=Placement.quarter_turns, ge=0, le=3)
    mirrored: bool = Placement.mirrored
    right_phase_rad: float = Field(default=Placement.right_phase_rad, ge=-math.pi, le=math.pi)
    up_phase_rad: float = Field(default=Placement.up_phase_rad, ge=-math.pi, le=math.pi)

    def to_placement(self) -> Placement:
        return Placement(**self.model_dump())


class RadarConfig(Section):
    """A named profile, and any of its values overridden."""

    profile: Literal["default", "room", "study", "short-burst"] = "default"
    start_frequency_hz: Optional[float] = Field(default=None, gt=0)
    end_frequency_hz: Optional[float] = Field(default=None, gt=0)
    samples_per_chirp: Optional[int] = Field(default=None, gt=0, lt=2**16)
    chirps_per_frame: Optional[int] = Field(default=None, gt=0, lt=2**16)
    sample_rate_hz: Optional[float] = Field(default=None, gt=0)
    chirp_period_s: Optional[float] = Field(default=None, gt=0)
    frame_period_s: Optional[float] = Field(default=None, gt=0)
    rx_antennas: Optional[Tuple[int, ...]] = None
    tx_power_level: Optional[int] = None
    if_gain_db: Optional[int] = None
    high_pass_hz: Optional[int] = None
    low_pass_hz: Optional[int] = None

    def to_profile(self) -> RadarProfile:
        named = PROFILES.get(self.profile, DEFAULT_PROFILE)
        return replace(named, **self.model_dump(exclude={"profile"}, exclude_none=True))

    @model_validator(mode="after")
    def _the_sensor_can_do_it(self) -> "RadarConfig":
        broken = broken_limits(self.to_profile())
        if broken:
            raise ValueError("; ".join(broken))
        return self
