"""Changes one value in a YAML text and leaves every other character, since a dumper would respell them."""

from __future__ import annotations

import math
import re
from typing import Any

import yaml

from radard.config.document import KeyPath

_TAIL_OF_LINE = re.compile(r"[^\r\n]*")
_COMMENT = re.compile(r"#[^\r\n]*")


def with_value(text: str, path: KeyPath, value: Any) -> str:
    """Missing sections are made. An index past the end of a list appends to it."""
    entry = _find(text, path)
    if entry is not None:
        start, end = entry.node.start_mark.index, _end(entry.node)
        space = "" if text[start - 1] in " [" else " "
        return text[:start] + space + _in_one_line(value) + text[end:]
    *above, key = path
    parent = _find(text, tuple(above))
    added = [value] if isinstance(key, int) else {key: value}
    if parent is None or isinstance(parent.node, yaml.ScalarNode):
        if above:
            return with_value(text, tuple(above), added)
        return _with_lines(text, len(text), 0, added)
    node: Any = parent.node
    if not node.flow_style:
        return _with_lines(text, _end(node), _entries(text, node)[0].column, added)
    at = _end(_entries(text, node)[-1].node) if node.value else node.end_mark.index - 1
    return text[:at] + (", " if node.value else "") + _in_one_line(added)[1:-1] + text[at:]


def without(text: str, path: KeyPath) -> str:
    """Its comments stay."""
    entry, parent = _find(text, path), _find(text, path[:-1])
    if entry is None or parent is None:
        return text
    start, end = entry.start, _end(entry.node)
    if parent.node.flow_style:
        before, after = re.search(r",\s*\Z", text[:start]), re.match(r"\s*,\s*", text[end:])
        start, end = (start, end + after.end()) if after else (before.start() if before else start, end)
    gap = (_newline(text) + " " * entry.column).join(_comments(text, start, end))
    if gap:
        return text[:start] + gap + _newline(text) * bool(_line_from(text, end)) + text[end:]
    if text[start - entry.column : start].strip():
        return text[:start] + text[end:]
    if _line_from(text, end).strip():
        return text[:start] + text[end:].lstrip(" ")
    return text[: start - entry.column] + text[end:].partition("\n")[2]


class _Entry:
    """A value, and where its key or its dash begins."""

    def __init__(self, key: str | int, node: Any, mark: Any) -> None:
        self.key, self.node, self.start, self.column = key, node, mark.index, mark.column


def _find(text: str, path: KeyPath) -> _Entry | None:
    root = yaml.compose(text, yaml.BaseLoader)
    entry = _Entry("", root, root.start_mark) if root else None
    for key in path:
        entry = (
            next((each for each in _entries(text, entry.node) if each.key == key), None) if entry else None
        )
    return entry


def _entries(text: str, node: Any) -> list[_Entry]:
    if isinstance(node, yaml.MappingNode):
        return [_Entry(key.value, value, key.start_mark) for key, value in node.value]
    if isinstance(node, yaml.ScalarNode):
        return []
    marks = [item.start_mark for item in node.value]
    if not node.flow_style:
        dashes = [each.start_mark for each in _tokens(text) if each.id == "-"]
        marks = [[dash for dash in dashes if dash.index < mark.index][-1] for mark in marks]
    return [_Entry(index, item, mark) for index, (item, mark) in enumerate(zip(node.value, marks))]


def _end(node: Any) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    if node.id == "scalar" or node.flow_style:
        return node.end_mark.index
    return _end(node.value[-1][1] if node.id == "mapping" else node.value[-1])


def _comments(text: str, start: int, end: int) -> list[str]:
    tokens = [each for each in _tokens(text) if start <= each.start_mark.index <= end]
    gaps = (text[one.end_mark.index : other.start_mark.index] for one, other in zip(tokens, tokens[1:]))
    return [comment for gap in gaps for comment in _COMMENT.findall(gap)]


def _with_lines(text: str, after: int, column: int, added: Any) -> str:
    is_list = isinstance(added, list)
    ((key, value),) = enumerate(added) if is_list else added.items()
    lines = [f"{'-' if is_list else f'{key}:'} {_in_one_line(value)}"]
    if isinstance(value, list) and isinstance(value[0], dict):
        lines = [f"{key}:", *(f"  - {_in_one_line(item)}" for item in value)]
    block = _newline(text).join(" " * column + line for line in lines)
    if after == 0 or text[after - 1] == "\n":
        return text[:after] + block + _newline(text) + text[after:]
    after += len(_line_from(text, after))
    return text[:after] + _newline(text) + block + text[after:]


def _line_from(text: str, start: int) -> str:
    return _TAIL_OF_LINE.findall(text, start)[0]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _in_one_line(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]


def _tokens(text: str) -> list[Any]:
    return list(yaml.scan(text, yaml.BaseLoader))
