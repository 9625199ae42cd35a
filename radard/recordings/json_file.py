"""The small JSON files of a recording."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from radard.common.errors import InputError
from radard.common.files import read_small_file

MAX_JSON_BYTES = 1024 * 1024
Model = TypeVar("Model", bound=BaseModel)


class NewerFile(InputError):
    """A later radard wrote it, so it is neither read nor overwritten."""


def read_json_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_small_file(path, MAX_JSON_BYTES), object_pairs_hook=_without_contradictions)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold one JSON object")
    return content


def _without_contradictions(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if merged.setdefault(key, value) is not value and merged[key] != value:
            raise ValueError(f"{key!r} is given twice")
    return merged


def checked(model: type[Model], content: Any, path: Path) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc']))} {problem['msg'].replace('Value error, ', '')}".strip()
            for problem in error.errors()[:3]
        ]
        raise InputError(f"{path}: {'; '.join(problems)}") from None


def read_versioned(model: type[Model], path: Path, newest_version: int) -> Model:
    content = read_json_object(path)
    version = content.get("version")
    if isinstance(version, int) and version > newest_version:
        raise NewerFile(
            f"{path}: has version {version}, and this radard reads {newest_version}: upgrade radard"
        )
    return checked(model, content, path)
