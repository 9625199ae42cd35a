"""Maps in, predictions out. Each map passes the backbone once, and its features wait in the ring."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from radard.model.backends import Backends
from radard.model.bundle import Bundle
from radard.model.memory import StaggeredMemory
from radard.model.ring import FeatureRing
from radard.recordings.labels import Prediction


class Classifier:
    """Ready as soon as it is made. A GPU takes over later, once it has reproduced the reference outputs."""

    def __init__(self, bundle: Bundle, backend: str = "cpu", cache_dir: Path | None = None) -> None:
        manifest = bundle.manifest
        self.bundle = bundle
        self.model_problem: str | None = None  # set where this bundle stands in for a damaged one
        self.may_idle = True  # in an empty room
        self._memory = None
        if bundle.memory and manifest.memory_windows:  # too small to gain from a GPU
            run, width = bundle.verified_on_cpu(bundle.memory).run, bundle.memory.reference_inputs.shape[-1]
            self._memory = StaggeredMemory(run, width, manifest.memory_windows)
        self.backends = Backends(bundle, backend, cache_dir)
        self._ring = FeatureRing(manifest.window_maps, manifest.stride_maps, bundle.feature_count)

    @property
    def backend_name(self) -> str:
        """Such as "cpu"; or "tensorrt-fp16+cpu", where backbone and head differ."""
        return "+".join(dict.fromkeys(runner.name for runner in self.backends.runners))

    @property
    def backend_problems(self) -> list[str]:
        """Why each GPU back end that was tried is not in use."""
        return list(self.backends.problems)

    def push(self, radar_map: np.ndarray, t_s: float, after_gap: bool = False) -> Prediction | None:
        """Takes a map of MAP_SHAPE that ends at `t_s`. Gives a prediction when a window is due."""
        if after_gap:
            self._ring.clear()
            if self._memory:
                self._memory.clear()
        features = self.backends.run(self.bundle.backbone, np.asarray(radar_map, np.float32)[None])
        window = self._ring.push(features[0])
        if window is None:
            return None
        probabilities = self.backends.run(self.bundle.head, window[None])[0]
        if not np.isfinite(probabilities).all():
            return None
        if self._memory:
            newest = window[-self.bundle.manifest.stride_maps :]
            probabilities = self._memory.correct(newest.sum(axis=0) / len(newest), probabilities)
        return Prediction(t_s, dict(zip(self.bundle.manifest.labels, probabilities.tolist())))

    def close(self) -> None:
        self.backends.close()
