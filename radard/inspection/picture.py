"""A survey as one PNG: a range-Doppler map for each antenna, then what it made of them over time."""

from __future__ import annotations

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from radard.dsp import grid
from radard.inspection.reasons import Reasons
from radard.inspection.survey import Survey

_SCALE_DB = (0, 50)
_RANGE_AXIS, _SPEED_AXIS = "Range (m)", "Speed away (m/s)"
_RANGE_EDGES_M = np.append(grid.RANGES_M, grid.RANGES_M[-1] + grid.RANGE_STEP_M) - grid.RANGE_STEP_M / 2
_SPEED_EDGES_M_S = (
    np.append(grid.SPEEDS_M_S, grid.SPEEDS_M_S[-1] + grid.SPEED_STEP_M_S) - grid.SPEED_STEP_M_S / 2
)
_BESIDE: dict = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": "small", "frameon": False}
_NAMED_SHARE = 0.012  # of the width; a narrower segment has no room for its label


def draw_png(survey: Survey) -> bytes:
    figure = Figure(figsize=(12, 13), layout="constrained")
    recording = survey.recording
    figure.suptitle(recording.folder.name + (" (simulated)" if recording.simulated else ""), parse_math=False)
    above, below = figure.subfigures(2, 1, height_ratios=(1, 3), squeeze=False)[:, 0]
    _draw_antennas(
        above.subplots(1, len(recording.profile.rx_antennas), squeeze=False, sharey=True)[0], survey
    )

    ranges, speeds, heights, probabilities, evidence = below.subplots(
        5, 1, sharex=True, height_ratios=(3, 3, 3, 2, 2)
    )
    edges_s = survey.column_s * np.arange(survey.by_range.shape[1] + 1)
    _draw_power(ranges, edges_s, _RANGE_EDGES_M, survey.by_range)
    mesh = _draw_power(speeds, edges_s, _SPEED_EDGES_M_S, survey.by_speed)
    below.colorbar(mesh, ax=[ranges, speeds], label="dB over the noise floor", pad=0.01)
    times_s, ranges_m, heights_m = np.reshape(survey.track, (-1, 3)).T
    ranges.plot(times_s, ranges_m, ".", color="cyan", markersize=2, label="leading echo")
    ranges.legend(loc="upper right", markerscale=4)
    ranges.set(ylabel=_RANGE_AXIS, ylim=_range_limits_m(survey))
    speeds.set(ylabel=_SPEED_AXIS)
    heights.plot(times_s, heights_m, ".", markersize=3, label="leading echo")
    heights.plot(survey.reasons.times_s, survey.reasons.heights_m, label="trunk, by the network")
    heights.legend(**_BESIDE)
    heights.set(ylabel="Height (m)", xlim=(0, recording.duration_s), ylim=(-0.4, 2.4))
    heights.axhline(0, color="grey", linewidth=0.8)
    if not survey.has_heights:
        _write_across(heights, "Height needs all three antennas")
    _draw_labels(heights, survey)
    _draw_reasons(probabilities, evidence, survey.reasons)

    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return png.getvalue()


def _draw_antennas(row: list[Axes], survey: Survey) -> None:
    for index, (axes, antenna) in enumerate(zip(row, survey.recording.profile.rx_antennas)):
        if survey.busiest is None:
            _write_across(axes, "Shorter than one map")
        else:
            _draw_power(axes, _SPEED_EDGES_M_S, _RANGE_EDGES_M, survey.busiest.echoes.snr[index])
            axes.set_title(
                f"RX{antenna} at {survey.busiest.t_s:.1f} s, the busiest moment", fontsize="medium"
            )
        axes.set(xlabel=_SPEED_AXIS, ylim=_range_limits_m(survey))
    row[0].set(ylabel=_RANGE_AXIS)


def _draw_reasons(probabilities: Axes, evidence: Axes, reasons: Reasons) -> None:
    for axes, series in ((probabilities, reasons.probabilities), (evidence, reasons.evidence)):
        for title, values in series.items():
            axes.plot(reasons.times_s, values, label=title)
        if series:
            axes.legend(**_BESIDE)
    probabilities.set(ylabel="Probability", ylim=(-0.05, 1.05))
    evidence.set(ylabel="Evidence", xlabel="Time (s)", ylim=(-0.05, 1.35), yticks=(0, 0.5, 1))
    for t_s, alarm in reasons.alarms:
        evidence.axvline(t_s, color="black", linewidth=0.8)
        evidence.text(t_s, 1.1, f" {alarm}")


def _draw_power(axes: Axes, x_edges: np.ndarray, y_edges: np.ndarray, power: np.ndarray) -> QuadMesh:
    power_db = 10 * np.log10(np.maximum(power, 1))
    return axes.pcolormesh(x_edges, y_edges, power_db, cmap="magma", vmin=_SCALE_DB[0], vmax=_SCALE_DB[1])


def _draw_labels(axes: Axes, survey: Survey) -> None:
    named = [s for s in survey.segments if s.end_s - s.start_s >= _NAMED_SHARE * survey.recording.duration_s]
    for index, segment in enumerate(named):
        axes.axvspan(
            segment.start_s, segment.end_s, color="black", alpha=0.04 + 0.06 * (index % 2), linewidth=0
        )
        middle_s = (segment.start_s + segment.end_s) / 2
        axes.text(middle_s, 2.35, segment.label, rotation=90, ha="center", va="top", fontsize="x-small")


def _range_limits_m(survey: Survey) -> tuple[float, float]:
    return _RANGE_EDGES_M[0], min(survey.recording.profile.reach_m, _RANGE_EDGES_M[-1])


def _write_across(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", color="grey")
