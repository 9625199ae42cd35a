"""radard model: install a bundle on this device, undo that, and see which one is in use."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

import click

from radard.cli.options import config_option, json_option
from radard.common.errors import InputError

if TYPE_CHECKING:
    from radard.config import Config

SYSTEMD_IS_RUNNING = Path("/run/systemd/system")


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Install, roll back or show the daemon's model."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@command.command()
@click.argument("bundle", type=Path)
@config_option
def install(bundle: Path, config_path: Path | None) -> None:
    """Verify BUNDLE, copy it into the state folder, and put it to use."""
    from radard.model.store import ModelStore

    config = _load_config_to_change(config_path)
    installed = ModelStore(config.state_dir).install(bundle)
    click.echo(f"Verified and installed model {installed.id}. To undo: radard model rollback")
    _restart_service(config)


@command.command()
@config_option
def rollback(config_path: Path | None) -> None:
    """Go back to the model that was in use before the last install."""
    from radard.model.opening import choose_bundle
    from radard.model.store import ModelStore

    config = _load_config_to_change(config_path)
    kept = ModelStore(config.state_dir).roll_back()
    choice = choose_bundle(config.model, config.state_dir)
    click.echo(f"Back to the {choice.origin} model {choice.bundle.id}. To undo: radard model install {kept}")
    if choice.problem:
        click.echo(choice.problem, err=True)
    _restart_service(config)


@command.command()
@config_option
@json_option
def show(config_path: Path | None, as_json: bool) -> None:
    """Describe the model that the daemon loads."""
    from radard.config import installed_config, load_config
    from radard.model.opening import choose_bundle

    config = load_config(config_path or installed_config())
    choice = choose_bundle(config.model, config.state_dir)
    report = {
        "id": choice.bundle.id,
        "origin": choice.origin,
        "folder": str(choice.bundle.folder),
        **choice.bundle.manifest.model_dump(exclude={"format_version", "grid", "channels", "checksums"}),
        "problem": choice.problem,
    }
    if as_json:
        click.echo(json.dumps(report))
        return
    for key, value in report.items():
        if value is not None:
            click.echo(f"{key + ':':14}{value if isinstance(value, str) else json.dumps(value)}")


def _load_config_to_change(config_path: Path | None) -> Config:
    from radard.config import installed_config, load_config

    config = load_config(config_path or installed_config())
    if config.model.path is not None:
        raise InputError("the config sets model.path, which overrides any installed model: remove that key")
    return config


def _restart_service(config: Config) -> None:
    """A daemon reads its model when it starts."""
    from radard.config import installed_config, load_config

    service_config = installed_config() if SYSTEMD_IS_RUNNING.is_dir() else None
    try:
        is_the_service = service_config and load_config(service_config).state_dir == config.state_dir
    except InputError:
        is_the_service = False
    if not is_the_service:
        click.echo("It takes effect when the daemon next starts.")
    elif subprocess.call(["systemctl", "try-restart", "radard.service"]) == 0:
        click.echo("The service has been restarted, if it was running.")
    else:
        raise InputError("the change is saved, but the service did not restart: see systemctl status radard")
