"""radard record: a labelled recording of a real person, guided by prompts."""

from __future__ import annotations

import errno
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Iterator

import click

from radard.cli.options import config_option, json_option
from radard.common.errors import InputError
from radard.recordings.labels import LABELS

if TYPE_CHECKING:
    from radard.config import Config
    from radard.recordings.recording_writer import RecordingWriter
    from radard.service.frame_tap.client import TappedSensor
    from radard.setup.routine import Moment, Step

MAX_ROUTINE_S = 55 * 60  # the service shares its frames for an hour
_FRAMES_BETWEEN_DISK_CHECKS = 20


@click.command()
@click.argument("out", type=Path)
@click.option(
    "--person", required=True, help="An id, not a name. Training keeps a person's recordings together."
)
@click.option("--only", metavar="LABELS", help="Record just these, such as LYD,SIT.")
@click.option(
    "--takes", type=click.IntRange(1, 100), default=1, show_default=True, help="Rounds of the routine."
)
@config_option
@json_option
def command(
    out: Path, person: str, only: str | None, takes: int, config_path: Path | None, as_json: bool
) -> None:
    """Guide a person through the activities, and record them."""
    from radard.cli.prompts import hangup_as_interrupt
    from radard.config import installed_config, load_config
    from radard.recordings.recording_writer import refuse_to_overwrite
    from radard.service.frame_tap.client import tap_sensor

    if not (0 < len(person.strip()) <= 64 and person.isprintable()):
        raise click.BadParameter("must be 1 to 64 printable characters, such as p01", param_hint="--person")
    steps = _steps(only, takes)
    config = load_config(config_path or installed_config())
    refuse_to_overwrite(out)
    with hangup_as_interrupt(), tap_sensor(config, staging=True) as sensor:
        _introduce(out, steps, config, sensor)
        writer, ended_by = _record(out, person.strip(), steps, config, sensor)
    report = {"folder": str(out), "frames": writer.frames, "duration_s": round(writer.duration_s, 2)}
    kept = f"{out} holds {writer.duration_s:.0f} s"
    with suppress(OSError):  # the terminal may be gone
        click.echo(json.dumps({**report, "complete": ended_by is None}) if as_json else kept)
    if isinstance(ended_by, KeyboardInterrupt):
        raise click.Abort
    if ended_by is not None and not isinstance(ended_by, EOFError):
        raise InputError(f"the recording ended early, because {ended_by}; {kept}")


def _steps(only: str | None, takes: int) -> list[Step]:
    from radard.setup.recording_routine import recording_steps

    labels = LABELS if only is None else only.upper().replace(",", " ").split()
    if not labels or set(labels) - set(LABELS):
        raise click.BadParameter(f"choose from {','.join(LABELS)}", param_hint="--only")
    steps = recording_steps(labels, takes)
    if sum(step.duration_s for step in steps) > MAX_ROUTINE_S:
        raise click.BadParameter(
            f"a recording lasts {MAX_ROUTINE_S // 60} minutes at most", param_hint="--takes"
        )
    return steps


def _introduce(out: Path, steps: list[Step], config: Config, sensor: TappedSensor) -> None:
    from radard.recordings.recording_writer import free_bytes, require_room_for

    duration_s = sum(step.duration_s for step in steps)
    needed = require_room_for(out, sensor.profile, duration_s)
    notes = [
        f"This takes {duration_s / 60:.1f} minutes and {needed / 1e6:.0f} MB of the "
        f"{free_bytes(out) / 1e6:.0f} MB free. Ctrl-C stops, and keeps what has been recorded."
    ]
    if sensor.from_service:
        notes.append(
            "The service shares its frames. Until this ends, no fall pages anybody, not even a real one."
        )
    if not config.source.is_live:
        notes.append(f"This is a rehearsal: a {config.source.type} source does not follow the prompts.")
    if any(step.label == "LYD" for step in steps):
        notes.append("Lie down only if you can get up unaided, on a mat, with somebody within call.")
    click.echo("\n".join(notes), err=True)


def _record(
    out: Path, person: str, steps: list[Step], config: Config, sensor: TappedSensor
) -> tuple[RecordingWriter, BaseException | None]:
    """The closed writer, and what cut the routine short. EOFError is a source that came to its end."""
    from radard.cli.prompts import Prompter
    from radard.recordings.recording import open_recording
    from radard.recordings.recording_writer import RecordingWriter
    from radard.setup.recording_routine import segments_of
    from radard.setup.routine import follow_routine
    from radard.setup.store import placement_in_force

    replayed = config.source.path
    with RecordingWriter(
        out,
        sensor.profile,
        person=person,
        simulated=open_recording(replayed).simulated if replayed else config.source.type == "simulated",
        placement=placement_in_force(config, sensor.board_id),
        board_id=sensor.board_id,
    ) as writer:
        prompter = Prompter(steps)
        try:
            writer.add_labels(segments_of(steps))  # first, so that neither a kill nor a full disk loses them
            _write_moments(writer, follow_routine(steps, sensor.frames(), prompter))
            if writer.duration_s < sum(step.duration_s for step in steps) - 1:
                click.echo("\nThe source ended before the routine did.", err=True)
                raise EOFError
        except (KeyboardInterrupt, EOFError, InputError, OSError) as error:
            return writer, error
        finally:
            with suppress(OSError):
                prompter.clear()
    return writer, None


def _write_moments(writer: RecordingWriter, moments: Iterator[Moment]) -> None:
    from radard.recordings.recording_writer import RESERVE_BYTES, free_bytes

    for moment in moments:
        writer.write(moment.frame)
        if writer.frames % _FRAMES_BETWEEN_DISK_CHECKS == 0 and free_bytes(writer.folder) < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, "the disk is nearly full")
