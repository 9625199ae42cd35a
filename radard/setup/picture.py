"""The floor from above: as text for a terminal, and as a PNG."""

from __future__ import annotations

import io
from typing import Mapping

import numpy as np

from radard.decisions.calibration import Calibration
from radard.decisions.places import Area
from radard.setup.coverage import BLIND_DB, STEP_M, WEAK_DB, Coverage

_COLUMN_STEPS, _ROW_STEPS = 2, 4  # a character is twice as tall as it is wide
_SHADES = {"blind": "#d9534f", "weak": "#f6d58a", "seen": "#bfe3c0"}
TEXT_LEGEND = "^ sensor   . seen   ~ weak   # blind   o passed   X failed"


def as_text(coverage: Coverage, calibration: Calibration) -> str:
    """The sensor is at the bottom, and looks up the screen."""
    level_db = coverage.level_db[::_ROW_STEPS, ::_COLUMN_STEPS]
    cells = np.select([level_db < BLIND_DB, level_db < WEAK_DB, level_db >= WEAK_DB], ["#", "~", "."], " ")
    marks = [(check.at_m, "o" if check.passed else "X") for check in calibration.checks if check.at_m]
    for (x_m, y_m), mark in [((0.0, 0.0), "^"), *marks]:
        row = round((y_m - coverage.y_m.min()) / STEP_M / _ROW_STEPS)
        column = round((x_m - coverage.x_m.min()) / STEP_M / _COLUMN_STEPS)
        cells[np.clip(row, 0, len(cells) - 1), np.clip(column, 0, cells.shape[1] - 1)] = mark
    return "\n".join("  " + "".join(row).rstrip() for row in cells[::-1] if "".join(row).strip())


def as_png(coverage: Coverage, calibration: Calibration, zones: Mapping[str, Area]) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch, Rectangle

    figure = Figure(figsize=(7.5, 6), layout="compressed")
    axes = figure.subplots()
    levels_db = [-200, BLIND_DB, WEAK_DB, 200]
    axes.contourf(coverage.x_m, coverage.y_m, coverage.level_db, levels_db, colors=list(_SHADES.values()))
    axes.plot(*coverage.walked_m.T, ".", color="0.55", markersize=2, label="the walk")
    axes.plot(0, 0, "k^", markersize=12, label="sensor")
    for things, style, label in (
        (calibration.movers, "m+", "stirs"),
        (calibration.outside, "c+", "beyond the door"),
    ):
        if things:
            axes.plot([thing.x_m for thing in things], [thing.y_m for thing in things], style, label=label)
    # Numbered, since places lie too close together for their names.
    places = [(check, check.at_m) for check in calibration.checks if check.at_m]
    for number, (check, at_m) in enumerate(places, 1):
        colour, verdict = ("darkgreen", "pass") if check.passed else ("darkred", "FAIL")
        label = f"{check.name} ({verdict})"
        axes.plot(*at_m, marker=f"${number}$", markersize=10, linestyle="", color=colour, label=label)
    for name, area in zones.items():
        corner_m, sides_m = (area.x_m[0], area.y_m[0]), (np.ptp(area.x_m), np.ptp(area.y_m))
        axes.add_patch(Rectangle(corner_m, *sides_m, fill=False, edgecolor="tab:blue"))
        axes.annotate(name, corner_m, (3, 3), textcoords="offset points", color="tab:blue")
    axes.set(aspect="equal", xlabel="x: to the sensor's right (m)", ylabel="y: where it points (m)")
    axes.set_title(f"Somebody lying still: an estimated {coverage.blind_share:.0%} of the floor is blind")
    axes.use_sticky_edges = False
    axes.grid(alpha=0.3)
    shades = [Patch(color=colour, label=name) for name, colour in _SHADES.items()]
    figure.legend(handles=[*shades[::-1], *axes.get_legend_handles_labels()[0]], loc="outside right upper")
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return png.getvalue()
