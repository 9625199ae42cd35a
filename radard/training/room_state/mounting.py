"""How the board hangs. One small network scores each turn by how upright people look under it."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from radard.dsp import grid, profiles
from radard.model import room_state as layout
from radard.training.room_state.network import clarity_of, patient_gru, running_mean

WIDTH, UNITS = 64, 48
TURNS = 4
REMEMBERED_S = 60.0  # of somebody moving
# Legs, and the floor's bounce, come later than the trunk and from below it.
BEHIND_M, BEHIND_WIDTH_M, BODY_WIDTH_M = (0.0, 0.2, 0.4, 0.65, 1.0), 0.12, 0.35
POINTS = len(BEHIND_M) + profiles.SLOW
SHARPNESS, FAINT_SHARE = 14.0, 0.02  # of the front's weight


def outline_of(rows: Tensor) -> Tensor:
    """The strongest mover, at each distance behind its front and in each band of speed, in the board's terms.

    From (rows, maps, ranges) it gives (5, maps, POINTS): right, up, range, tallness less width, and weight.
    """
    clear, right, up, coherence, snr = (
        rows[each][: profiles.SLOW]
        for each in (profiles.CLEAR, profiles.RIGHT, profiles.UP, profiles.COHERENCE, profiles.SNR)
    )
    ranges_m = torch.from_numpy(grid.RANGES_M.copy())
    power = (clear * SHARPNESS).exp() * clear * coherence * clarity_of(snr)
    strongest = (power.sum(0) + 1e-3) ** 2
    lead_m = (strongest * ranges_m).sum(1, keepdim=True) / strongest.sum(1, keepdim=True)
    apart_m = ranges_m - lead_m
    moments = torch.stack([right, up, apart_m.expand_as(up), up * up - right * right]) * power
    moments = torch.cat([moments, power[None]])
    behind = _bell((apart_m[..., None] - torch.tensor(BEHIND_M)) / BEHIND_WIDTH_M)
    by_distance = (moments.sum(1).transpose(0, 1) @ behind).transpose(0, 1)
    by_speed = (moments * _bell(apart_m / BODY_WIDTH_M)).sum(3).transpose(1, 2)
    sums, weight = torch.cat([by_distance, by_speed], dim=2).split([4, 1])
    right, up, apart_m, tallness = sums / (weight + 0.01)
    return torch.stack([right, up, lead_m + apart_m, tallness - up * up + right * right, weight[0]])


def _bell(deviations: Tensor) -> Tensor:
    return (deviations * deviations * -0.5).clamp(min=-30).exp()


class MountingNet(nn.Module):
    """It never learns which turn it was told, so no turn is likelier to it than another."""

    STATE_SIZE = TURNS * (UNITS + 1)

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(6 * POINTS + 7, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.gru, self.out = patient_gru(WIDTH, UNITS, 5), nn.Linear(UNITS, 3)

    @torch.autocast("cpu", enabled=False)
    def forward(self, rows: Tensor, setting: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """As RoomStateNet's. Only the turn and the errors of the mounting are given; the rest is 0."""
        steps, runs = setting.shape[:2]
        seen = _under_each_turn(outline_of(rows.flatten(1, 2).float()), setting.flatten(0, 1))
        now = self.second(self.first(seen).relu()).relu().reshape(steps, runs * TURNS, WIDTH)
        memory, earlier = state.split([TURNS * UNITS, TURNS], dim=1)
        before, memory = self.gru(now, memory.reshape(1, -1, UNITS))
        outputs = self.out(before).reshape(steps, runs, TURNS, 3)
        scores = outputs[..., 0] - outputs[..., 0].mean(dim=2, keepdim=True)
        # A turn matters less, and shows less, the further down the board looks.
        scores = scores * setting[..., layout.TILT_COSINE, None].relu()
        # An output of 1 adds 1 to a turn's log odds each second.
        evidence = running_mean(scores.flatten(1) * REMEMBERED_S, earlier, REMEMBERED_S).reshape_as(scores)
        further = _further_turns(setting)
        turn, errors = (further @ evidence[..., None])[..., 0], (further[:, :, :1] @ outputs)[:, :, 0, 1:]
        nothing = torch.zeros(steps, runs, layout.TURN.start)
        outputs = torch.cat([nothing, turn, nothing[..., :3], errors], dim=2)
        return outputs, torch.cat([memory.reshape(runs, -1), evidence[-1]], dim=1)


def _under_each_turn(outline: Tensor, setting: Tensor) -> Tensor:
    """(maps, TURNS, features), with the board's up, right, down and left taken as upward."""
    right, up, range_m, tallness, weight = outline[:, :, None]
    height_m, cos, less_sin = (
        setting[:, index, None, None] for index in (layout.HEIGHT, layout.TILT_COSINE, layout.TILT_SINE)
    )
    ahead = (1 - right * right - up * up).relu().sqrt()
    right, up = torch.cat([right, -up, -right, up], dim=1), torch.cat([up, right, -up, -right], dim=1)
    tallness, same = torch.cat([tallness, -tallness] * 2, dim=1), torch.zeros(TURNS, 1)
    heights_m = height_m + range_m * (cos * up + less_sin * ahead)
    trust = weight / (weight + 0.3 + FAINT_SHARE * weight[..., :1])
    of_each = [
        (right - right[..., :1]) * 4,
        (up - up[..., :1]) * 4,
        (range_m - range_m[..., :1]) * 2 + same,
        (heights_m - 1).clamp(-2, 2) * 1.5,
        tallness * 15,
        (weight + 1).log() * 0.25 + same,
    ]
    depth_m = range_m * (cos * ahead - less_sin * up)
    of_the_front = [
        right * 2,
        up * 2,
        range_m - 2,
        depth_m - 1.5,
        height_m - 1.8,
        cos - 0.7,
        less_sin * 2 + 1,
    ]
    return torch.cat(
        [each * trust for each in of_each] + [each[..., :1] + same for each in of_the_front], dim=2
    )


def _further_turns(setting: Tensor) -> Tensor:
    """Ones in (steps, runs, quarter turns further than was told, the board's side that is then upward)."""
    rotation = setting[..., layout.ROTATION].reshape(*setting.shape[:2], 3, 3)
    cos, less_sin = (setting[..., index, None] for index in (layout.TILT_COSINE, layout.TILT_SINE))
    right, up = rotation[..., 0, :], rotation[..., 2, :] * cos - rotation[..., 1, :] * less_sin
    sides = torch.tensor([[0.0, 1, 0, -1], [0, 0, 0, 0], [1, 0, -1, 0]])
    return (torch.stack([up, right, -up, -right], dim=2) @ sides).relu()
