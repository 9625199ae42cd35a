"""`radard dashboard`."""

from __future__ import annotations

import logging
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from radard.cli.extras import needs_extra
from radard.cli.options import config_option
from radard.common.errors import InputError

if TYPE_CHECKING:
    from radard.dashboard.logins import Logins


@click.command()
@config_option
@click.option("--port", type=click.IntRange(0, 65535), help="Instead of dashboard.port; 0 takes a free one.")
@click.option("--add-carer", metavar="NAME", help="Give NAME a login, or a new password, and exit.")
@click.option("--remove-carer", metavar="NAME", help="Take NAME's login away, and exit.")
@click.option("--list-carers", is_flag=True, help="Print who has a login, and exit.")
@click.option("--test-paging", is_flag=True, help="Page every entry, fetch heartbeat_url, and exit.")
def command(
    config_path: Path | None,
    port: int | None,
    add_carer: str | None,
    remove_carer: str | None,
    list_carers: bool,
    test_paging: bool,
) -> None:
    """Serve the care dashboard for every room on the broker."""
    from radard.config import installed_config, load_config

    config = load_config(config_path or installed_config())
    with needs_extra("dashboard"):
        from radard.dashboard.database import Database
        from radard.dashboard.logins import Logins
        from radard.dashboard.paging_trial import try_paging
        from radard.dashboard.server import serving

    if test_paging:
        if not config.dashboard.notify:
            raise InputError("dashboard.notify is empty, so there is nobody to page: see docs/paging.md")
        trials = try_paging(config.dashboard)
        for name, failure in trials:
            click.echo(f"{name}: {failure or 'delivered'}")
        sys.exit(any(failure for _, failure in trials))

    if add_carer is not None or remove_carer is not None or list_carers:
        logins = Logins(Database(config.state_dir).require_disk())
        if add_carer is not None:
            _add_carer(logins, add_carer)
        if remove_carer is not None:
            logins.remove(remove_carer)
            click.echo(f"{remove_carer} can no longer log in.")
        if list_carers:
            click.echo("\n".join(logins.names()) or "Nobody has a login.", err=not logins.names())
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


def _add_carer(logins: Logins, name: str) -> None:
    is_known = logins.has(name)
    if is_known and sys.stdin.isatty():
        click.confirm(f"{name} has a login already. Change its password?", abort=True, err=True)
    prompt = f"New password for {name}" if is_known else "Password"
    logins.set_password(name, click.prompt(prompt, hide_input=True, confirmation_prompt=True, err=True))
    changed = f"{name} had a login already. Its password is changed, and its sessions are ended."
    click.echo(changed if is_known else f"{name} can log in.")
