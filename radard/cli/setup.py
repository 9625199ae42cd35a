"""radard setup: serves the set-up page to one phone, until it is finished or left idle."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from radard.cli.extras import needs_extra
from radard.cli.options import config_option
from radard.common.errors import InputError

if TYPE_CHECKING:
    from radard.setup.page.session import Session


@click.command()
@config_option
@click.option("--host", help="The IP address to serve on.  [default: this device's first private one]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any that is free]")
@click.option(
    "--idle-minutes",
    type=click.IntRange(1, 120),
    default=15,
    show_default=True,
    help="Stop when the page has not been touched for so long.",
)
def command(config_path: Path | None, host: str | None, port: int, idle_minutes: int) -> None:
    """Aim the sensor, calibrate, draw the room and test the alarm, on a phone.

    Exits with 1 unless a test alarm was answered.
    """
    from radard.cli.prompts import hangup_as_interrupt
    from radard.config import installed_config

    with needs_extra("setup"):
        import segno

        from radard.setup.page.server import local_addresses, serving
        from radard.setup.page.session import Session

    config_path = config_path or installed_config()
    if config_path is None:
        raise InputError("there is no installed config to save to: name the service's with --config")
    hosts = [host] if host else local_addresses()
    if not hosts:
        raise InputError("this device has no address on a private network: connect it, or give --host")
    session = Session(config_path, 60.0 * idle_minutes)
    with suppress(KeyboardInterrupt), hangup_as_interrupt(), session, serving(
        session, hosts[0], port
    ) as served:
        click.echo("On a phone in the same network, scan this or open the link. It works once.\n")
        segno.make_qr(served.link).terminal(compact=True, border=2)
        click.echo(f"\n{served.link}\n")
        click.echo("The browser will warn of the certificate, which was made just now. Choose to go on.")
        click.echo(f"Its SHA-256 fingerprint is {served.fingerprint}")
        if hosts[1:]:
            click.echo(f"If the phone can't reach it, run this again with --host {' or '.join(hosts[1:])}")
        click.echo(f"The room stays watched. Ctrl-C stops set-up, and so do {idle_minutes} idle minutes.")
        _attend(session)
    if not session.is_answered:
        click.echo("Set-up has stopped before a test alarm was answered. What was saved is kept.")
        sys.exit(1)
    click.echo("Set-up is finished, and its test alarm was answered.")


def _attend(session: Session) -> None:
    told = None
    while session.goes_on():
        if session.visitor.address != told:
            told = session.visitor.address
            click.echo(f"The link was opened from {told}. If that was not you, press Ctrl-C.")
