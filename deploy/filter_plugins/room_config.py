"""The playbook's filter `with_inventory`: puts the inventory's keys into a room's config, and keeps the rest.

It runs where Ansible does, which need not have radard.
"""

from __future__ import annotations

import json
import re
from typing import Any, Callable

import yaml

PLAN = ("mounting", "room", "zones")  # the set-up page saves these
HEADER = "# rooms.yml keeps your changes, except to the inventory's keys. It lists those in the next line.\n"
RECORD = "# inventory: "  # in the config itself, so that the two are never out of step
HEADER_OF_0_2 = "# Written by rooms.yml: change the inventory."
_ABSENT = object()
# As radard reads it: every scalar but null is text, so `012` and `no` keep their spelling.
_ONLY_NULL = {
    first: [each for each in resolvers if each[0].endswith(":null")]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = _ONLY_NULL


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers = _ONLY_NULL


def with_inventory(config_text: str, inventory_text: str) -> str:
    config, inventory = _read(config_text), _read(inventory_text)
    recorded = re.search(f"^{RECORD}(.*)", config_text, re.MULTILINE)
    earlier = json.loads(recorded[1]) if recorded else {}
    if config_text.startswith(HEADER_OF_0_2):
        earlier = {key: value for key, value in config.items() if key not in PLAN}
    merged = _merged(config, earlier, inventory)
    record = {key: value if key in PLAN else _keys_alone(value) for key, value in inventory.items()}
    if recorded and (merged, record) == (config, earlier):
        return config_text
    return f"{HEADER}{RECORD}{json.dumps(record)}\n{yaml.dump(merged, Dumper=_Dumper, sort_keys=False)}"


def _merged(config: dict, earlier: dict, inventory: dict, section: str = "") -> dict:
    """A key of the plan follows the inventory only when that changes, or each run would undo the page."""
    merged = dict(config)
    for key in {**earlier, **inventory}:
        own, old, new = (each.get(key, _ABSENT) for each in (config, earlier, inventory))
        top = section or key
        if top != "room" and isinstance(old if new is _ABSENT else new, dict):  # the walls go together
            sections = (each if isinstance(each, dict) else {} for each in (own, old, new))
            merged[key] = _merged(*sections, top)
            if not merged[key] and new != {}:
                del merged[key]
        elif top in PLAN and (new == old or (new is _ABSENT and own != old)):
            continue
        elif new is _ABSENT:
            merged.pop(key, None)
        else:
            merged[key] = new
    return merged


def _keys_alone(value: Any) -> Any:
    """A value may be a secret."""
    return {key: _keys_alone(each) for key, each in value.items()} if isinstance(value, dict) else None


def _read(text: str) -> dict:
    try:
        return dict(yaml.load(text, _Loader) or {})
    except (yaml.YAMLError, TypeError, ValueError):
        raise ValueError("the room's config.yaml is not valid YAML: mend it, or delete it") from None


class FilterModule:
    def filters(self) -> dict[str, Callable[[str, str], str]]:
        return {"with_inventory": with_inventory}
