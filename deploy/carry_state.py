"""The installer's step in a rollback: keeps a state.db of a newer format, and writes one that works.

The release that is gone back to runs this, so it uses only what every release has.
"""

from __future__ import annotations

import dataclasses
import itertools
import json
import os
import sqlite3
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from radard.alerts.incidents import PRIORITY, Incident
from radard.config import Config, load_config
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.mqtt.topics import Message
from radard.pipeline import Pipeline
from radard.service.store import DATABASE_FILE, FORMAT_VERSION, StateStore

UNTRACKED_BODY = (
    -1
)  # what was known of the room stays behind, and somebody else's getting up must not end the fall


def read_entries(database: sqlite3.Connection) -> list[Message]:
    rows = database.execute("SELECT topic, body, crc32 FROM entries ORDER BY rowid")
    return [Message(t, json.loads(body)) for t, body, crc32 in rows if zlib.crc32(t.encode() + body) == crc32]


def known_fields(kind: Any, saved: dict[str, Any]) -> dict[str, Any]:
    return {field.name: saved[field.name] for field in dataclasses.fields(kind) if field.name in saved}


def in_this_format(newer: dict[str, Any]) -> dict[str, Any]:
    """What was learnt of the room starts afresh."""
    config = Config()
    pipeline = Pipeline(config, config.radar.to_profile(), Classifier(load_bundle()))
    fresh = pipeline.snapshot(0.0)
    alerts = {**fresh, **{key: newer[key] for key in pipeline.alerts.snapshot(0.0) if key in newer}}
    alerts["incidents"] = [
        {**known_fields(Incident, each), "body": UNTRACKED_BODY}
        for each in alerts["incidents"]
        if each["type"] in PRIORITY
    ]
    if "closures" in alerts:
        from radard.alerts.closures import Closure

        alerts["closures"] = [
            {**known_fields(Closure, each), "age_s": each["age_s"]} for each in alerts["closures"]
        ]
    pipeline.restore(alerts, 0.0)
    return pipeline.snapshot(0.0)


def carry(folder: Path) -> Path | None:
    """Gives the new name of the newer file, if there was one. A failure leaves state.db as it was."""
    path = folder / DATABASE_FILE
    if not path.exists():
        return None
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version <= FORMAT_VERSION:
            return None
        entries = read_entries(database)
    alerts = in_this_format(next((body for topic, body in entries if topic == "alerts"), {}))
    with tempfile.TemporaryDirectory(dir=folder) as draft, closing(StateStore(Path(draft))) as store:
        store.save(alerts, [each for each in entries if each.topic in ("alarm", "episode")])
        if store.is_failing:
            raise OSError(f"{folder} can't be written")
        names = (folder / f"{DATABASE_FILE}.format-{version}-{serial}" for serial in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        os.link(path, kept)
        Path(draft, DATABASE_FILE).replace(path)
    return kept


if __name__ == "__main__":
    if newer_file := carry(load_config(Path(sys.argv[1])).state_dir):
        print(f"install.sh: incidents and alarms are carried over. The newer state is kept as {newer_file}")
