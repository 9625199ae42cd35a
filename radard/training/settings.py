"""What can be chosen about a model and its training, and the defaults for each kind of backbone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Sequence

from radard.common.errors import InputError
from radard.recordings.labels import LABELS

COMPACT = "compact"
COMPACT_MAGNITUDES = "compact-magnitudes"
MEMORY_UNITS, MEMORY_S = 96, 64.0
REFLECTIONS = ("time", "doppler", "none")


@dataclass(frozen=True)
class Settings:
    backbone: str = COMPACT
    map_period_s: float = 0.2
    window_maps: int = 16
    stride_maps: int = 2
    hidden_units: int = 96
    heads: int = 4
    memory_units: int = 0
    dropout: float = 0.2
    attention_dropout: float = 0.0
    epochs: int = 20
    batch_size: int = 96  # windows
    learning_rate: float = 4e-3
    gradient_clip: float = 2.0
    reflection: str = "none"
    seed: int = 0
    own_labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.stride_maps > self.window_maps:
            raise InputError("--stride exceeds --window, so some maps would never be classified")
        if self.heads > self.hidden_units:
            raise InputError("--heads exceeds --hidden-units, which the heads share")
        if self.reflection != "none" and not self.is_pretrained:
            raise InputError("--reflection goes with a pretrained --backbone")

    @property
    def labels(self) -> tuple[str, ...]:
        return (*LABELS, *self.own_labels)

    @property
    def memory_windows(self) -> int:
        """An even number."""
        return 2 * max(round(MEMORY_S / (2 * self.stride_maps * self.map_period_s)), 1)

    @property
    def is_pretrained(self) -> bool:
        return self.backbone not in (COMPACT, COMPACT_MAGNITUDES)


# The study's table 7, for DenseNet201.
STUDY: dict[str, Any] = {
    "hidden_units": 1026,
    "heads": 4,
    "dropout": 0.45718,
    "attention_dropout": 0.0073692,
    "batch_size": 30,
    "learning_rate": 2.7599e-5,
    "gradient_clip": 4.4117,
    "reflection": "time",
}
FINE_TUNING: dict[str, Any] = {"epochs": 6, "batch_size": 96, "learning_rate": 1e-3}
REHEARSED_SCENES = 150  # so that fine-tuning forgets no fall that nobody staged
ARCHITECTURE = ("backbone", "map_period_s", "window_maps", "hidden_units", "heads")


def new_settings(chosen: dict[str, Any], has_scenes: bool = False) -> Settings:
    """The defaults that suit the chosen backbone, overridden by whatever else was chosen.

    A memory needs simulated scenes: from recordings alone it would learn the order of their prompts.
    """
    is_pretrained = Settings(chosen.get("backbone", COMPACT)).is_pretrained
    defaults = STUDY if is_pretrained else {"memory_units": MEMORY_UNITS * has_scenes}
    return Settings(**{**defaults, **chosen})


def fine_tuning_settings(base: Settings, chosen: dict[str, Any]) -> Settings:
    for name in ARCHITECTURE:
        if chosen.get(name, getattr(base, name)) != getattr(base, name):
            raise InputError(f"--from keeps the bundle's {name}, which is {getattr(base, name)}")
    return replace(base, **{**FINE_TUNING, **chosen})
