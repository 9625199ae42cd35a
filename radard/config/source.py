"""Where frames come from."""

from pathlib import Path
from typing import Literal, Optional

from pydantic import Field, model_validator

from radard.config.section import Section

_KEYS_OF_SOURCE = {"infineon": {"port"}, "replay": {"path", "speed"}, "simulated": {"seed", "speed"}}


class SourceConfig(Section):
    type: Literal["infineon", "replay", "simulated"] = "infineon"
    port: Optional[Path] = None  # needed only where several boards are plugged in
    path: Optional[Path] = None
    speed: float = Field(default=1.0, gt=0)
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _keys_suit_the_type(self) -> "SourceConfig":
        for key in sorted(self.model_dump(exclude_defaults=True).keys() - {"type"}):
            if key not in _KEYS_OF_SOURCE[self.type]:
                types = " or ".join(name for name, keys in _KEYS_OF_SOURCE.items() if key in keys)
                raise ValueError(f"{key} goes with type {types}, but type is {self.type}")
        if self.type == "replay" and self.path is None:
            raise ValueError("type replay needs path, the recording's folder")
        return self
