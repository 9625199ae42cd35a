"""Shows a routine's prompts and countdown to somebody who is across the room from the screen."""

from __future__ import annotations

import math
import signal
import sys
from contextlib import contextmanager
from typing import Iterator, Sequence

import click

from radard.setup.routine import Moment, Step

_CLEAR_LINE = "\r\x1b[K"
_BELL = "\a"


class Prompter:
    """A `show` for follow_routine: one line a step, and on a terminal a bell and a countdown too."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._terminal = sys.stderr.isatty()
        self._shown = (-1, 0)

    def __call__(self, moment: Moment) -> None:
        seconds = math.ceil(moment.left_s - 1e-6)
        if moment.index != self._shown[0]:
            self.clear()
            prompt = click.style(moment.step.prompt, bold=moment.step.label is not None)
            click.echo(f"[{moment.index + 1}/{len(self._steps)}] {prompt} ({seconds} s)", err=True)
            if self._terminal:
                click.echo(_BELL, err=True, nl=False)
        if self._terminal and (moment.index, seconds) != self._shown:
            following = self._steps[moment.index + 1 : moment.index + 2]
            then = following[0].prompt if following else "Finished"
            click.echo(f"{_CLEAR_LINE}  {seconds:3d} s, then: {then[:60]}", err=True, nl=False)
        self._shown = (moment.index, seconds)

    def clear(self) -> None:
        if self._terminal:
            click.echo(_CLEAR_LINE, err=True, nl=False)


@contextmanager
def hangup_as_interrupt() -> Iterator[None]:
    """A dropped SSH connection or a plain kill then ends the command as tidily as Ctrl-C."""
    before = {
        number: signal.signal(number, signal.default_int_handler)
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
