"""How long each alarm waits, and until when the radar's are kept silent."""

import re
import time
from datetime import datetime
from typing import Any, Optional

from pydantic import Field, ValidationInfo, field_validator

from radard.config.section import Section

_DAY_S = 86_400
MAX_SHADOW_DAYS = 90
MAX_SHADOW_S = MAX_SHADOW_DAYS * _DAY_S


class AlertsConfig(Section):
    confirm_s: float = Field(0, ge=0, le=120)  # the least time down before LYD
    long_lie_s: float = Field(60, ge=1, le=_DAY_S)  # after LYD, and between repeats
    acknowledge_s: float = Field(300, ge=1, le=_DAY_S)  # the quiet that acknowledging a high alarm buys
    resolve_recheck_s: float = Field(60, ge=1, le=_DAY_S)
    no_movement_s: float = Field(600, ge=1, le=_DAY_S)
    long_stay_s: float = Field(2700, ge=1, le=_DAY_S)
    sensor_fault_s: float = Field(10, ge=2, le=_DAY_S)
    shadow_until: Optional[datetime] = None  # without an offset, in the device's time zone

    @field_validator("shadow_until", mode="before")
    @classmethod
    def _is_no_bare_number(cls, until: Any) -> Any:
        """20270301 would pass for seconds since 1970."""
        if until is not None and not re.match(r"2\d{3}-\d\d-\d\d", str(until)):
            raise ValueError("must be a date, such as 2027-03-01, or a time, such as 2027-03-01 09:00")
        return until

    @field_validator("shadow_until")
    @classmethod
    def _is_near(cls, until: Optional[datetime], info: ValidationInfo) -> Optional[datetime]:
        """A board that starts with its clock in the past must still start, so the file's date counts too."""
        today_s = max(time.time(), (info.context or {}).get("written_unix_s", 0))
        if until and until.timestamp() > today_s + MAX_SHADOW_S:
            today = f"{datetime.fromtimestamp(today_s):%Y-%m-%d}"
            raise ValueError(f"must be at most {MAX_SHADOW_DAYS} days ahead, and this clock says {today}")
        return until
