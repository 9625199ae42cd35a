"""What follows a routine, in a terminal or on the page: working it out, storing it, and saying so."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Callable, Iterable, TypeVar

from radard.common.atomic import write_atomically
from radard.common.errors import InputError
from radard.config import Config
from radard.decisions.calibration import Calibration
from radard.decisions.site_plan import zone_areas
from radard.sensor.source import Frame
from radard.setup.assess import Assessment
from radard.setup.picture import as_png
from radard.setup.store import save_calibration

TAKEN_UP_WITHIN_S = 3.0
PICTURE_FILE = "coverage.png"
_TURNS = ("upright", "a quarter turn", "upside down", "three quarter turns")
Outcome = TypeVar("Outcome")


def conclude_while_staged(conclude: Callable[[], Outcome], tapped: Iterable[Frame]) -> Outcome:
    """Reads on until the service has the result, or a MOUNTING that is about to end would page somebody."""
    with ThreadPoolExecutor(1) as worker:
        outcome, working_s = worker.submit(conclude), 0.0
        with suppress(InputError):  # the routine is over, so losing the sensor now costs nothing
            for frame in tapped:
                if not outcome.done() or not working_s:
                    working_s = frame.t_s
                elif frame.t_s - working_s > TAKEN_UP_WITHIN_S:
                    break
        return outcome.result()


def keep(assessment: Assessment, config: Config, picture: Path | None = None) -> dict[str, Any]:
    """Stores what was found, and returns the report."""
    picture = picture or config.state_dir / PICTURE_FILE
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


def describe_mounting(calibration: Calibration) -> str:
    found = calibration.placement
    tilt = f"{abs(found.tilt_deg):.0f} degrees {'down' if found.tilt_deg >= 0 else 'up'}"
    return (
        f"The sensor hangs {_TURNS[found.quarter_turns]}{', mirrored' if found.mirrored else ''}, "
        f"{found.height_m:.2f} m high, tilted {tilt}.\n"
        f"Phase offsets: {found.right_phase_rad:+.2f} and {found.up_phase_rad:+.2f} rad. "
        f"Noise: {calibration.noise_counts:.1f} counts."
    )
