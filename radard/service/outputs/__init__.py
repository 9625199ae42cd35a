"""Alarms in the room itself: a GPIO line and a command hook. Neither can hold up the pipeline."""

from __future__ import annotations

from typing import Sequence

from radard.config.outputs import OutputsConfig
from radard.mqtt.topics import Message
from radard.service.outputs.hook import CommandHook
from radard.service.outputs.line import CallLine


class Outputs:
    def __init__(self, config: OutputsConfig) -> None:
        self._outputs: list[CallLine | CommandHook] = []
        if config.gpio:
            self._outputs.append(CallLine(config.gpio))
        if config.command:
            self._outputs.append(CommandHook(config.command, config.command_timeout_s))

    def on_messages(self, messages: Sequence[Message]) -> None:
        """Call on every turn, also with no messages: it is the sign that processing is alive."""
        for output in self._outputs:
            output.on_messages(messages)

    def problems(self) -> list[tuple[str, str]]:
        return [("output", output.problem) for output in self._outputs if output.problem]

    def close(self) -> None:
        for output in self._outputs:
            output.close()
