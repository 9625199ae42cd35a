"""The ring buffer that turns a stream of feature vectors into overlapping windows."""

from __future__ import annotations

import numpy as np


class FeatureRing:
    """Yields a window once it is full, and then after every `stride_maps` more."""

    def __init__(self, window_maps: int, stride_maps: int, feature_count: int) -> None:
        self._slots = np.zeros((window_maps, feature_count), np.float32)
        self._stride_maps = stride_maps
        self._pushed = 0

    def push(self, features: np.ndarray) -> np.ndarray | None:
        """Takes (features,). Gives a copy of (window_maps, features), oldest first, when one is due."""
        window_maps = len(self._slots)
        self._slots[self._pushed % window_maps] = features
        self._pushed += 1
        beyond_full = self._pushed - window_maps
        if beyond_full < 0 or beyond_full % self._stride_maps:
            return None
        oldest = self._pushed % window_maps
        return np.concatenate((self._slots[oldest:], self._slots[:oldest]))

    def clear(self) -> None:
        """Call at a gap, so that no window spans it."""
        self._pushed = 0
