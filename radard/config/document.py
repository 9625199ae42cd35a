"""YAML as plain dicts, lists and text, with the line of every key.

Scalars stay text until the schema says what they are, so that `site: 012` and `password: no` mean what
they say. No message quotes a value, which may be a secret.
"""

from __future__ import annotations

import re
from typing import Any, Dict, Tuple, Union

import yaml

MAX_DEPTH = 10
KeyPath = Tuple[Union[str, int], ...]
Lines = Dict[KeyPath, int]

_NULLS = ("", "~", "null", "Null", "NULL")
_QUOTE_IT = "put a value in quotes if it holds ': ' or starts with one of & * ! % @ [ {"


class DocumentError(Exception):
    def __init__(self, mark: Any, cause: str) -> None:
        super().__init__(f"line {mark.line + 1}: {cause}" if mark else cause)


def parse_document(content: bytes) -> tuple[Any, Lines]:
    try:
        _refuse_references_and_depth(content)
        root = yaml.compose(content, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error) from None
    except yaml.YAMLError:
        raise DocumentError(None, "is not plain text: save it as UTF-8") from None
    lines: Lines = {}
    return (_plain(root, (), lines) if root else None), lines


def _refuse_references_and_depth(content: bytes) -> None:
    depth = 0
    for event in yaml.parse(content, yaml.BaseLoader):
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            raise DocumentError(event.start_mark, f"anchors, aliases and tags are not allowed: {_QUOTE_IT}")
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise DocumentError(event.start_mark, f"nested more than {MAX_DEPTH} deep")


def _syntax_error(error: yaml.MarkedYAMLError) -> DocumentError:
    problem = error.problem or ""
    if "'\\t'" in problem:
        return DocumentError(error.problem_mark, "has a tab: YAML needs spaces")
    if "another document" in problem:
        return DocumentError(error.problem_mark, "a second document starts here: remove the ---")
    unfinished = "end of stream" in problem or "expected ':'" in problem
    return DocumentError(
        error.context_mark if unfinished else error.problem_mark,
        f"is not valid YAML: write `key: value`, line up the indentation, close quotes, and {_QUOTE_IT}",
    )


def _plain(node: yaml.Node, path: KeyPath, lines: Lines) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in _NULLS else node.value
    if isinstance(node, yaml.SequenceNode):
        lines.update({(*path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)})
        return [_plain(item, (*path, index), lines) for index, item in enumerate(node.value)]
    mapping = {}
    for key, value in node.value:
        # In {password: ab,cd} the tail of a secret parses as a key without a value.
        cut_off = (
            isinstance(node, yaml.MappingNode) and node.flow_style and value.value == "" and not value.style
        )
        if cut_off or not isinstance(key, yaml.ScalarNode) or not re.fullmatch(r"[^:=]{1,80}", key.value):
            raise DocumentError(key.start_mark, "write `key: value`, and quote a value that holds a comma")
        here = (*path, key.value)
        if here in lines:
            raise DocumentError(
                key.start_mark, f"{dotted(here)} is already set on line {lines[here]}: keep one"
            )
        lines[here] = key.start_mark.line + 1
        mapping[key.value] = _plain(value, here, lines)
    return mapping


def dotted(path: KeyPath) -> str:
    """Keys as users read them, with invisible characters spelled out."""
    return ".".join(ascii(str(key))[1:-1] for key in path)
