"""Reading files that users hand in."""

from __future__ import annotations

from pathlib import Path

from radard.common.errors import InputError


def read_small_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except PermissionError:
        raise InputError(f"{path}: permission denied: run this as its owner, or with sudo") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > max_bytes:
        raise InputError(f"{path}: is over the limit of {max_bytes // 1024} KiB: is it the right file?")
    return content
