"""Joint positions from a BVH file.

pybvh is not used because it refuses position channels below the root, which the dog's files have.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from radard.common.errors import InputError


@dataclass(frozen=True)
class Capture:
    """In the file's own units and axes. The end site of the joint `head` is named `head/end`."""

    positions: dict[str, np.ndarray]  # each (frames, xyz)
    frame_period_s: float


@dataclass
class _Node:
    name: str
    parent: str | None
    offset: list[float] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Capture:
    try:
        words = iter(path.read_text(encoding="utf-8-sig").split())
        nodes = _read_hierarchy(words)
        _, frames, _, _, period_s, *values = words  # Frames: N Frame Time: T
        columns = np.array(values, dtype=float).reshape(int(frames), sum(len(n.channels) for n in nodes)).T
        return Capture(_forward_kinematics(nodes, columns), float(period_s))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, IndexError, StopIteration) as error:
        raise InputError(f"{path} is cut short or is not a BVH file ({error})") from error


def _read_hierarchy(words: Iterator[str]) -> list[_Node]:
    nodes: list[_Node] = []
    open_names: list[str] = []
    for word in iter(words.__next__, "MOTION"):
        if word in ("ROOT", "JOINT", "End"):
            name = f"{open_names[-1]}/end" if word == "End" else next(words)
            nodes.append(_Node(name, open_names[-1] if open_names else None))
            open_names.append(name)
        elif word == "OFFSET":
            nodes[-1].offset = [float(next(words)) for _ in range(3)]
        elif word == "CHANNELS":
            nodes[-1].channels = [next(words) for _ in range(int(next(words)))]
        elif word == "}":
            open_names.pop()
    return nodes


def _forward_kinematics(nodes: list[_Node], columns: np.ndarray) -> dict[str, np.ndarray]:
    positions: dict[str, np.ndarray] = {}
    rotations: dict[str, Rotation] = {}
    frames, unread = columns.shape[1], iter(columns)
    for node in nodes:
        position, rotation = np.tile(node.offset, (frames, 1)), Rotation.identity(frames)
        for channel, values in zip(node.channels, unread):
            axis = "XYZ".index(channel[0])
            if channel.endswith("position"):
                position[:, axis] = values
            else:
                rotation = rotation * Rotation.from_rotvec(np.outer(values, np.eye(3)[axis]), degrees=True)
        if node.parent is not None:
            position = positions[node.parent] + rotations[node.parent].apply(position)
            rotation = rotations[node.parent] * rotation
        positions[node.name], rotations[node.name] = position, rotation
    return positions
