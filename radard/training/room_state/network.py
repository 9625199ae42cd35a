"""The room-state network: convolutions along range, running means of them, a GRU and a dense head."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from radard.dsp import grid, profiles
from radard.model import room_state as layout

WIDTHS, UNITS = (40, 56, 72), 160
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
        return (own + functional.pad(next_one[:, 1:], (0, 0, 0, 1))).relu()


class RoomStateNet(nn.Module):
    """It guesses at the mounting too, which teaches it to allow for a wrong one."""

    STATE_SIZE = UNITS + MEANS_SIZE

    def __init__(self) -> None:
        super().__init__()
        narrow, middle, wide = WIDTHS
        self.embed = nn.Linear(FEATURES, narrow)
        self.first = HalvingConvolution(narrow, middle)
        self.second = HalvingConvolution(middle + len(MEANS_S) * MEAN_CHANNELS, wide)
        self.attend = nn.Linear(wide, ATTENTION_HEADS)
        pooled = (1 + ATTENTION_HEADS) * wide
        self.norm, self.mix = nn.LayerNorm(pooled), nn.Linear(pooled + LEADING + len(TOLD), UNITS)
        self.gru = nn.GRU(UNITS, UNITS)
        self.hidden, self.out = nn.Linear(2 * UNITS + LEADING, UNITS), nn.Linear(UNITS, layout.OUTPUT_SIZE)
        with torch.no_grad():  # so that some units begin with memories of minutes
            self.gru.get_parameter("bias_hh_l0")[UNITS : 2 * UNITS] = torch.linspace(-1, 6, UNITS)

    def forward(self, rows: Tensor, setting: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, steps, runs, ranges), (steps, runs, SETTING_SIZE) and (runs, STATE_SIZE)."""
        (steps, runs), (features, leading) = setting.shape[:2], in_the_room(rows, setting)
        cells = self.first(
            self.embed(features.flatten(1).T).relu().reshape(steps * runs, grid.RANGE_BINS, -1)
        )
        means, last_means = _running_means(cells.reshape(steps, runs, CELLS, -1), state[:, UNITS:])
        cells = self.second(torch.cat([cells, *means], dim=2))
        attention = self.attend(cells).float().softmax(dim=1).transpose(1, 2)
        pooled = torch.cat([cells.amax(dim=1), (attention @ cells).flatten(1)], dim=1).reshape(
            steps, runs, -1
        )
        now = (
            self.mix(torch.cat([self.norm(pooled.float()), leading, setting[..., TOLD]], dim=2))
            .relu()
            .float()
        )
        with torch.autocast("cpu", enabled=False):  # a long memory moves in steps too small for bfloat16
            before, last = self.gru(now, state[None, :, :UNITS].contiguous())
            outputs = self.out(self.hidden(torch.cat([now, before, leading], dim=2)).relu())
        return outputs, torch.cat([last[0], last_means], dim=1)


def _running_means(cells: Tensor, earlier: Tensor) -> tuple[list[Tensor], Tensor]:
    """Of some channels, over each of MEANS_S."""
    steps, runs = cells.shape[:2]
    means, lasts = [], []
    for index, (span_s, start) in enumerate(zip(MEANS_S, earlier.chunk(len(MEANS_S), dim=1))):
        values = cells[..., index * MEAN_CHANNELS : (index + 1) * MEAN_CHANNELS]
        mean = running_mean(values.reshape(steps, -1), start, span_s)
        means.append(mean.to(cells.dtype).reshape(steps * runs, CELLS, -1))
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
