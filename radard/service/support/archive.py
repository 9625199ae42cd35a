"""The archive of a bug report. It reads no state, history, clip or frame, so none can get into it."""

from __future__ import annotations

import io
import json
import platform
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Callable

import yaml

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.mqtt.provenance import VERSION
from radard.mqtt.topics import rfc3339
from radard.service.frame_tap.client import service_health
from radard.service.support.logs import recent_logs
from radard.service.support.redaction import Redaction

FORMAT_VERSION = 1
DOCTOR_PATIENCE_S = 180.0
_SYSTEM_FILES = ("/etc/os-release", "/etc/nv_tegra_release", "/proc/device-tree/model")


def build_archive(config_path: Path | None, log_days: int) -> tuple[bytes, dict[str, str]]:
    """A ZIP, and why each file that it lacks is missing. It is needed most when something is broken."""
    config, missing = None, {}
    try:
        config = load_config(config_path)
    except (InputError, OSError) as error:
        missing["config.yaml"] = str(error)
    redaction = Redaction(config)
    files: dict[str, Any] = {"config.yaml": redaction.config} if config else {}
    gatherers: dict[str, Callable[[], Any]] = {
        "health.json": lambda: _health(config),
        "doctor.json": lambda: _doctor(config_path),
        "logs.txt": lambda: recent_logs(log_days),
    }
    for name, gather in gatherers.items():
        try:
            files[name] = redaction.of(gather())
        except (InputError, OSError, ValueError, subprocess.SubprocessError) as error:
            missing[name] = str(error)
    missing = redaction.of(missing)
    files["versions.json"] = _versions()
    files["support.json"] = {"version": FORMAT_VERSION, "made": rfc3339(time.time()), "missing": missing}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, held in sorted(files.items()):
            archive.writestr(_entry(name), _as_text(name, held).encode(errors="replace"))
    return content.getvalue(), missing


def _entry(name: str) -> zipfile.ZipInfo:
    """ZIP knows no date before 1980, and a board with no clock battery may."""
    entry = zipfile.ZipInfo(name, max(time.localtime()[:6], (1980, 1, 1, 0, 0, 0)))
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _as_text(name: str, held: Any) -> str:
    if name.endswith(".yaml"):
        return yaml.safe_dump(held, sort_keys=False)
    return f"{json.dumps(held, indent=2)}\n" if name.endswith(".json") else held


def _health(config: Config | None) -> dict[str, Any]:
    health = service_health(config) if config else None
    if health is None:
        raise InputError("no daemon runs with this config")
    return health


def _doctor(config_path: Path | None) -> Any:
    """In a process of its own, since a driver that hangs or crashes may be the bug."""
    options = [f"--config={config_path}"] if config_path else []
    command = [sys.executable, "-m", "radard", "doctor", "--json", *options]
    done = subprocess.run(command, capture_output=True, timeout=DOCTOR_PATIENCE_S, check=False)
    if not done.stdout.strip():
        raise InputError(f"radard doctor ended with status {done.returncode}: run it to see why")
    return json.loads(done.stdout.splitlines()[-1])


def _versions() -> dict[str, Any]:
    system = {}
    for path in _SYSTEM_FILES:
        with suppress(OSError):
            system[path] = Path(path).read_text(errors="replace").strip("\0\n")
    packages = {each.metadata["Name"]: each.version for each in metadata.distributions()}
    return {
        "radard": VERSION,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "system": system,
        "packages": {name: packages[name] for name in sorted(filter(None, packages), key=str.lower)},
    }
