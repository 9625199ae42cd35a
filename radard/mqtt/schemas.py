"""Writes the JSON Schema of each payload: python -m radard.mqtt.schemas FOLDER"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from radard.mqtt.messages import COMMAND, PAYLOADS

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def json_schemas() -> dict[str, dict[str, Any]]:
    schemas = {topic: model.model_json_schema() for topic, model in PAYLOADS.items()}
    schemas["command"] = COMMAND.json_schema()
    return {topic: {"$schema": DIALECT, **schema} for topic, schema in schemas.items()}


if __name__ == "__main__":
    for topic, schema in json_schemas().items():
        Path(sys.argv[1], f"{topic}.json").write_text(json.dumps(schema, indent=2) + "\n")
