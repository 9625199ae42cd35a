"""From a file's name to a checked Config."""

from __future__ import annotations

import os
from pathlib import Path

from pydantic import ValidationError

from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.config.document import DocumentError, parse_document
from radard.config.explain import explain
from radard.config.root import Config

INSTALLED_CONFIG = Path("/etc/radard/config.yaml")
MAX_CONFIG_BYTES = 128 * 1024


def installed_config() -> Path | None:
    """The service's config, on a machine that has one. Its folder may be closed to this user."""
    folder = INSTALLED_CONFIG.parent
    closed = folder.is_dir() and not os.access(folder, os.X_OK)
    return INSTALLED_CONFIG if closed or INSTALLED_CONFIG.exists() else None


def load_config(path: str | Path | None) -> Config:
    """The file's config, or the defaults for None."""
    if path is None:
        return Config()
    return parse_config(read_small_file(Path(path), MAX_CONFIG_BYTES), Path(path))


def parse_config(content: bytes, path: Path) -> Config:
    try:
        keys, lines = parse_document(content)
    except DocumentError as error:
        raise InputError(f"{path}: {error}") from None
    context = {"folder": path.absolute().parent, "written_unix_s": path.stat().st_mtime}
    try:
        return Config.model_validate(keys, context=context)
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, Config, lines)}") from None
