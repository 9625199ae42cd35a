"""The room's plan: the keys that the set-up page writes, and that a running service can take up."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Optional, Tuple

import yaml
from pydantic import ValidationError, field_validator

from radard.common.atomic import written_whole
from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.config.document import KeyPath
from radard.config.editing import with_value, without
from radard.config.explain import explain
from radard.config.load import MAX_CONFIG_BYTES, parse_config
from radard.config.root import Config
from radard.config.section import Section
from radard.config.sensor import MountingConfig
from radard.config.zones import RoomConfig, ZoneConfig, check_zones


class Plan(Section):
    mounting: MountingConfig
    room: Optional[RoomConfig]
    zones: Tuple[ZoneConfig, ...]

    _check_zones = field_validator("zones")(check_zones)

    @classmethod
    def of(cls, config: Config) -> Plan:
        return cls(mounting=config.mounting, room=config.room, zones=config.zones)

    @classmethod
    def checked(cls, keys: Any) -> Plan:
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            raise InputError(explain(error, cls, {})) from None

    def as_json(self) -> dict[str, Any]:
        """Also for comparing, since a model's own equality minds which keys were left to their defaults."""
        return self.model_dump(mode="json")

    def put_into(self, config: Config) -> Config:
        now, wanted = Plan.of(config).as_json(), self.as_json()
        return config.model_copy(
            update={key: getattr(self, key) for key in wanted if wanted[key] != now[key]}
        )


def save_plan(path: Path, plan: Plan, based_on: Plan) -> Config:
    """The file keeps its other keys, its comments, its owner and its mode, or is not touched at all."""
    content = read_small_file(path, MAX_CONFIG_BYTES)
    config = parse_config(content, path)
    if Plan.of(config).as_json() != based_on.as_json():
        raise InputError(f"the plan in {path} was changed meanwhile, so nothing was saved")
    encoding = yaml.reader.Reader(content).encoding
    try:
        edited = _edited(content.decode(encoding), based_on.as_json(), plan.as_json()).encode(encoding)
        saved = parse_config(edited, path)
    except (InputError, yaml.YAMLError):
        saved = None
    if not saved or saved.model_dump() != plan.put_into(config).model_dump():
        raise InputError(f"{path} is laid out in a way that can't be changed safely: edit it by hand")
    if len(edited) > MAX_CONFIG_BYTES:
        raise InputError(f"{path} would be over the limit of {MAX_CONFIG_BYTES // 1024} KiB: shorten it")
    _replace(path.resolve(), edited)
    return saved


def _edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    for section in ("mounting", "room"):
        text = _changed(text, (section,), old[section], new[section])
    if not new["zones"]:
        return without(text, ("zones",)) if old["zones"] else text
    zones, names = list(old["zones"]), [zone["name"] for zone in new["zones"]]
    gone = [index for index, zone in enumerate(zones) if zone["name"] not in names]
    if len(gone) == len(zones):
        return _changed(without(text, ("zones",)), ("zones",), None, new["zones"])
    for index in reversed(gone):
        text = without(text, ("zones", index))
        del zones[index]
    for index, zone in enumerate(new["zones"]):
        text = _changed(text, ("zones", index), zones[index] if index < len(zones) else None, zone)
    return text


def _changed(text: str, path: KeyPath, old: Any, new: Any) -> str:
    """Goes down to the numbers, so that the comments between them stay."""
    if old == new:
        return text
    if new is None:
        return without(text, path)
    if old is None or not isinstance(new, (dict, list)):
        return with_value(text, path, _given(new))
    for key in new if isinstance(new, dict) else range(len(new)):
        text = _changed(text, (*path, key), old[key], new[key])
    return text


def _given(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: each for key, each in value.items() if each is not None}
    return list(map(_given, value)) if isinstance(value, list) else value


def _replace(path: Path, content: bytes) -> None:
    """The service reads it through its group."""
    before = path.stat()
    with written_whole(path) as file:
        os.fchmod(file.fileno(), before.st_mode & 0o777)
        file.write(content)
    os.chown(path, before.st_uid, before.st_gid)
    if before.st_mtime > path.stat().st_mtime:  # dates in the file are checked against it
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
