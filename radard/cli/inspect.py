"""radard inspect: a recording's settings and signal quality, and a picture of it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Iterator

import click

from radard.cli.options import json_option


@click.command()
@click.argument("path", metavar="RECORDING", type=Path)
@click.option("--png", type=Path, help="Where the picture goes.  [default: the recording's name, here]")
@click.option("--no-png", is_flag=True, help="Draw no picture.")
@click.option(
    "--config", "config_path", type=Path, help="Take the mounting, walls and zones from this config."
)
@json_option
def command(path: Path, png: Path | None, no_png: bool, config_path: Path | None, as_json: bool) -> None:
    """Show a recording's settings and signal, and draw it."""
    from radard.config import load_config
    from radard.inspection.survey import Survey
    from radard.recordings.recording import open_recording

    if png and (no_png or png.suffix.lower() != ".png"):
        raise click.UsageError("--png needs a name that ends in .png, and does not go with --no-png")
    recording = open_recording(path)
    survey = Survey(recording, load_config(config_path))
    if not no_png:
        from radard.inspection.picture import draw_png

        png = png or _unused_name(recording.folder.name)
        # It shows what somebody did in a bathroom, so it is as private as the recording.
        with open(png, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(draw_png(survey))
    report = {**survey.report(), "png": str(png) if png else None}
    click.echo(
        json.dumps(report) if as_json else "\n".join(f"{name:10} {text}" for name, text in _rows(report))
    )


def _unused_name(stem: str) -> Path:
    path, number = Path(f"{stem}.png"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.png")
    return path


def _rows(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    settings, signal = report["settings"], report["signal"]
    yield "Recording", report["folder"] + (" (simulated)" if report["simulated"] else "")
    if report["person"]:
        yield "Person", repr(report["person"])
    yield (
        "Frames",
        "{frames} at {frame_rate_hz:g} Hz, {duration_s:.1f} s, {lost_frames} lost".format(**report),
    )
    yield "Sweep", f"{settings['start_frequency_hz'] / 1e9:g} to {settings['end_frequency_hz'] / 1e9:g} GHz"
    yield (
        "Chirps",
        (
            f"{settings['chirps_per_frame']} a frame, {settings['chirp_period_s'] * 1e6:.0f} us apart, "
            f"of {settings['samples_per_chirp']} samples at {settings['sample_rate_hz'] / 1e6:g} MHz"
        ),
    )
    yield "Gain", "{if_gain_db} dB, at power {tx_power_level}".format(**settings)
    yield "Range", "to {reach_m:.2f} m, in steps of {range_bin_m:.3f}".format(**settings)
    yield "Speed", "to {max_speed_m_s:.2f} m/s, in steps of {speed_bin_m_s:.3f}".format(**settings)
    mounting = "for a sensor at {height_m:.2f} m, tilted {tilt_deg:.0f} degrees".format(**report["mounting"])
    yield "Height", mounting if report["has_heights"] else "missing: it needs all three antennas"
    for each in signal["antennas"]:
        yield (
            f"RX{each['antenna']}",
            (
                f"mean {each['mean_counts']:.0f}, noise {each['noise_counts']:.1f} counts "
                f"({signal['usual_noise_counts']:.1f} is usual), {each['clipped_share']:.2%} clipped"
            ),
        )
    if report["moving_share"] is not None:
        yield (
            "Movement",
            "{moving_share:.0%} of the time; strongest echo {strongest_echo_db:.0f} dB".format(**report),
        )
    yield (
        "Labels",
        ", ".join(f"{label} {seconds:g} s" for label, seconds in report["labelled_s"].items()) or "none",
    )
    for problem in report["problems"]:
        yield "Problem", problem
    if report["png"]:
        yield "Picture", report["png"]
