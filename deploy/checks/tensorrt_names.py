"""Checks every TensorRT name that the worker would use on a release, against that release.

tensorrt_names.py                  against the bindings that this Python imports
tensorrt_names.py CLONE BRANCH...  against the bindings' source, in a clone of NVIDIA/TensorRT
"""

from __future__ import annotations

import ast
import re
import subprocess
import sys
from pathlib import Path
from typing import Callable, Iterator

WORKER = Path(__file__).parents[2] / "radard/model/workers/tensorrt_worker.py"
# The type of each of the worker's expressions. "" is the module.
TYPES = {
    "trt": "",
    "tensorrt": "",
    "builder": "Builder",
    "config": "IBuilderConfig",
    "context": "IExecutionContext",
    "engine": "ICudaEngine",
    "flags": "NetworkDefinitionCreationFlag",
    "get_error": "ParserError",
    "parser": "OnnxParser",
    "runtime": "Runtime",
}

Has = Callable[[str, str], bool]


def type_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.Call):
        return "ParserError" if type_of(node.func) == "ParserError" else None
    if isinstance(node, ast.Attribute):
        return node.attr if type_of(node.value) == "" else TYPES.get(node.attr.lstrip("_"))
    return TYPES.get(node.id) if isinstance(node, ast.Name) else None


def names_used(node: ast.AST, has: Has) -> Iterator[tuple[str, str]]:
    """(type, attribute) pairs, following only the side of each hasattr test that this release takes."""
    children = list(ast.iter_child_nodes(node))
    if (
        isinstance(node, (ast.If, ast.IfExp))
        and getattr(getattr(node.test, "func", None), "id", "") == "hasattr"
    ):
        owner, name = node.test.args
        taken = node.body if has(type_of(owner), name.value) else node.orelse
        children = [owner, *(taken if isinstance(taken, list) else [taken])]
    elif isinstance(node, ast.Attribute) and type_of(node.value) is not None:
        yield type_of(node.value), node.attr
    for child in children:
        yield from names_used(child, has)


def installed_bindings() -> tuple[str, Has]:
    import tensorrt

    return tensorrt.__version__, lambda owner, name: hasattr(getattr(tensorrt, owner, tensorrt), name)


def bindings_in_source(clone: str, branch: str) -> tuple[str, Has]:
    source = subprocess.check_output(
        ["git", "-C", clone, "grep", "-h", "", branch, "--", "python/src/*.cpp"], text=True
    )
    members: dict[str, set[str]] = {"": {"__version__"}}
    for definition in re.split(r"py::(?:class|enum)_<", source)[1:]:
        name, *attributes = re.findall(r'"(\w+)"(?!_a)', definition) or [""]
        members[""].add(name)
        members.setdefault(name, set()).update(attributes)
    members["Logger"] |= members["Severity"]
    return branch, lambda owner, name: name in members.get(owner, ())


def main(arguments: list[str]) -> int:
    worker = ast.parse(WORKER.read_text())
    releases = [bindings_in_source(arguments[0], branch) for branch in arguments[1:]] or [
        installed_bindings()
    ]
    failed = False
    for release, has in releases:
        used = set(names_used(worker, has))
        if release.startswith("release/11"):
            used.remove(("BuilderFlag", "FP16"))  # `describe` offers no FP16 there, so none is asked for
        missing = sorted(".".join(name) for name in used if not has(*name))
        print(f"TensorRT {release}: {len(used)} names used, missing: {', '.join(missing) or 'none'}")
        failed |= bool(missing)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
