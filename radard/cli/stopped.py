"""Run by the service's unit whenever the daemon has ended, since a killed one can't switch its line off."""

from __future__ import annotations

from pathlib import Path

import click

from radard.cli.options import config_option
from radard.common.errors import InputError
from radard.config import installed_config, load_config
from radard.service.outputs.line import open_switched_off


@click.command()
@config_option
def command(config_path: Path | None) -> None:
    """Switch the GPIO line of `outputs.gpio` off."""
    try:
        gpio = load_config(config_path or installed_config()).outputs.gpio
        if gpio:
            open_switched_off(gpio).close()
    except (InputError, OSError) as error:
        raise click.ClickException(f"the GPIO line was not switched off: {error}") from None


if __name__ == "__main__":
    command()
