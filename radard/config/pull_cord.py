"""A pull cord or a call button on a GPIO line."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from radard.config.section import Section


class PullCordConfig(Section):
    """The switch lies between the line and ground."""

    line: int = Field(ge=0, le=65_535)  # the chip's own number, not the header's pin
    chip: Path = Path("/dev/gpiochip0")
    switch: Literal["normally_open", "normally_closed"] = "normally_open"  # with the second, a cut wire calls
    pull_up: Literal["internal", "external"] = "internal"
