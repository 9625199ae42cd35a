"""How long each alarm waits."""

from pydantic import Field

from radard.config.section import Section

_DAY_S = 86_400


class AlertsConfig(Section):
    confirm_s: float = Field(0, ge=0, le=120)  # the least time down before LYD
    long_lie_s: float = Field(60, ge=1, le=_DAY_S)  # after LYD, and between repeats
    acknowledge_s: float = Field(300, ge=1, le=_DAY_S)  # the quiet that acknowledging a high alarm buys
    resolve_recheck_s: float = Field(60, ge=1, le=_DAY_S)
    no_movement_s: float = Field(600, ge=1, le=_DAY_S)
    long_stay_s: float = Field(2700, ge=1, le=_DAY_S)
    sensor_fault_s: float = Field(10, ge=2, le=_DAY_S)
