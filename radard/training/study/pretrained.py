"""The study's feature extractor: a frozen ImageNet network that sees the magnitude maps as a picture."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import numpy as np
import timm
import torch
import torchvision
from torch import Tensor, nn

from radard.common.atomic import written_whole
from radard.common.errors import InputError
from radard.common.progress import note, with_progress
from radard.dsp import grid
from radard.evaluation.sequences import TrainingSequence
from radard.training.cache import digest
from radard.training.device import DEVICE, fast_precision

WHITE_DB = 60.0
MAPS_AT_ONCE = 8
# The study's networks that timm lacks, and the classifier to take off each. SqueezeNet's
# features are its pooled last convolution, as in the study.
TORCHVISION = {"googlenet": "fc", "shufflenet_v2_x1_0": "fc", "squeezenet1_1": None}
_TORCHVISION_INPUT = {
    "input_size": (3, 224, 224),
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),
}


def check_name(name: str) -> None:
    if name not in TORCHVISION and not timm.is_model(name):
        raise InputError(
            f"unknown backbone {name!r}: give compact, compact-magnitudes, {', '.join(TORCHVISION)} "
            "or a timm model such as mobilenetv2_100"
        )


def load_network(name: str) -> tuple[nn.Module, dict[str, Any]]:
    """The network without its classifier, and what it expects of a picture. Downloads its weights once."""
    check_name(name)
    try:
        if name not in TORCHVISION:
            network = timm.create_model(name, pretrained=True, num_classes=0, exportable=True)
            return network, timm.data.resolve_model_data_config(network)
        network = torchvision.models.get_model(name, weights="DEFAULT", progress=False)
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot load the pretrained weights of {name}: {error}") from error
    classifier = TORCHVISION[name]
    if classifier:
        setattr(network, classifier, nn.Identity())
    return network, _TORCHVISION_INPUT


class PretrainedBackbone(nn.Module):
    """(n, *MAP_SHAPE) maps to (n, feature_count) features."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.network, picture = load_network(name)
        self.size = tuple(picture["input_size"][1:])
        self.mean = nn.Buffer(torch.tensor(picture["mean"])[:, None, None])
        self.deviation = nn.Buffer(torch.tensor(picture["std"])[:, None, None])
        self.eval().requires_grad_(False)
        self.feature_count = self(torch.zeros(1, *grid.MAP_SHAPE)).shape[1]

    def forward(self, maps: Tensor) -> Tensor:
        picture = ((maps[:, :3] / WHITE_DB).clamp(0, 1) - self.mean) / self.deviation
        return self.network(nn.functional.interpolate(picture, self.size, mode="bilinear"))

    def feature_sequences(
        self, sequences: Sequence[TrainingSequence], reverse: bool = False
    ) -> list[TrainingSequence]:
        """The same sequences over features, which are computed once and cached beside the maps."""
        paths = {
            sequence.path: sequence.path.with_name(
                f"{digest(sequence.path.name, self.name, WHITE_DB, reverse)}.features"
            )
            for sequence in sequences
        }
        missing = [maps_path for maps_path, path in paths.items() if not path.exists()]
        for number, maps_path in enumerate(missing, 1):
            note(f"Computing {'reflected ' * reverse}{self.name} features: {number}/{len(missing)}")
            self._write_features(maps_path, paths[maps_path], reverse)
        return [
            replace(sequence, path=paths[sequence.path], row_shape=(self.feature_count,))
            for sequence in sequences
        ]

    def _write_features(self, maps_path: Path, path: Path, reverse: bool) -> None:
        maps = np.memmap(maps_path, np.float16, "r").reshape(-1, *grid.MAP_SHAPE)
        self.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
        with written_whole(path) as file, fast_precision():
            for start in with_progress(range(0, len(maps), MAPS_AT_ONCE), "Features"):
                batch = np.array(maps[start : start + MAPS_AT_ONCE], np.float32)
                features = self(torch.from_numpy(reverse_speeds(batch) if reverse else batch).to(DEVICE))
                file.write(features.to("cpu", torch.float16).numpy().tobytes())


def reverse_speeds(maps: np.ndarray) -> np.ndarray:
    """Approaching becomes receding, and the zero-speed column stays where it is."""
    return maps[..., (2 * grid.STILL - np.arange(grid.SPEED_BINS)) % grid.SPEED_BINS]
