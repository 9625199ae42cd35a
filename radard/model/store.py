"""The bundles that have been installed on this device, newest last, under the state folder."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import List

from pydantic import BaseModel, ValidationError

from radard.common.atomic import make_folder, write_atomically
from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.model.bundle import Bundle, load_bundle
from radard.model.manifest import MANIFEST

FORMAT_VERSION = 1
MAX_INDEX_BYTES = 1 << 20


class Versioned(BaseModel):
    version: int


class Index(Versioned):
    installed: List[str]  # folder names


class ModelStore:
    """A bundle is copied in whole before the index names it, so a power cut leaves the old one in use."""

    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "models"
        self._index = self._folder / "installed.json"

    def history(self) -> list[Path]:
        """The last is in use. With none, the shipped bundle is."""
        if not self._index.exists():
            return []
        content = read_small_file(self._index, MAX_INDEX_BYTES)
        try:
            if Versioned.model_validate_json(content).version > FORMAT_VERSION:
                raise InputError(f"{self._index} was written by a newer radard: upgrade radard")
            index = Index.model_validate_json(content)
        except ValidationError:
            raise InputError(f"{self._index} is damaged: delete it, and install the model again") from None
        return [self._folder / name for name in index.installed]

    def install(self, source: Path) -> Bundle:
        history = self.history()
        original = load_bundle(source).verified()
        manifest = original.manifest.model_dump_json().encode()
        folder = self._folder / hashlib.sha256(manifest).hexdigest()[:16]
        make_folder(folder)
        for name in (*original.manifest.checksums, MANIFEST):
            write_atomically(folder / name, (original.folder / name).read_bytes())
        installed = load_bundle(folder)
        if history[-1:] != [folder]:
            self._write_index([*history, folder])
        return installed

    def roll_back(self) -> Path:
        """Takes the last install out of use, and gives its folder, which is kept."""
        history = self.history()
        if not history:
            raise InputError("there is nothing to roll back: no model has been installed")
        self._write_index(history[:-1])
        return history[-1]

    def _write_index(self, history: list[Path]) -> None:
        index = Index(version=FORMAT_VERSION, installed=[folder.name for folder in history])
        write_atomically(self._index, index.model_dump_json().encode())
