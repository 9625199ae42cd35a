"""What an alarm does in the room itself, with no network."""

import os
import shlex
from pathlib import Path
from typing import Any, Literal, Optional, Tuple

from pydantic import Field, ValidationInfo, field_validator

from radard.config.section import Section

CallType = Literal["LYD", "NO_MOVEMENT", "CALL", "LONG_STAY", "SENSOR_FAULT", "MOUNTING", "TEST"]
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>"}


class GpioConfig(Section):
    line: int = Field(ge=0, le=65_535)  # the chip's own number, not the header's pin
    chip: Path = Path("/dev/gpiochip0")
    mode: Literal["normally_open", "normally_closed", "heartbeat"] = "normally_open"
    active_low: bool = False
    calls_for: Optional[Tuple[CallType, ...]] = Field(None, min_length=1)

    @property
    def incident_types(self) -> Tuple[str, ...]:
        """Where a dead device calls, so does a blind one. A list from before the cord must not silence it."""
        blind = () if self.mode == "normally_open" else ("SENSOR_FAULT", "MOUNTING")
        return ("CALL", *(self.calls_for or ("LYD", "NO_MOVEMENT", "TEST", *blind)))


class OutputsConfig(Section):
    gpio: Optional[GpioConfig] = None
    command: Tuple[str, ...] = ()
    command_timeout_s: float = Field(30, gt=0, le=600)

    @field_validator("command", mode="before")
    @classmethod
    def _one_line_is_split_into_words(cls, command: Any) -> Any:
        if not isinstance(command, str):
            return command
        words = shlex.split(command)
        if _SHELL_OPERATORS.intersection(words):
            raise ValueError("is run without a shell: put pipes and redirections into a script")
        return words

    @field_validator("command")
    @classmethod
    def _program_is_found_from_the_config_file(
        cls, command: Tuple[str, ...], info: ValidationInfo
    ) -> Tuple[str, ...]:
        if command and (not command[0] or "\0" in "".join(command)):
            raise ValueError("must be a program, and then its arguments")
        if command and "/" in command[0] and info.context:
            return (str(info.context["folder"] / os.path.expanduser(command[0])), *command[1:])
        return command
