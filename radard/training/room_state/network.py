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
MOUNTING_WIDTH, MOUNTING_UNITS = 96, 64
ANGLES_FADE_IN_DB = (4.0, 16.0)
LEADING = 5 * profiles.BANDS  # the place, range and level of the strongest echo in each band
TILT_SINE = 7  # in the rotation
LEADING_SHARPNESS = 16.0
FEATURES = 6 * profiles.BANDS + 2 + 5


class Geometry(nn.Module):
    """From the board's terms to the room's. Nothing is learnt."""

    def __init__(self) -> None:
        super().__init__()
        self.ranges_m: Tensor
        self.register_buffer("ranges_m", torch.from_numpy(grid.RANGES_M.copy()), persistent=False)

    def forward(self, rows: Tensor, setting: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, steps, runs, ranges) and (steps, runs, SETTING_SIZE).

        It gives (FEATURES, maps, ranges) and (steps, runs, LEADING).
        """
        steps, runs = setting.shape[:2]
        rows, setting = rows.flatten(1, 2), setting.flatten(0, 1).T[..., None].to(rows.dtype)
        ranges_m, rotation = self.ranges_m.to(rows.dtype), setting[layout.ROTATION]
        right, up, has_angles = rows[profiles.RIGHT], rows[profiles.UP], setting[layout.HAS_ANGLES]
        ahead = (1 - right * right - up * up).relu().sqrt()
        faint, clear = (each / profiles.FULL_SCALE_DB for each in ANGLES_FADE_IN_DB)
        clarity = ((rows[profiles.SNR] - faint) * (1 / (clear - faint))).clamp(0, 1) * has_angles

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
            zero + 2 * rotation[TILT_SINE] + 1,
            zero + (setting[layout.REACH] - ranges_m).clamp(-1, 1) + has_angles - 2,
        ]
        levels = rows[: profiles.CLEAR.stop] * 3.5
        likeness = rows[profiles.SMOOTHNESS :]
        features = [levels, *places, rows[profiles.COHERENCE] * clarity, likeness, torch.stack(context)]
        weights = (rows[profiles.CLEAR] * LEADING_SHARPNESS - 7).exp()
        total = weights.sum(dim=2)
        leading = [(weights * each).sum(dim=2) / total for each in (*places, context[0])]
        return torch.cat(features), torch.cat([*leading, total.log() * 0.2]).T.float().reshape(
            steps, runs, -1
        )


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
        self.norm, self.mix = nn.LayerNorm(pooled), nn.Linear(pooled + LEADING + layout.SETTING_SIZE, UNITS)
        self.gru = nn.GRU(UNITS, UNITS)
        self.hidden, self.out = nn.Linear(2 * UNITS + LEADING, UNITS), nn.Linear(UNITS, layout.OUTPUT_SIZE)
        with torch.no_grad():  # so that some units begin with memories of minutes
            self.gru.get_parameter("bias_hh_l0")[UNITS : 2 * UNITS] = torch.linspace(-1, 6, UNITS)

    def forward(
        self, features: Tensor, leading: Tensor, setting: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        steps, runs = setting.shape[:2]
        cells = self.first(
            self.embed(features.flatten(1).T).relu().reshape(steps * runs, grid.RANGE_BINS, -1)
        )
        means, last_means = _running_means(cells.reshape(steps, runs, CELLS, -1), state[:, UNITS:])
        cells = self.second(torch.cat([cells, *means], dim=2))
        attention = self.attend(cells).float().softmax(dim=1).transpose(1, 2)
        pooled = torch.cat([cells.amax(dim=1), (attention @ cells).flatten(1)], dim=1).reshape(
            steps, runs, -1
        )
        now = self.mix(torch.cat([self.norm(pooled.float()), leading, setting], dim=2)).relu().float()
        with torch.autocast("cpu", enabled=False):  # a long memory moves in steps too small for bfloat16
            before, last = self.gru(now, state[None, :, :UNITS].contiguous())
            outputs = self.out(self.hidden(torch.cat([now, before, leading], dim=2)).relu())
        return outputs, torch.cat([last[0], last_means], dim=1)


def _running_means(cells: Tensor, earlier: Tensor) -> tuple[list[Tensor], Tensor]:
    """Exponential means of some channels, for all steps at once."""
    steps, runs = cells.shape[:2]
    lags = (torch.arange(steps)[:, None] - torch.arange(steps)).to(cells.device)
    means, lasts = [], []
    for index, (span_s, start) in enumerate(zip(MEANS_S, earlier.chunk(len(MEANS_S), dim=1))):
        keep = math.exp(-grid.STEP_S / span_s)
        values = cells[..., index * MEAN_CHANNELS : (index + 1) * MEAN_CHANNELS].reshape(steps, -1)
        weights = (1 - keep) * keep ** lags.clamp(min=0) * (lags > -1)
        mean = weights @ values + keep ** (lags[:, :1] + 1) * start.reshape(1, -1)
        means.append(mean.to(cells.dtype).reshape(steps * runs, CELLS, -1))
        lasts.append(mean[-1].reshape(runs, -1))
    return means, torch.cat(lasts, dim=1)


class Trail(nn.Module):
    """Where the echo lies just behind the strongest mover. Legs and the floor's bounce come later, from below."""

    BEHIND_M, WIDTH_M = (0.0, 0.2, 0.4, 0.65, 1.0), 0.12
    SIZE = 4 * len(BEHIND_M)

    def forward(self, features: Tensor) -> Tensor:
        """(FEATURES, maps, ranges) to (maps, SIZE)."""
        _, clear, *places, trust = features[: 6 * profiles.BANDS].split(profiles.BANDS)
        ranges_m = torch.from_numpy(grid.RANGES_M.copy())
        power = (clear[: profiles.SLOW] * 4).exp() * trust[: profiles.SLOW] * clear[: profiles.SLOW]
        sums = torch.stack(
            [(power * each[: profiles.SLOW]).sum(0) for each in places] + [power.sum(0)], 1
        ).float()
        strongest = (sums[:, 3] + 1e-3) ** 2
        lead_m = (strongest * ranges_m).sum(1, keepdim=True) / strongest.sum(1, keepdim=True)
        apart_m = (ranges_m - lead_m)[..., None] - torch.tensor(self.BEHIND_M)
        with torch.autocast("cpu", enabled=False):
            sums = sums @ (apart_m * apart_m * (-0.5 / self.WIDTH_M**2)).clamp(min=-30).exp()
        means, weights = sums[:, :3] / (sums[:, 3:] + 0.05), sums[:, 3:]
        offsets = (means[..., 1:] - means[..., :1]) * (3 * weights[..., 1:] / (weights[..., 1:] + 0.5))
        return torch.cat([means[..., 0], offsets.flatten(1), (weights[:, 0] + 1).log() * 0.2], dim=1)


class MountingNet(nn.Module):
    """How the board hangs, by the paths of the strongest echoes. Trained apart, it meets more wrong ones."""

    STATE_SIZE = MOUNTING_UNITS

    def __init__(self) -> None:
        super().__init__()
        self.trail = Trail()
        self.first = nn.Linear(
            Trail.SIZE + LEADING + 1 + layout.SETTING_SIZE - layout.ROTATION.stop, MOUNTING_WIDTH
        )
        self.second, self.gru = (
            nn.Linear(MOUNTING_WIDTH, MOUNTING_WIDTH),
            nn.GRU(MOUNTING_WIDTH, MOUNTING_UNITS),
        )
        self.out = nn.Linear(MOUNTING_UNITS, layout.OUTPUT_SIZE)
        with torch.no_grad():
            biases = self.gru.get_parameter("bias_hh_l0")
            biases[MOUNTING_UNITS : 2 * MOUNTING_UNITS] = torch.linspace(0, 5, MOUNTING_UNITS)

    def forward(
        self, features: Tensor, leading: Tensor, setting: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        # Most boards hang upright, so the turn that it was told would give the answer away.
        told = setting[..., TILT_SINE : TILT_SINE + 1], setting[..., layout.ROTATION.stop :]
        now = (
            self.second(
                self.first(
                    torch.cat([self.trail(features).reshape(*leading.shape[:2], -1), leading, *told], dim=2)
                ).relu()
            )
            .relu()
            .float()
        )
        with torch.autocast("cpu", enabled=False):
            before, last = self.gru(now, state[None].contiguous())
            return self.out(before), last[0]


class Step(nn.Module):
    """The daemon's graph: see radard/model/room_state.py."""

    STATE_SIZES = (RoomStateNet.STATE_SIZE, MountingNet.STATE_SIZE)

    def __init__(self, people: RoomStateNet, mounting: MountingNet) -> None:
        super().__init__()
        self.geometry, self.people, self.mounting = Geometry(), people, mounting

    def forward(self, row: Tensor) -> Tensor:
        rows, setting, *states = row.split(
            [layout.PROFILE_SIZE, layout.SETTING_SIZE, *self.STATE_SIZES], dim=1
        )
        seen = *self.geometry(rows.reshape(-1, 1, 1, grid.RANGE_BINS), setting[None]), setting[None]
        (people, state), (hung, hung_state) = self.people(*seen, states[0]), self.mounting(*seen, states[1])
        people, hung = people[0], hung[0]
        outputs = [
            people[:, : layout.POSTURE.start],
            people[:, layout.POSTURE].softmax(-1),
            hung[:, layout.TURN].softmax(-1),
            people[:, layout.PLACE],
            hung[:, layout.PLACE.stop :],
        ]
        return torch.cat([*outputs, state, hung_state], dim=1)
