"""radard replay: what the daemon would publish for a recording."""

from __future__ import annotations

import json
from contextlib import closing
from pathlib import Path
from typing import Any, Iterable

import click

from radard.common.errors import InputError


@click.command()
@click.argument("folder", type=Path)
@click.option("--config", "config_path", type=Path, help="For the site, mounting, calibration and alerts.")
@click.option(
    "--model", "model_path", type=Path, help="A bundle.  [default: the config's, or the shipped one]"
)
@click.option("--json", "as_json", is_flag=True, help="Print every message, one JSON object a line.")
def command(folder: Path, config_path: Path | None, model_path: Path | None, as_json: bool) -> None:
    """Run the recording in FOLDER through the pipeline, as fast as it goes. Needs no broker.

    A clip starts from its saved state, and without --config runs under the settings that it was kept under.
    """
    from radard.config import load_config
    from radard.model.bundle import load_bundle
    from radard.model.classifier import Classifier
    from radard.mqtt.topics import site_topic
    from radard.recordings.recording import open_recording
    from radard.service.clips.clip import is_clip
    from radard.service.clips.replay import ClipReplay
    from radard.service.replay import replay, too_short_note
    from radard.setup.store import fitting_calibration

    config = load_config(config_path)
    recording = open_recording(folder)
    calibration = None
    try:
        if config_path:  # without one, a replay must not depend on the machine that it runs on
            calibration = fitting_calibration(config, recording.board_id, is_simulated=recording.simulated)
    except (InputError, OSError) as error:
        click.echo(f"radard: {error}", err=True)
    narrator = Narrator()
    with closing(Classifier(load_bundle(model_path or config.model.path))) as classifier:
        if note := too_short_note(recording, classifier):
            click.echo(f"radard: {note}", err=True)
        messages: Iterable[tuple[str, Any]]
        if is_clip(recording.folder):
            rerun = ClipReplay(recording, config if config_path else None, calibration)
            config, messages = rerun.config, rerun.messages(classifier)
            what = (
                "a fall was reported for"
                if rerun.clip.type == "MISSED_FALL"
                else f"{rerun.clip.type} came at"
            )
            click.echo(f"radard: in the room, {what} {rerun.clip.alarm_s:.1f} s", err=True)
        else:
            messages = replay(recording, config, classifier, calibration)
        for topic, payload in messages:
            if as_json:
                click.echo(json.dumps({"topic": site_topic(config.site, topic), "payload": payload}))
            elif line := narrator.line(topic, payload):
                click.echo(f"{payload['t']:7.1f} s  {topic:9} {line}")
    if not as_json:
        click.echo(f"{recording.duration_s:.1f} s; windows: {narrator.windows}; alarms: {narrator.alarms}")


class Narrator:
    """Tells presence, alarms, and each change of label."""

    def __init__(self) -> None:
        self.windows = 0
        self.alarms = 0
        self._label = None

    def line(self, topic: str, payload: Any) -> str | None:
        if topic == "presence":
            return "somebody is there" if payload["present"] else "nobody is there"
        if topic == "alarm":
            self.alarms += 1
            told = {**payload["evidence"], "trace": None}  # too long for a line
            evidence = (f"{key}={value}" for key, value in told.items() if value is not None)
            return f"{click.style(payload['type'], bold=True)} ({payload['priority']})  {' '.join(evidence)}"
        if topic == "activity":
            self.windows += 1
            if payload["label"] != self._label:
                self._label = payload["label"]
                return f"{self._label:6} {payload['confidence']:4.0%}{_whereabouts(payload)}"
        return None


def _whereabouts(activity: dict[str, Any]) -> str:
    if activity["range_m"] is None:
        return ""
    height = "height unknown" if activity["height_m"] is None else f"{activity['height_m']:.1f} m high"
    return f"  {activity['range_m']:.1f} m away, {height}"
