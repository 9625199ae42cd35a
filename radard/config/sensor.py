"""How the sensor hangs, and how it chirps."""

import math
from dataclasses import replace
from typing import Literal, Optional, Tuple

from pydantic import Field, model_validator

from radard.config.section import Section
from radard.sensor.limits import broken_limits, slowest_sample_rate_hz
from radard.sensor.placement import BOARD_FIELDS, Placement
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES, RadarProfile

# Filling it in from the default profile would change the reach of an upgraded room unnoticed.
HALF_A_SWEEP = (
    "with the default profile, give both start_frequency_hz and end_frequency_hz "
    "(earlier releases took 59.75e9 or 61.75e9 for the missing one)"
)


class MountingConfig(Section):
    height_m: float = Field(default=Placement.height_m, ge=0.2, le=4)
    tilt_deg: float = Field(default=Placement.tilt_deg, ge=-45, le=90)
    quarter_turns: int = Field(default=Placement.quarter_turns, ge=0, le=3)
    mirrored: bool = Placement.mirrored
    right_phase_rad: float = Field(default=Placement.right_phase_rad, ge=-math.pi, le=math.pi)
    up_phase_rad: float = Field(default=Placement.up_phase_rad, ge=-math.pi, le=math.pi)

    def to_placement(self) -> Placement:
        return Placement(**self.model_dump())

    def has_changed_from(self, declared: Placement) -> bool:
        """What is the board's own counts only where it is set to something special: defaults may change."""
        keys = self.model_dump(exclude=BOARD_FIELDS)
        keys.update(self.model_dump(include=BOARD_FIELDS, exclude_defaults=True))
        return replace(declared, **keys) != declared

    def for_recording(self, stored: Optional[Placement], simulated: bool) -> Placement:
        """This mounting where one is given, else the stored one. A simulated board keeps its own phases."""
        if stored is None:
            return self.to_placement()
        if not self.model_fields_set:
            return stored
        kept = BOARD_FIELDS - self.model_fields_set if simulated else set()
        return replace(self.to_placement(), **{key: getattr(stored, key) for key in kept})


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
        """A sample rate that is left out rises until the samples fit the chip's ramp."""
        given = self.model_dump(exclude={"profile"}, exclude_none=True)
        profile = replace(PROFILES.get(self.profile, DEFAULT_PROFILE), **given)
        if self.sample_rate_hz is None and profile.sample_rate_hz < slowest_sample_rate_hz(profile):
            profile = replace(profile, sample_rate_hz=slowest_sample_rate_hz(profile))
        return profile

    @model_validator(mode="after")
    def _the_sensor_can_do_it(self) -> "RadarConfig":
        broken = broken_limits(self.to_profile())
        if self.profile == "default" and (self.start_frequency_hz is None) != (self.end_frequency_hz is None):
            broken.insert(0, HALF_A_SWEEP)
        if broken:
            raise ValueError("; ".join(broken))
        return self
