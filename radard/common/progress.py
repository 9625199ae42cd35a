"""Progress, on stderr."""

from __future__ import annotations

from typing import Iterable, TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def note(text: str) -> None:
    Console(stderr=True).print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, description, total, console=console, transient=True) if console.is_terminal else items
