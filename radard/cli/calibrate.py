"""radard calibrate: learns how the sensor hangs, and proves that a fall is seen in each place."""

from __future__ import annotations

import json
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Iterator

import click

from radard.cli.options import config_option, json_option
from radard.common.errors import InputError

if TYPE_CHECKING:
    from radard.config import Config
    from radard.decisions.calibration import Calibration
    from radard.recordings.recording import Recording
    from radard.sensor.placement import Placement
    from radard.sensor.source import Frame
    from radard.setup.assess import Assessment
    from radard.setup.steps import SiteStep
    from radard.setup.survey import Survey

    Outcome = tuple[Assessment, dict[str, Any]]

TAKEN_UP_WITHIN_S = 3.0
PICTURE_FILE = "coverage.png"
_TURNS = ("upright", "a quarter turn", "upside down", "three quarter turns")


@click.command()
@click.argument("recording", type=Path, required=False)
@click.option("--record", "record_to", type=Path, help="Also keep the routine's frames, in this new folder.")
@click.option(
    "--picture", type=Path, help=f"The PNG to write.  [default: {PICTURE_FILE} in the state folder]"
)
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
    from radard.setup.steps import routine_steps
    from radard.setup.store import prepare_to_save

    if recording and record_to:
        raise click.UsageError("--record goes with a live routine, not with a RECORDING")
    if picture and (picture.suffix.lower() != ".png" or not picture.absolute().parent.is_dir()):
        raise click.BadParameter("must be a .png file in a folder that exists", param_hint="--picture")
    config = load_config(config_path or installed_config())
    prepare_to_save(config.state_dir)
    steps = routine_steps([zone.name for zone in config.zones if zone.x_m is None])

    def conclude(survey: Survey, board_id: str | None, typed: Placement) -> Outcome:
        assessment = assess(survey, config, board_id, typed)
        return assessment, _keep(assessment, config, picture or config.state_dir / PICTURE_FILE)

    if recording:
        opened = open_recording(recording)
        survey = _survey_recording(opened, steps)
        assessment, report = conclude(survey, opened.board_id, choose_placement(config, opened))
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
    from radard.setup.routine import follow_routine
    from radard.setup.survey import Survey

    if config.source.type == "simulated":
        raise InputError(
            "a simulated source does not follow the routine: to rehearse, run "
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
        outcome = stack.enter_context(ThreadPoolExecutor(1)).submit(
            conclude, survey, sensor.board_id, placement
        )
        if sensor.from_service:
            _keep_staging(frames, outcome)
        return outcome.result()


def _keep_staging(frames: Iterator[Frame], outcome: Future[Outcome]) -> None:
    """Until the service has the result, or a MOUNTING that is about to end would page somebody."""
    working_s = 0.0
    with suppress(InputError):  # the routine is over, so losing the sensor now costs nothing
        for frame in frames:
            if not outcome.done() or not working_s:
                working_s = frame.t_s
            elif frame.t_s - working_s > TAKEN_UP_WITHIN_S:
                return


def _keep(assessment: Assessment, config: Config, picture: Path) -> dict[str, Any]:
    """Stores what was found, and returns the report."""
    from radard.common.atomic import write_atomically
    from radard.decisions.site_plan import zone_areas
    from radard.setup.picture import as_png
    from radard.setup.store import save_calibration

    checks = assessment.checks
    report = {
        "passed": all(check.passed for check in checks),
        "checks": [each.model_dump() for each in checks],
    }
    calibration, coverage = assessment.calibration, assessment.coverage
    if calibration is None or coverage is None:
        return {**report, "stored": None}
    stored = save_calibration(config.state_dir, calibration)
    write_atomically(picture, as_png(coverage, calibration, zone_areas(config, calibration)))
    return {
        **report,
        **calibration.model_dump(include={"board_id", "profile", "noise_counts", "reach_m", "zones"}),
        "room": asdict(calibration.room),
        "placement": asdict(calibration.placement),
        "blind_share": round(coverage.blind_share, 3),
        "stored": str(stored),
        "picture": str(picture),
    }


def _as_text(assessment: Assessment, report: dict[str, Any]) -> str:
    from radard.setup.picture import TEXT_LEGEND, as_text

    verdicts = {True: click.style("PASS", fg="green"), False: click.style("FAIL", fg="red")}
    lines = [f"{verdicts[check.passed]}  {check.name:14} {check.detail}" for check in assessment.checks]
    calibration, coverage = assessment.calibration, assessment.coverage
    if calibration is None or coverage is None:
        return "\n".join([*lines, "Nothing was stored: an earlier calibration stays as it is."])
    lines += ["", _describe_mounting(calibration), "", as_text(coverage, calibration), "", TEXT_LEGEND]
    lines.append(f"An estimated {coverage.blind_share:.0%} of the floor is blind: see {report['picture']}.")
    lines.append(f"Stored in {report['stored']}. A running service takes it up within seconds.")
    if calibration.profile:
        lines.append(f"The profile changes to {calibration.profile} on `systemctl restart radard`.")
    return "\n".join(lines)


def _describe_mounting(calibration: Calibration) -> str:
    found = calibration.placement
    tilt = f"{abs(found.tilt_deg):.0f} degrees {'down' if found.tilt_deg >= 0 else 'up'}"
    return (
        f"The sensor hangs {_TURNS[found.quarter_turns]}{', mirrored' if found.mirrored else ''}, "
        f"{found.height_m:.2f} m high, tilted {tilt}.\n"
        f"Phase offsets: {found.right_phase_rad:+.2f} and {found.up_phase_rad:+.2f} rad. "
        f"Noise: {calibration.noise_counts:.1f} counts."
    )
