"""The installer's config step: writes a first config, moves the room to a broker, or checks the options."""

from __future__ import annotations

import argparse
import functools
import os
import sys
import time
from pathlib import Path
from typing import Any, Callable
from urllib.parse import urlsplit

import yaml

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.config.editing import with_value, without
from radard.config.root import SERVICE_STATE_DIR
from radard.doctor.broker import check_broker

HEADER = "# Measure and enter the mounting. After a change: sudo systemctl restart radard\n"
SOURCE_TYPES = {"spi": "spi", "usb": "infineon"}
COPIES = {"password_file": "mqtt-password", "ca_file": "mqtt-ca.pem"}
OWN_BROKER = ("127.0.0.1", 1883)  # a trial's or a home's
BROKER_KEYS = ("host", "port", "username", "password_file", "tls", "allow_plaintext")
LOGIN_TRIES = 3  # the broker may have only just been started


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("config", type=Path)
    for option in ("--site", "--broker", "--username", "--password-file", "--ca-file"):
        parser.add_argument(option)
    parser.add_argument("--sensor", choices=SOURCE_TYPES)
    for option in ("--height", "--tilt"):
        parser.add_argument(option, type=float)
    for switch in ("--tls", "--allow-plaintext", "--move"):
        parser.add_argument(switch, action="store_const", const=True)
    return parser.parse_args(arguments)


def wanted_keys(options: argparse.Namespace) -> dict[str, Any]:
    """The keys that the options set, by their dotted names."""
    folder = options.config.parent
    host, port = split_broker(options.broker) if options.broker else (None, None)
    keys = {
        "site": options.site,
        "source.type": SOURCE_TYPES.get(options.sensor),
        "mounting.height_m": options.height,
        "mounting.tilt_deg": options.tilt,
        "mqtt.host": host,
        "mqtt.port": port,
        "mqtt.username": options.username,
        "mqtt.password_file": options.password_file and str(folder / COPIES["password_file"]),
        "mqtt.tls.ca_file": options.ca_file and str(folder / COPIES["ca_file"]),
        "mqtt.tls": None if options.ca_file else options.tls,
        "mqtt.allow_plaintext": options.allow_plaintext,
    }
    return {key: value for key, value in keys.items() if value is not None}


def split_broker(broker: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{broker}")
        if parts.hostname and parts.netloc == broker and "@" not in broker:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError("--broker must be HOST, HOST:PORT or [IPV6]:PORT, with no scheme or login")


def write_config(path: Path, keys: dict[str, Any]) -> None:
    document: dict[str, Any] = {}
    mounting = Config().mounting
    defaults = {"mounting.height_m": mounting.height_m, "mounting.tilt_deg": mounting.tilt_deg}
    for key, value in {**keys, **defaults, **keys, "state_dir": str(SERVICE_STATE_DIR)}.items():
        *sections, name = key.split(".")
        functools.reduce(lambda parent, section: parent.setdefault(section, {}), sections, document)[name] = (
            value
        )
    replace_config(path, HEADER + yaml.safe_dump(document, sort_keys=False))


def replace_config(path: Path, text: str, check: Callable[[Config], None] = lambda _config: None) -> None:
    draft = path.with_suffix(".new")
    draft.write_text(text)
    try:
        check(load_draft(draft))
        if path.exists():
            os.chown(draft, -1, path.stat().st_gid)
        os.sync()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load_draft(draft: Path) -> Config:
    try:
        return load_config(draft)
    except InputError as error:
        raise InputError(f"the options make no valid config: {error}") from None


def move_room(options: argparse.Namespace, keys: dict[str, Any]) -> None:
    """It may take a new name. Nothing changes unless the new broker lets it in."""
    moving = {key: value for key, value in keys.items() if key == "site" or key.startswith("mqtt.")}
    check_config(options.config, {key: value for key, value in keys.items() if key not in moving})
    text = options.config.read_text()
    for key in BROKER_KEYS:
        text = without(text, ("mqtt", key))
    for key, value in moving.items():
        text = with_value(text, tuple(key.split(".")), value)
    replace_config(options.config, text, lambda config: require_login(config, options))


def require_login(config: Config, options: argparse.Namespace) -> None:
    """With the files where they were given, since their copies are still the old broker's."""
    mqtt = config.mqtt.model_dump(exclude_none=True)
    if options.password_file:
        mqtt["password_file"] = options.password_file
    if options.ca_file:
        mqtt["tls"] = {"ca_file": options.ca_file}
    for _ in range(LOGIN_TRIES):
        findings = check_broker(config.mqtt.model_validate(mqtt), config.site)
        failure = next((finding for finding in findings if finding.status == "fail"), None)
        if failure is None:
            return
        time.sleep(0.5)
    raise InputError(f"{failure.detail}, so the room stays where it is")


def check_config(path: Path, keys: dict[str, Any]) -> None:
    config = load_config(path)
    for key, value in keys.items():
        found = functools.reduce(lambda parent, name: getattr(parent, name, None), key.split("."), config)
        if not (bool(found) if value is True else str(found) == str(value)):
            raise InputError(f"{path} is kept, and has another {key}: edit it, or leave that option out")


def is_on_own_broker(config: Config) -> bool:
    return (config.mqtt.host, config.mqtt.port) == OWN_BROKER


def describe(path: Path) -> str:
    """For the installers' shell."""
    config = load_config(path)
    broker = "own" if is_on_own_broker(config) else "other"
    return f"{config.site} {broker} {config.source.type} {config.source.device}"


def configure(options: argparse.Namespace) -> None:
    keys = wanted_keys(options)
    given = {name: getattr(options, option) for option, name in COPIES.items()}
    copies = {name: Path(source).read_bytes() for name, source in given.items() if source}
    if not options.config.exists():
        write_config(options.config, keys)
    elif options.move and is_on_own_broker(load_config(options.config)):
        move_room(options, keys)
    else:
        check_config(options.config, keys)
    for name, content in copies.items():
        (options.config.parent / name).write_bytes(content)
    print(describe(options.config))


def run_step(step: Callable[[], None]) -> None:
    os.umask(0o027)
    try:
        step()
    except (InputError, OSError) as error:
        print(f"install.sh: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    run_step(lambda: configure(parse_options(sys.argv[1:])))
