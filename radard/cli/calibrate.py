"""radard calibrate: learns how the sensor hangs, and proves that a fall is seen in each place."""

from __future__ import annotations

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable

import click

from radard.cli.options import config_option, json_option
from radard.common.errors import InputError

if TYPE_CHECKING:
    from radard.config import Config
    from radard.recordings.recording import Recording
    from radard.sensor.placement import Placement
    from radard.setup.assess import Assessment
    from radard.setup.steps import SiteStep
    from radard.setup.survey import Survey

    Outcome = tuple[Assessment, dict[str, Any]]


@click.command()
@click.argument("recording", type=Path, required=False)
@click.option("--record", "record_to", type=Path, help="Also keep the routine's frames, in this new folder.")
@click.option("--picture", type=Path, help="The PNG to write.  [default: coverage.png in the state folder]")
@config_option
@json_option
def command(
    recording: Path | None,
    record_to: Path | None,
    picture: Path | None,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Find how the sensor hangs, from a guided five-minute routine or a RECORDING of one.

    Exits with 1 if a check fails.
    """
    from radard.config import installed_config, load_config
    from radard.recordings.recording import open_recording
    from radard.service.replay import choose_placement
    from radard.setup.assess import assess
    from radard.setup.outcome import keep
    from radard.setup.steps import steps_for
    from radard.setup.store import REHEARSAL_BOARD, prepare_to_save

    if recording and record_to:
        raise click.UsageError("--record goes with a live routine, not with a RECORDING")
    if picture and (picture.suffix.lower() != ".png" or not picture.absolute().parent.is_dir()):
        raise click.BadParameter("must be a .png file in a folder that exists", param_hint="--picture")
    config = load_config(config_path or installed_config())
    prepare_to_save(config.state_dir)
    steps = steps_for(config)

    def conclude(survey: Survey, board_id: str | None, typed: Placement) -> Outcome:
        assessment = assess(survey, config, board_id, typed)
        return assessment, keep(assessment, config, picture)

    if recording:
        opened = open_recording(recording)
        survey = _survey_recording(opened, steps)
        board_id = REHEARSAL_BOARD if opened.simulated else opened.board_id
        assessment, report = conclude(survey, board_id, choose_placement(config, opened))
    else:
        assessment, report = _calibrate_live(config, steps, record_to, conclude)
    click.echo(json.dumps(report) if as_json else _as_text(assessment, report))
    if not report["passed"]:
        sys.exit(1)


def _survey_recording(recording: Recording, steps: list[SiteStep]) -> Survey:
    from radard.setup.routine import follow_routine
    from radard.setup.survey import Survey

    survey = Survey(steps, recording.profile)
    for moment in follow_routine(steps, recording.frames()):
        survey.add(moment)
    return survey


def _calibrate_live(
    config: Config,
    steps: list[SiteStep],
    record_to: Path | None,
    conclude: Callable[[Survey, str | None, Placement], Outcome],
) -> Outcome:
    from radard.cli.prompts import Prompter, hangup_as_interrupt
    from radard.recordings.recording_writer import RecordingWriter, require_room_for
    from radard.service.frame_tap.client import tap_sensor
    from radard.setup.outcome import conclude_while_staged
    from radard.setup.routine import follow_routine
    from radard.setup.survey import Survey

    if config.source.type == "simulated":
        raise InputError(
            "a simulated source does not follow the routine: to rehearse, use `radard setup`, or run "
            "`radard simulate --script routine FOLDER` and then `radard calibrate FOLDER`"
        )
    duration_s, placement = sum(step.duration_s for step in steps), config.mounting.to_placement()
    with hangup_as_interrupt(), tap_sensor(config, staging=True) as sensor, ExitStack() as stack:
        survey, prompter, writer = Survey(steps, sensor.profile), Prompter(steps), None
        if record_to:
            require_room_for(record_to, sensor.profile, duration_s)
            writer = RecordingWriter(record_to, sensor.profile, placement=placement, board_id=sensor.board_id)
            stack.enter_context(writer)
        click.echo(f"This takes {duration_s / 60:.0f} minutes. Ctrl-C stops, and changes nothing.", err=True)
        if sensor.from_service:
            click.echo("Until it ends, no fall pages anybody, not even a real one.", err=True)
        click.echo("Do it alone, and only if you can get up from the floor unaided.", err=True)
        frames = sensor.frames()
        for moment in follow_routine(steps, frames, prompter):
            survey.add(moment)
            if writer:
                writer.write(moment.frame)
        prompter.clear()
        click.echo("Stay on your feet while it is worked out.", err=True)
        return conclude_while_staged(
            lambda: conclude(survey, sensor.board_id, placement), frames if sensor.from_service else ()
        )


def _as_text(assessment: Assessment, report: dict[str, Any]) -> str:
    from radard.setup.outcome import describe_mounting
    from radard.setup.picture import TEXT_LEGEND, as_text

    verdicts = {True: click.style("PASS", fg="green"), False: click.style("FAIL", fg="red")}
    lines = [f"{verdicts[check.passed]}  {check.name:14} {check.detail}" for check in assessment.checks]
    calibration, coverage = assessment.calibration, assessment.coverage
    if calibration is None or coverage is None:
        return "\n".join([*lines, "Nothing was stored: an earlier calibration stays as it is."])
    lines += ["", describe_mounting(calibration), "", as_text(coverage, calibration), "", TEXT_LEGEND]
    lines.append(f"An estimated {coverage.blind_share:.0%} of the floor is blind: see {report['picture']}.")
    lines.append(f"Stored in {report['stored']}. A running service takes it up within seconds.")
    if calibration.profile:
        lines.append(f"The profile changes to {calibration.profile} on `systemctl restart radard`.")
    return "\n".join(lines)
