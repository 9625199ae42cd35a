"""`radard dashboard`."""

from __future__ import annotations

import logging
import signal
import threading
from pathlib import Path

import click

from radard.cli.extras import needs_extra
from radard.cli.options import config_option


@click.command()
@config_option
@click.option("--port", type=click.IntRange(0, 65535), help="Instead of dashboard.port; 0 takes a free one.")
@click.option("--add-carer", metavar="NAME", help="Give NAME a login, or a new password, and exit.")
@click.option("--remove-carer", metavar="NAME", help="Take NAME's login away, and exit.")
def command(
    config_path: Path | None, port: int | None, add_carer: str | None, remove_carer: str | None
) -> None:
    """Serve the care dashboard for every room on the broker."""
    from radard.config import installed_config, load_config

    config = load_config(config_path or installed_config())
    with needs_extra("dashboard"):
        from radard.dashboard.database import Database
        from radard.dashboard.logins import Logins
        from radard.dashboard.server import serving

    if add_carer is not None:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        Logins(Database(config.state_dir).require_disk()).set_password(add_carer, password)
        click.echo(f"{add_carer} can log in.")
    if remove_carer is not None:
        Logins(Database(config.state_dir).require_disk()).remove(remove_carer)
        click.echo(f"{remove_carer} can no longer log in.")
    if add_carer is not None or remove_carer is not None:
        return

    if port is not None:
        config = config.model_copy(update={"dashboard": config.dashboard.model_copy(update={"port": port})})
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.INFO)
    stopping = threading.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stopping.set())
    with serving(config) as address:
        click.echo(f"Dashboard: {address}")
        stopping.wait()
