"""Finds lost frames in a recording's timestamps.

The sensor's own clock is steady, but timestamps are taken by the host, always late and sometimes by seconds.
A host that was merely busy catches up, so only lateness that lasts means that frames were lost.
"""

from __future__ import annotations

import itertools
from pathlib import Path

import numpy as np

from radard.common.errors import InputError

LOOK_BACK_S = 1.0  # short, so that drift between the two clocks does not add up
CATCH_UP_S = 5.0  # more than the SDK can queue
UNSURE_AT_END_S = 0.5  # the last frames have no time left to catch up
LONGEST_GAP_S = 24 * 3600.0
_WAY_OUT = "delete the file to read the frames as evenly spaced"


def read_timestamps(path: Path, frames: int, period_s: float) -> np.ndarray:
    """Unix times for up to `frames` frames."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(itertools.islice(filter(str.strip, iter(lambda: file.readline(256), "")), frames))
    if lines and not lines[-1].endswith("\n"):
        lines.pop()  # it may be half written
    try:
        times_s = np.array(lines, dtype=float)
    except ValueError:
        raise InputError(f"{path}: must hold one Unix time a line, and no header: {_WAY_OUT}") from None
    steps_s = np.diff(times_s)
    if not np.all(np.abs(steps_s) < LONGEST_GAP_S):
        raise InputError(f"{path}: the time jumps by more than a day: {_WAY_OUT}")
    if len(steps_s) > 2 and steps_s.min() > 10 * period_s:
        raise InputError(
            f"{path}: frames are {np.median(steps_s):g} s apart, but config.json says {period_s:g} s: "
            f"{_WAY_OUT}"
        )
    return times_s


def lost_before_each(times_s: np.ndarray, period_s: float) -> np.ndarray:
    """(frames,) how many frames were lost just before each one."""
    lost = np.zeros(len(times_s), dtype=np.int64)
    if len(times_s) < 2:
        return lost
    late_s = times_s - times_s[0] - period_s * np.arange(len(times_s))
    steps_s = np.diff(late_s)
    jitters = np.median(np.abs(steps_s)) > 1e-5
    back, ahead = (max(5, round(span_s / period_s)) for span_s in (LOOK_BACK_S, CATCH_UP_S))
    last_gap = 0
    for index in (np.flatnonzero(steps_s > 0.4 * period_s) + 1).tolist():
        lasting_s = late_s[index : index + ahead].min() - late_s[max(last_gap, index - back) : index].min()
        unsure = jitters and len(times_s) - index < back
        if lasting_s > 0.7 * period_s + unsure * UNSURE_AT_END_S:
            lost[index] = round(lasting_s / period_s)
            last_gap = index
    return lost
