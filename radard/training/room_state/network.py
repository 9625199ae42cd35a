"""The room-state network: convolutions along range, running means of them, two GRUs and a dense head."""

from __future__ import annotations

import math
from typing import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from radard.dsp import grid, profiles
from radard.model import room_state as layout

WIDTHS, UNITS, LATER_UNITS = (40, 56, 72), 160, 96
COMPARING_WIDTH, WEIGHING_WIDTH = 64, 192
ATTENTION_HEADS = 3
MEANS_S, MEAN_CHANNELS = (2.5, 40.0), 12  # a weak echo's place, and what stirs here anyway
CELLS = grid.RANGE_BINS // 2  # at which those are kept
MEANS_SIZE = CELLS * len(MEANS_S) * MEAN_CHANNELS
ANGLES_FADE_IN_DB = (4.0, 16.0)
LEADING = 5 * profiles.BANDS  # the place, range and level of the strongest echo in each band
# Of the setting. Most boards hang upright, so the turn would tell how far to trust the rest.
TOLD = [layout.TILT_COSINE, layout.TILT_SINE, *range(layout.ROTATION.stop, layout.SETTING_SIZE)]
LEADING_SHARPNESS = 16.0
FEATURES = 6 * profiles.BANDS + 2 + 5
# Neighbouring maps teach the convolutions nearly the same, so they learn from one in so many.
LEARNT_EVERY_MAPS = 4


def clarity_of(snr: Tensor) -> Tensor:
    """From 0 to 1: how far an echo's angles can be trusted."""
    faint, clear = (each / profiles.FULL_SCALE_DB for each in ANGLES_FADE_IN_DB)
    return ((snr - faint) * (1 / (clear - faint))).clamp(0, 1)


def in_the_room(rows: Tensor, setting: Tensor) -> tuple[Tensor, Tensor]:
    """From the board's terms to the room's: (FEATURES, maps, ranges), and (steps, runs, LEADING)."""
    steps, runs = setting.shape[:2]
    rows, setting = rows.flatten(1, 2), setting.flatten(0, 1).T[..., None].to(rows.dtype)
    ranges_m, rotation = torch.from_numpy(grid.RANGES_M.copy()).to(rows.dtype), setting[layout.ROTATION]
    right, up, has_angles = rows[profiles.RIGHT], rows[profiles.UP], setting[layout.HAS_ANGLES]
    ahead = (1 - right * right - up * up).relu().sqrt()
    clarity = clarity_of(rows[profiles.SNR]) * has_angles

    def along(axis: int, per_m: float, origin_m: Tensor | float) -> Tensor:
        first, second, third = (rotation[3 * axis + each] * (ranges_m * per_m) for each in range(3))
        return (right * first + ahead * second + up * third + origin_m * per_m) * clarity

    places = (
        along(0, 0.7, 0.0),
        along(1, 0.6, -1.5),
        along(2, 1.6, setting[layout.HEIGHT] - grid.MID_HEIGHT_M),
    )
    zero = rows[0] * 0
    context = [
        zero + (ranges_m - 2.4) * 0.6,
        zero + ranges_m.log(),
        zero + (setting[layout.HEIGHT] - 1.8),
        zero + 2 * rotation[layout.TILT_SINE] + 1,
        zero + (setting[layout.REACH] - ranges_m).clamp(-1, 1) + has_angles - 2,
    ]
    levels = rows[: profiles.CLEAR.stop] * 3.5
    likeness = rows[profiles.SMOOTHNESS :]
    features = [levels, *places, rows[profiles.COHERENCE] * clarity, likeness, torch.stack(context)]
    weights = (rows[profiles.CLEAR] * LEADING_SHARPNESS - 7).exp()
    total = weights.sum(dim=2)
    leading = [(weights * each).sum(dim=2) / total for each in (*places, context[0])]
    return torch.cat(features), torch.cat([*leading, total.log() * 0.2]).T.float().reshape(steps, runs, -1)


class HalvingConvolution(nn.Linear):
    """Four cells wide at a stride of two, as one matrix product: a CPU trains that far sooner."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(2 * inputs, 2 * outputs)

    def forward(self, cells: Tensor) -> Tensor:
        own, next_one = super().forward(cells.reshape(len(cells), cells.shape[1] // 2, -1)).chunk(2, dim=2)
        return (own + functional.pad(next_one[:, 1:], (0, 0, 0, 1))).relu_()


class RoomStateNet(nn.Module):
    """It guesses at the mounting too, which teaches it to allow for a wrong one."""

    STATE_SIZES = (UNITS, LATER_UNITS, MEANS_SIZE)
    STATE_SIZE = sum(STATE_SIZES)

    def __init__(self) -> None:
        super().__init__()
        narrow, middle, wide = WIDTHS
        self.embed = nn.Linear(FEATURES, narrow)
        self.first = HalvingConvolution(narrow, middle)
        self.second = HalvingConvolution(middle + len(MEANS_S) * MEAN_CHANNELS, wide)
        self.own, self.strongest = nn.Linear(wide, COMPARING_WIDTH), nn.Linear(wide, COMPARING_WIDTH)
        self.compared, self.attend = nn.Linear(COMPARING_WIDTH, wide), nn.Linear(wide, ATTENTION_HEADS)
        pooled = (1 + ATTENTION_HEADS) * wide
        self.norm, self.mix = nn.LayerNorm(pooled), nn.Linear(pooled + LEADING + len(TOLD), UNITS)
        self.weigh, self.weighed = nn.Linear(UNITS, WEIGHING_WIDTH), nn.Linear(WEIGHING_WIDTH, UNITS)
        self.gru, self.later_gru = patient_gru(UNITS, UNITS, 6), patient_gru(UNITS, LATER_UNITS, 6)
        self.hidden = nn.Linear(2 * UNITS + LEADING + LATER_UNITS, UNITS)
        self.out = nn.Linear(UNITS, layout.OUTPUT_SIZE)

    def forward(self, rows: Tensor, setting: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, steps, runs, ranges), (steps, runs, SETTING_SIZE) and (runs, STATE_SIZE)."""
        memory, later_memory, means = state.split(self.STATE_SIZES, dim=1)
        pooled, leading, means = self._seen(rows, setting, means)
        now = self.mix(torch.cat([self.norm(pooled.float()), leading, setting[..., TOLD]], dim=2)).relu()
        now = (now + self.weighed(self.weigh(now).relu())).float()
        with torch.autocast("cpu", enabled=False):  # a long memory moves in steps too small for bfloat16
            before, memory = self.gru(now, memory[None].contiguous())
            later, later_memory = self.later_gru(before, later_memory[None].contiguous())
        hidden = self.hidden(torch.cat([now, before, leading, later], dim=2)).relu()
        with torch.autocast("cpu", enabled=False):
            outputs = self.out(hidden.float())
        return outputs, torch.cat([memory[0], later_memory[0], means], dim=1)

    def _seen(self, rows: Tensor, setting: Tensor, means: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What each map shows over all ranges, its leading echoes, and the last running means."""
        is_learning = self.training and torch.is_grad_enabled()
        if not is_learning:
            cells, leading = self._cells(rows, setting)
            smoothed, means = _running_means(cells, means)
            return self._pooled(cells, smoothed), leading, means
        phases = [slice(phase, None, LEARNT_EVERY_MAPS) for phase in range(LEARNT_EVERY_MAPS)]
        seen, pooled = [], []
        for phase in phases:
            with torch.set_grad_enabled(phase.start == 0):
                seen.append(self._cells(rows[:, phase], setting[phase]))
        kept = _interleaved([cells[..., : len(MEANS_S) * MEAN_CHANNELS] for cells, _ in seen])
        smoothed, means = _running_means(kept, means)
        for phase, (cells, _) in zip(phases, seen):
            with torch.set_grad_enabled(phase.start == 0):
                pooled.append(self._pooled(cells, [each[phase] for each in smoothed]))
        return _interleaved(pooled), _interleaved([leading for _, leading in seen]), means

    def _cells(self, rows: Tensor, setting: Tensor) -> tuple[Tensor, Tensor]:
        """(steps, runs, CELLS, channels), and the leading echoes."""
        (steps, runs), (features, leading) = setting.shape[:2], in_the_room(rows, setting)
        ranges = self.embed(features.flatten(1).T).relu_().reshape(steps * runs, grid.RANGE_BINS, -1)
        return self.first(ranges).reshape(steps, runs, CELLS, -1), leading

    def _pooled(self, fine: Tensor, means: Sequence[Tensor]) -> Tensor:
        cells = self.second(torch.cat([fine, *means], dim=3).flatten(0, 1))
        # Only beside the strongest echo can a ghost or a pet be told from a faint person.
        cells = cells + self.compared((self.own(cells) + self.strongest(cells.amax(1, keepdim=True))).relu())
        attention = self.attend(cells).float().softmax(dim=1).transpose(1, 2)
        pooled = torch.cat([cells.amax(dim=1), (attention @ cells).flatten(1)], dim=1)
        return pooled.reshape(*fine.shape[:2], -1)


def patient_gru(inputs: int, units: int, most_log_maps: float) -> nn.GRU:
    """Some of its units begin with memories of minutes."""
    gru = nn.GRU(inputs, units)
    with torch.no_grad():
        gru.get_parameter("bias_hh_l0")[units : 2 * units] = torch.linspace(-1, most_log_maps, units)
    return gru


def _interleaved(phases: list[Tensor]) -> Tensor:
    return torch.stack(phases, dim=1).flatten(0, 1)


def _running_means(cells: Tensor, earlier: Tensor) -> tuple[list[Tensor], Tensor]:
    """Of some channels, over each of MEANS_S."""
    steps, runs = cells.shape[:2]
    means, lasts = [], []
    for index, (span_s, start) in enumerate(zip(MEANS_S, earlier.chunk(len(MEANS_S), dim=1))):
        values = cells[..., index * MEAN_CHANNELS : (index + 1) * MEAN_CHANNELS]
        mean = running_mean(values.reshape(steps, -1), start, span_s)
        means.append(mean.to(cells.dtype).reshape(steps, runs, CELLS, -1))
        lasts.append(mean[-1].reshape(runs, -1))
    return means, torch.cat(lasts, dim=1)


def running_mean(values: Tensor, start: Tensor, span_s: float) -> Tensor:
    """The exponential mean of (steps, values), for all steps at once."""
    keep, lags = (
        math.exp(-grid.STEP_S / span_s),
        torch.arange(len(values))[:, None] - torch.arange(len(values)),
    )
    weights = (1 - keep) * keep ** lags.clamp(min=0) * (lags > -1)
    return weights @ values + keep ** (lags[:, :1] + 1) * start.reshape(1, -1)
