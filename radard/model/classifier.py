"""Maps in, predictions out. Each map passes the backbone once, and its features wait in the ring."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from radard.labels import Prediction
from radard.model.bundle import Bundle
from radard.model.ring import FeatureRing


class Classifier:
    def __init__(self, bundle: Bundle, backend: str = "cpu", cache_dir: Path | None = None) -> None:
        manifest = bundle.manifest
        self.bundle = bundle
        self.backend_name = "cpu"
        self._ring = FeatureRing(manifest.window_maps, manifest.stride_maps, bundle.feature_count)
        self._backbone = bundle.verified_on_cpu(bundle.backbone)
        self._head = bundle.verified_on_cpu(bundle.head)

    def push(self, radar_map: np.ndarray, t_s: float, after_gap: bool = False) -> Prediction | None:
        """Takes a float32 map of MAP_SHAPE that ends at `t_s`. Gives a prediction when a window is due."""
        if after_gap:
            self._ring.clear()
        window = self._ring.push(self._backbone.run(radar_map[None])[0])
        if window is None:
            return None
        probabilities = self._head.run(window[None])[0]
        return Prediction(t_s, dict(zip(self.bundle.manifest.labels, probabilities.tolist())))

    def close(self) -> None:
        self._backbone.close()
        self._head.close()
