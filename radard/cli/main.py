"""The `radard` command. Each subcommand is imported only when it is asked for."""

from __future__ import annotations

import importlib
import os
import sys

import click

from radard.common.errors import InputError

COMMANDS = (
    "run", "demo", "replay", "inspect", "bench", "simulate", "train", "evaluate",
    "record", "labels", "setup", "calibrate", "doctor", "registers", "dashboard", "model", "support",
)  # fmt: skip


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"radard.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=LazyCommands, invoke_without_command=True)
@click.version_option(package_name="radard")
@click.pass_context
def radard(ctx: click.Context) -> None:
    """Bathroom activity labels and fall alarms from a 60 GHz radar."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


def main() -> None:
    # The matrices are tiny, and OpenBLAS's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux" and os.uname().machine == "aarch64":
        os.environ.setdefault("OPENBLAS_CORETYPE", "ARMV8")  # its own guess can crash on a Nano
    try:
        sys.exit(radard(prog_name="radard", standalone_mode=False))
    except click.ClickException as error:
        _refuse(error.format_message())
    except (InputError, OSError) as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(130)


def _refuse(cause: str) -> None:
    click.echo(f"radard: {' '.join(cause.split())}", err=True)
    sys.exit(2)
