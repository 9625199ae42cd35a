"""Scores as tables, and the confusion matrix as a picture."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

_PART_NAMES = {
    "steady": "one activity throughout",
    "in_view": "body within reach, 20 dB over the noise",
    "captured": "captured motion",
    "generated": "generated motion",
}


def describe(scores: dict[str, dict[str, Any]]) -> str:
    return "\n\n".join(_describe_one(name, score) for name, score in scores.items())


def _origin(score: dict[str, Any]) -> str:
    return " (simulated)" if score["simulated"] else ""


def _describe_one(name: str, score: dict[str, Any]) -> str:
    lines = [f"Held-out {name}{_origin(score)}; {score['split']}", *_headline(score)]
    for part_name, part in score.get("parts", {}).items():
        lines.append(
            f"  {_PART_NAMES[part_name]}: {percent(part, 'balanced_accuracy')} balanced, "
            f"over {len(part['labels'])} labels and {part['windows']} windows"
        )
    if "mean_of_splits" in score:
        lines.append(f"Mean of the splits' balanced accuracies: {score['mean_of_splits']:.1%}")
    if "before" in score:
        lines.append(f"The old model's balanced accuracy: {percent(score['before'], 'balanced_accuracy')}")
    lines += ["", "Per cent of each true label's windows (rows), by the label given (columns):"]
    old_labels = score["before"]["labels"] if "before" in score else {}
    columns = "".join(f"{label[:5]:>6}" for label in _columns(score))
    width = 1 + max(map(len, _columns(score)))
    lines.append(
        f"{'':{width}}{columns}{'windows':>9}{'recall':>7}{'precision':>10}{'F1':>6}"
        + f"{'old':>7}" * bool(old_labels)
    )
    for label, row in zip(score["confusion"], _row_percentages(score)):
        cells = "".join(f"{share:6.1f}" if share else f"{'.':>6}" for share in row)
        figures = score["labels"][label]
        old = f"{100 * old_labels[label]['recall']:7.1f}" if label in old_labels else ""
        recall, precision, f1 = (100 * figures[name] for name in ("recall", "precision", "f1"))
        lines.append(
            f"{label:<{width}}{cells}{figures['windows']:9d}{recall:7.1f}{precision:10.1f}{f1:6.1f}{old}"
        )
    return "\n".join(lines)


def _headline(score: dict[str, Any]) -> list[str]:
    lines = [f"People: {score['people']}. Windows: {score['windows']}."]
    if score["balanced_accuracy_95"]:
        lines[0] += f" In brackets: 95% intervals over {score['intervals_over']}."
    if score["lyd_gtu_windows"]:
        lines.append(
            f"LYD/GTU confusion: {percent(score, 'lyd_gtu_confusion')} of {score['lyd_gtu_windows']}"
        )
    return [
        *lines,
        f"Accuracy: {score['accuracy']:.1%}",
        f"Balanced accuracy: {percent(score, 'balanced_accuracy')} over {len(score['labels'])} labels",
        f"Mean precision: {score['mean_precision']:.1%}. Mean F1: {score['mean_f1']:.1%}",
    ]


def percent(score: dict[str, Any], figure: str) -> str:
    interval = score[f"{figure}_95"]
    return f"{score[figure]:.1%}" + (f" [{interval[0]:.1%}, {interval[1]:.1%}]" if interval else "")


def _columns(score: dict[str, Any]) -> list[str]:
    return list(next(iter(score["confusion"].values())))


def _row_percentages(score: dict[str, Any]) -> np.ndarray:
    counts = np.array([list(row.values()) for row in score["confusion"].values()])
    return 100 * counts / counts.sum(1, keepdims=True)


def draw_confusion(score: dict[str, Any], path: Path) -> None:
    shares = _row_percentages(score)
    figure = Figure(figsize=(8, 1.6 + 0.42 * len(shares)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.05:
            colour = "white" if share > 55 else "black"
            axes.text(column, row, f"{share:.1f}", ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(shares.shape[1]), _columns(score), fontsize=8)
    rows = [f"{label} ({figures['windows']})" for label, figures in score["labels"].items()]
    axes.set_yticks(range(len(rows)), rows, fontsize=8)
    axes.set(xlabel="Label given (% of the row)", ylabel="True label (windows)")
    axes.set_title(f"{score['balanced_accuracy']:.1%} balanced accuracy{_origin(score)}")
    figure.savefig(path, dpi=100, format="png")
