"""The part of a config that decides alarms. It holds nothing secret."""

from __future__ import annotations

from typing import Any

from radard.config.root import Config


def settings_of(config: Config) -> dict[str, Any]:
    """Without `mounting`, a recording's own applies."""
    sections = {"alerts", "zones", "room", *{"mounting"} & config.model_fields_set}
    left_out = {"alerts": {"shadow_until"}}
    return config.model_dump(mode="json", include=sections, exclude=left_out, exclude_none=True)


def by_dotted_key(settings: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for name, section in settings.items():
        keyed = {zone.pop("name"): zone for zone in map(dict, section)} if name == "zones" else section
        flat.update({f"{name}.{key}": value for key, value in keyed.items()})
    return flat
