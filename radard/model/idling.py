"""Rests the classifier while nobody wants its labels, as in an empty room."""

from __future__ import annotations

from collections import deque

from radard.dsp.front_end import Observation
from radard.model.classifier import Classifier
from radard.recordings.labels import Prediction

LONGEST_REST_S = 60.0  # so that a classifier that has failed is found before it is needed


class Idler:
    """Predictions keep their pace. A rest begins only after a true one, and a gap ends it."""

    def __init__(self, classifier: Classifier) -> None:
        manifest = classifier.bundle.manifest
        self._classifier, self._stride_maps = classifier, manifest.stride_maps
        self._longest_rest_maps = LONGEST_REST_S / manifest.map_period_s
        self._window: deque[Observation] = deque(maxlen=manifest.window_maps)
        self._repeated: Prediction | None = None  # None while awake
        self._rested_maps = 0

    def push(self, observation: Observation, after_gap: bool, is_wanted: bool) -> Prediction | None:
        """While it is not wanted, the last true prediction is repeated."""
        self._window.append(observation)
        if self._repeated is None or after_gap:
            return self._classify(observation, after_gap, is_wanted)
        self._rested_maps += 1
        if self._rested_maps % self._stride_maps:
            return None
        if not is_wanted and self._rested_maps < self._longest_rest_maps:
            return Prediction(observation.t_s, self._repeated.probabilities)
        # The whole window is caught up with, so that the first label comes no later for the rest.
        return [self._classify(each, index == 0, is_wanted) for index, each in enumerate(self._window)][-1]

    def _classify(self, observation: Observation, after_gap: bool, is_wanted: bool) -> Prediction | None:
        prediction = self._classifier.push(observation.radar_map, observation.t_s, after_gap)
        self._repeated = prediction if self._classifier.may_idle and not is_wanted else None
        self._rested_maps = 0
        return prediction
