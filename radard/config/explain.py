"""Pydantic's findings as advice: the key, its line, and what would be right."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Any, Iterator, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from radard.config.document import KeyPath, Lines, dotted

MAX_PROBLEMS_SHOWN = 5
_NEEDS_KEYS = "must hold `key: value` lines, with a space after each colon"
_NEEDS_LIST = "must be a list, such as [a, b]"
_PLAINER = {
    "model_type": _NEEDS_KEYS,
    "dict_type": _NEEDS_KEYS,
    "list_type": _NEEDS_LIST,
    "tuple_type": _NEEDS_LIST,
    "missing": "is needed",
    "int_parsing": "must be a whole number, without a unit or separators",
    "float_parsing": "must be a number, with a decimal point and without a unit",
    "bool_parsing": "must be true or false",
    "string_type": "must be text: put it in quotes",
    "path_type": "must name a file or folder",
}


def explain(error: ValidationError, schema: type[BaseModel], lines: Lines) -> str:
    problems = [_problem(details, schema, lines) for details in error.errors()[:MAX_PROBLEMS_SHOWN]]
    unshown = error.error_count() - len(problems)
    return "; ".join(problems) + (f"; and {unshown} more" if unshown else "")


def _problem(details: ErrorDetails, schema: type[BaseModel], lines: Lines) -> str:
    path = details["loc"]
    line = next((f"line {lines[path[:n]]}: " for n in range(len(path), 0, -1) if path[:n] in lines), "")
    if details["type"] == "extra_forbidden":
        advice = f"unknown key, {_suggestion(path, schema)}"
    elif details["input"] is None:
        advice = "has no value: give one, or remove the key"
    else:
        message = details["msg"].replace("Value error, ", "").replace("Input should", "must")
        advice = _PLAINER.get(details["type"], message)
    return f"{line}{dotted(path)}: {advice}" if path else advice


def _suggestion(path: KeyPath, schema: type[BaseModel]) -> str:
    section = tuple(key for key in path[:-1] if isinstance(key, str))
    typed = str(path[-1]).lower()
    known = list(key_paths(schema))
    siblings = [str(other[-1]) for other in known if other[:-1] == section]
    close = get_close_matches(typed, siblings, n=1, cutoff=0.7) or [
        name for name in siblings if name.startswith(f"{typed}_")
    ]
    misplaced = [dotted(other) for other in known if other[-1] == typed]
    if close or misplaced:
        return f"did you mean {' or '.join(close or misplaced)}?"
    return f"use one of {', '.join(siblings)}"


def key_paths(schema: Any, above: KeyPath = ()) -> Iterator[KeyPath]:
    """Every key of a section, and of the sections within it."""
    for inner in get_args(schema):
        yield from key_paths(inner, above)
    for name, field in getattr(schema, "model_fields", {}).items():
        path = (*above, field.alias or name)
        yield path
        yield from key_paths(field.annotation, path)
