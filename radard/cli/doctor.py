"""radard doctor: checks everything between the sensor and a carer."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Iterable, Iterator

import click

from radard.cli.options import config_option, json_option
from radard.common.errors import InputError
from radard.doctor.finding import Finding, sensor_failure

if TYPE_CHECKING:
    from radard.config import Config

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red", "skip": None}


@click.command()
@config_option
@click.option(
    "--test-alarm", is_flag=True, help="Raise a TEST alarm, and wait for a carer to acknowledge it."
)
@click.option(
    "--wait", "wait_s", type=click.IntRange(1, 3600), default=300, show_default=True, help="Seconds."
)
@click.option("--username", help="A carer's broker login for --test-alarm.  [default: the config's]")
@click.option("--password-file", type=Path, help="Holds that login's password.")
@json_option
def command(
    config_path: Path | None,
    test_alarm: bool,
    wait_s: int,
    username: str | None,
    password_file: Path | None,
    as_json: bool,
) -> None:
    """Check the set-up, and say how to mend it. Exits with 1 if a check fails."""
    from radard.config import installed_config, load_config
    from radard.doctor.broker import check_test_alarm

    if (username and not test_alarm) or (password_file and not username):
        raise click.UsageError("--password-file needs --username, and that needs --test-alarm")
    installed = installed_config()
    path = config_path or installed
    try:
        config = load_config(path)
    except InputError as error:
        if as_json:
            click.echo(_as_json([Finding("config", "fail", str(error), "correct the file")]))
        raise
    findings = chain(
        [Finding("config", "ok", f"{path or 'the defaults'}, for site {config.site}")],
        _checks(config, is_installed=bool(installed and path and path.resolve() == installed.resolve())),
    )
    if test_alarm:
        login = {"username": username, "password_file": password_file} if username else {}
        findings = chain(
            findings, check_test_alarm(config.mqtt.model_copy(update=login), config.site, wait_s)
        )
    if not _show(findings, as_json):
        sys.exit(1)


def _checks(config: Config, is_installed: bool) -> Iterator[Finding]:
    from radard.doctor.broker import check_broker
    from radard.doctor.header import check_header
    from radard.doctor.model import check_model
    from radard.doctor.sensor import check_sensor
    from radard.doctor.system import check_calibration, check_clock, check_service, check_state_folder
    from radard.service.frame_tap.client import service_health

    try:
        health = service_health(config)
    except InputError as error:
        yield sensor_failure("service", error)
        yield from (Finding(check, "skip", "needs the service") for check in ("board", "model"))
    else:
        yield from check_service(health, is_installed)
        yield from check_sensor(config, health)
        yield from check_model(config, health)
    yield from check_header(config)
    yield from check_broker(config.mqtt, config.site)
    yield check_calibration(config)
    yield check_clock()
    yield check_state_folder(config.state_dir)


def _show(findings: Iterable[Finding], as_json: bool) -> bool:
    """Each as it comes, since some take a while. True if none failed."""
    seen = []
    for finding in findings:
        seen.append(finding)
        status = click.style(f"{finding.status.upper():4}", fg=_COLOURS[finding.status])
        click.echo(f"{status}  {finding.check:12}  {finding.detail}", err=as_json)
        if finding.remedy:
            click.echo(f"{'':18}  -> {finding.remedy}", err=as_json)
    if as_json:
        click.echo(_as_json(seen))
    return _all_passed(seen)


def _as_json(findings: list[Finding]) -> str:
    return json.dumps({"ok": _all_passed(findings), "checks": [asdict(finding) for finding in findings]})


def _all_passed(findings: list[Finding]) -> bool:
    return all(finding.status != "fail" for finding in findings)
