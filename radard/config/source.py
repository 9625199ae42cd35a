"""Where frames come from."""

from pathlib import Path
from typing import Literal, Optional

from pydantic import Field, model_validator

from radard.config.section import Section
from radard.sensor.wiring import Wiring

_KEYS_OF_SOURCE = {
    "infineon": {"port"},
    "spi": set(Wiring._fields),
    "replay": {"path", "speed"},
    "simulated": {"seed", "speed", "repeat"},
}


class SourceConfig(Section):
    type: Literal["infineon", "spi", "replay", "simulated"] = "infineon"
    port: Optional[Path] = None  # needed only where several boards are plugged in
    path: Optional[Path] = None
    speed: float = Field(default=1.0, gt=0)
    seed: int = Field(default=0, ge=0)
    repeat: bool = False
    device: Path = Wiring().device
    clock_hz: int = Field(default=Wiring().clock_hz, ge=1_000_000, le=50_000_000)
    reset_chip: Optional[Path] = None
    reset_line: Optional[int] = Field(default=None, ge=0, lt=2**16)

    @property
    def is_live(self) -> bool:
        return self.type in ("infineon", "spi")

    def to_wiring(self) -> Wiring:
        return Wiring(**self.model_dump(include=set(Wiring._fields)))

    @model_validator(mode="after")
    def _keys_suit_the_type(self) -> "SourceConfig":
        for key in sorted(self.model_dump(exclude_defaults=True).keys() - {"type"}):
            if key not in _KEYS_OF_SOURCE[self.type]:
                types = " or ".join(name for name, keys in _KEYS_OF_SOURCE.items() if key in keys)
                raise ValueError(f"{key} goes with type {types}, but type is {self.type}")
        if self.type == "replay" and self.path is None:
            raise ValueError("type replay needs path, the recording's folder")
        if (self.reset_chip is None) != (self.reset_line is None):
            raise ValueError("reset_chip and reset_line go together, such as /dev/gpiochip0 and 168")
        return self
