"""How the chip hangs on the 40-pin header. The defaults are the DreamHAT+'s."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Wiring(NamedTuple):
    device: Path = Path("/dev/spidev0.0")
    clock_hz: int = 20_000_000
    reset_chip: Path | None = None  # with no line either: pin 32, found by the kind of computer
    reset_line: int | None = None
