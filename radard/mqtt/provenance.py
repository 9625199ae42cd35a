"""What raised an alarm, so that a change in the middle of a pilot shows."""

from __future__ import annotations

from importlib import metadata
from typing import Any

from radard.config import Config
from radard.config.settings import by_dotted_key, settings_of
from radard.decisions.calibration import Calibration

VERSION = metadata.version("radard")


def raised_by(config: Config, model_id: str, calibration: Calibration | None) -> dict[str, Any]:
    radar = config.radar.model_dump(mode="json", exclude_defaults=True)
    settings = by_dotted_key({**settings_of(config), "radar": radar})
    if calibration:
        settings["calibration"] = calibration.date
    return {"version": VERSION, "model": model_id, "settings": settings}
