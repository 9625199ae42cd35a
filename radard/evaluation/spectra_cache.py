"""Keeps a simulated visit's spectra on disk, so that a change to a later stage is judged in minutes."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Iterator

import numpy as np

from radard.common.atomic import write_atomically
from radard.dsp.pooling import Pooled, Pooler
from radard.dsp.spectra import Spectra
from radard.evaluation.alarm_scores import VisitTruth
from radard.sim.echoes.render import render
from radard.sim.scenes.scene import Scene

MAP_PERIOD_S = 0.2
# A byte a power and a byte an angle: both steps are far under the speckle.
_LOWEST_DB, _STEP_DB = -15.0, 0.4
_POWERS = (10 ** ((_LOWEST_DB + _STEP_DB * np.arange(256)) / 10)).astype(np.float32)
_PHASORS = np.exp(2j * np.pi * np.arange(256) / 256).astype(np.complex64)


def store_visit(path: Path, scene: Scene) -> None:
    """About 80 kB for each second."""
    pooler, frames = Pooler(scene.site.profile, MAP_PERIOD_S), render(scene.visit, scene.site, scene.water_s)
    packed = [_packed(pooled) for frame in frames for pooled in pooler.push(frame)]
    content = io.BytesIO()
    np.savez(content, VisitTruth.of(scene).model_dump_json(), *map(np.stack, zip(*packed)))
    write_atomically(path, content.getvalue())


def load_visit(path: Path) -> tuple[VisitTruth, Iterator[Pooled]]:
    with np.load(path) as stored:
        truth, *arrays = stored.values()
    pooled = (
        Pooled(
            (float(end_s),),
            Spectra(_POWERS.take(power), _PHASORS.take(cross), static, _POWERS.take(probes)),
            chirp,
            False,
        )
        for end_s, power, cross, static, probes, chirp in zip(*arrays)
    )
    return VisitTruth.model_validate_json(str(truth)), pooled


def _packed(pooled: Pooled) -> tuple[np.ndarray, ...]:
    spectra = pooled.spectra
    assert spectra.cross is not None
    cross = np.rint(np.angle(spectra.cross) * (128 / np.pi)).astype(np.int16).astype(np.uint8)
    mean_chirp = pooled.counts.mean(axis=1, dtype=np.float32, keepdims=True)
    power, probes = (_bytes(each) for each in (spectra.power, spectra.probes))
    return np.array(pooled.ends_s[0]), power, cross, spectra.static.copy(), probes, mean_chirp


def _bytes(power: np.ndarray) -> np.ndarray:
    return np.rint((10 * np.log10(power + 1e-9) - _LOWEST_DB) / _STEP_DB).clip(0, 255).astype(np.uint8)
