"""What `radard evaluate` does: score bundles on data that none of them has learnt from."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from radard.common.errors import InputError
from radard.common.progress import note
from radard.common.spreadsheet import as_csv
from radard.evaluation.alarms import alarms_on_recordings, alarms_on_suite
from radard.evaluation.scores import Outcomes, bundle_outcomes, score_in_parts
from radard.evaluation.sequences import TrainingSequence
from radard.model.bundle import Bundle
from radard.sensor.placement import Placement
from radard.training.corpus import Corpus
from radard.training.recorded import fingerprint
from radard.training.splits import unseen_by

WINDOW_COLUMNS = (
    "model",
    "recording",
    "person",
    "simulated",
    "start_s",
    "end_s",
    "truth",
    "predicted",
    "steady",
)


def evaluate_labels(
    corpus: Corpus, split: str, bundles: Sequence[Bundle], windows_csv: Path | None = None
) -> dict[str, Any]:
    """Scores by kind of data. `bundles` is the model, and perhaps an older one to compare it with."""
    scored: list[tuple[Bundle, Outcomes]] = []

    def on(sequences: Sequence[TrainingSequence], bundle: Bundle) -> dict[str, Any]:
        outcomes = bundle_outcomes(bundle, sequences)
        scored.append((bundle, outcomes))
        return score_in_parts(outcomes)

    def on_recordings(bundle: Bundle) -> dict[str, Any]:
        return on(_unseen_sequences(corpus, bundle, bundles), bundle)

    def on_scenes(bundle: Bundle) -> dict[str, Any]:
        return on(corpus.simulated(corpus.scenes, split, bundle.manifest.map_period_s), bundle)

    scores = {}
    if corpus.recordings:
        origin = {"simulated": corpus.recordings_are_simulated, "split": "all that was not trained on"}
        scores["recordings"] = {**origin, **_compared(on_recordings, bundles)}
    if corpus.scenes:
        origin = {"simulated": True, "split": f"{corpus.scenes} of the {split} split"}
        scores["scenes"] = {**origin, **_compared(on_scenes, bundles)}
    if windows_csv:
        windows_csv.write_bytes(as_csv(_window_rows(corpus, scored)))
    return scores


def evaluate_alarms(
    corpus: Corpus, split: str, bundles: Sequence[Bundle], suite_share: float | None
) -> dict[str, Any]:
    """An alarm depends on all that came before it, so only wholly unseen recordings count."""
    seen = {source for bundle in bundles for source in bundle.manifest.trained_on.get("recordings", {})}
    unseen = [recording for recording in corpus.recordings if fingerprint(recording) not in seen]
    reports = {}
    if unseen:
        reports["recordings"] = _compared(partial(alarms_on_recordings, unseen, Placement()), bundles)
    elif corpus.recordings:
        note("Alarms are scored on recordings that were not trained on at all: add one, or give --alarms.")
    if suite_share:
        on_suite = partial(alarms_on_suite, split=split, motion=corpus.motion, portion=suite_share)
        reports["suite"] = _compared(on_suite, bundles)
    return reports


def _compared(judge: Callable[[Bundle], dict[str, Any]], bundles: Sequence[Bundle]) -> dict[str, Any]:
    new, *old = map(judge, bundles)
    return {**new, "before": old[0]} if old else new


def _unseen_sequences(corpus: Corpus, scored: Bundle, bundles: Sequence[Bundle]) -> list[TrainingSequence]:
    map_period_s = scored.manifest.map_period_s
    sequences = unseen = corpus.recorded(map_period_s)
    for bundle in bundles:
        unseen = unseen_by(bundle.manifest.trained_on, unseen)
    left_out_s = (sum(map(len, sequences)) - sum(map(len, unseen))) * map_period_s
    if left_out_s and not unseen:
        raise InputError("the model has learnt from all of these recordings: evaluate it on others")
    if left_out_s and scored is bundles[0]:
        note(f"Leaving out the {left_out_s / 60:.1f} minutes that were used in training")
    return unseen


def _window_rows(corpus: Corpus, scored: Sequence[tuple[Bundle, Outcomes]]) -> Iterator[Sequence[Any]]:
    """A simulated scene has no recording, and a person of its own."""
    origins = {fingerprint(each): (str(each.folder), each.simulated) for each in corpus.recordings}
    yield WINDOW_COLUMNS
    for bundle, outcomes in scored:
        model, window_s = bundle.id, bundle.manifest.window_maps * bundle.manifest.map_period_s
        columns = (
            outcomes.sequence,
            outcomes.person,
            outcomes.end_s,
            outcomes.truth,
            outcomes.predicted,
            outcomes.steady,
        )
        for sequence, person, end_s, *labels, is_steady in zip(*(column.tolist() for column in columns)):
            folder, is_simulated = origins.get(sequence.partition("@")[0], ("", True))
            times_s = round(max(end_s - window_s, 0.0), 2), round(end_s, 2)
            yield (model, folder, person, int(is_simulated), *times_s, *labels, int(is_steady))
