"""The installer's config step: writes a first config, or checks that the existing one fits the options."""

from __future__ import annotations

import argparse
import functools
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.config.root import SERVICE_STATE_DIR

HEADER = "# Measure and enter the mounting. After a change: sudo systemctl restart radard\n"
SOURCE_TYPES = {"spi": "spi", "usb": "infineon"}
COPIES = {"password_file": "mqtt-password", "ca_file": "mqtt-ca.pem"}


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("config", type=Path)
    for option in ("--site", "--broker", "--username", "--password-file", "--ca-file"):
        parser.add_argument(option)
    parser.add_argument("--sensor", choices=SOURCE_TYPES)
    for option in ("--height", "--tilt"):
        parser.add_argument(option, type=float)
    for switch in ("--tls", "--allow-plaintext"):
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
    draft = path.with_suffix(".new")
    draft.write_text(HEADER + yaml.safe_dump(document, sort_keys=False))
    try:
        load_config(draft)
        draft.replace(path)
    except InputError as error:
        draft.unlink()
        raise InputError(f"the options make no valid config: {error}") from None


def check_config(path: Path, keys: dict[str, Any]) -> None:
    config = load_config(path)
    for key, value in keys.items():
        found = functools.reduce(lambda parent, name: getattr(parent, name, None), key.split("."), config)
        if not (bool(found) if value is True else str(found) == str(value)):
            raise InputError(f"{path} is kept, and has another {key}: edit it, or leave that option out")


def configure(options: argparse.Namespace) -> None:
    keys = wanted_keys(options)
    given = {name: getattr(options, option) for option, name in COPIES.items()}
    copies = {name: Path(source).read_bytes() for name, source in given.items() if source}
    (check_config if options.config.exists() else write_config)(options.config, keys)
    for name, content in copies.items():
        (options.config.parent / name).write_bytes(content)


if __name__ == "__main__":
    os.umask(0o027)
    try:
        configure(parse_options(sys.argv[1:]))
    except (InputError, OSError) as error:
        print(f"install.sh: {error}", file=sys.stderr)
        sys.exit(2)
