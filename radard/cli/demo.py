"""radard demo: the whole path on a simulated visit."""

from __future__ import annotations

import signal
import sys
from contextlib import suppress

import click

from radard.cli.extras import needs_extra


@click.command()
@click.option("--rooms", type=click.IntRange(1, 12), help="Keep this many rooms running, until Ctrl-C.")
@click.option(
    "--speed", type=click.FloatRange(0.1, 20), default=1.0, show_default=True, help="Times real time."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The dashboard's.  [default: a free one]"
)
def command(rooms: int | None, speed: float, port: int) -> None:
    """Watch a simulated fall go from radar frames to MQTT and the dashboard."""
    with needs_extra("demo"):
        from radard.demo.show import show

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        sys.exit(0 if show(rooms, speed, port) else 1)
