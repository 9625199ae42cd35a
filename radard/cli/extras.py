"""Turns a missing optional package into advice."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator

from radard.common.errors import InputError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed: run pip install '.[{extra}]' in radard's source folder"
        ) from error
