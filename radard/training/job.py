"""What `radard train` does: gather sequences, split them, train, export and score."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Sequence

from radard.common.errors import InputError
from radard.common.progress import note
from radard.evaluation.report import draw_confusion
from radard.evaluation.scores import bundle_outcomes, has_windows, score_in_parts
from radard.evaluation.sequences import TrainingSequence
from radard.model.bundle import Bundle, keep_alarms_of
from radard.recordings.labels import LABELS
from radard.training.corpus import Corpus
from radard.training.export import backbone_onnx, export_bundle, import_weights
from radard.training.network import with_more_labels
from radard.training.recorded import labels_of
from radard.training.settings import Settings, fine_tuning_settings, new_settings
from radard.training.splits import Split, people_of, protocol_splits, spans_of, split_sequences
from radard.training.study.protocol import run_protocol
from radard.training.trainer import Trainer

SCENES_PER_VALIDATION_SCENE, MOST_VALIDATION_SCENES = 10, 240
REFERENCE_MAPS = 64
CONFUSION_PICTURE = "confusion.png"


@dataclass(frozen=True)
class Search:
    trials: int
    storage: str | None


def train_bundle(
    corpus: Corpus,
    chosen: dict[str, Any],
    out: Path,
    base: Bundle | None = None,
    search: Search | None = None,
) -> dict[str, Any]:
    """`chosen` holds the settings that the user gave. With `base`, training goes on from that bundle."""
    settings, weights = new_settings(chosen, has_scenes=corpus.scenes > 0), None
    if base:
        base_settings, weights = import_weights(base)
        settings = fine_tuning_settings(base_settings, chosen)
    settings = _with_own_labels(settings, corpus)
    weights = weights and with_more_labels(weights, len(settings.labels))
    if search and not settings.is_pretrained:
        raise InputError("--search covers the study's ranges, so it goes with a pretrained --backbone")
    trainer = Trainer(settings, corpus.cache)
    if trainer.frozen:
        backbone_onnx(trainer.frozen)  # refused now, not after hours of training
    recorded, simulated = _splits(corpus, settings, by_person=base is None)
    if search:
        from radard.training.study.search import best_settings  # Optuna takes a second to import

        both = Split(recorded.training + simulated.training, recorded.held_out or simulated.held_out, "")
        settings = best_settings(trainer, settings, chosen, both, search.trials, search.storage)

    groups = [split.training for split in (recorded, simulated) if split.training]
    if not base:
        _note_missing_labels([sequence for sequences in groups for sequence in sequences])
    trained = trainer.train(settings, groups, start_from=weights)
    # A new label has no first weights to go back to.
    if base and weights and recorded.training and settings.labels == base.manifest.labels:
        trained.meet_halfway(weights)
    # A bundle is passed around, so it carries no map of a real person.
    varied = max(
        simulated.training or corpus.simulated(1, "train", settings.map_period_s),
        key=lambda sequence: len(set(sequence.labels[:REFERENCE_MAPS])) * min(len(sequence), REFERENCE_MAPS),
    )
    trained_on = _provenance(corpus, settings, recorded.training, simulated.training, base)
    bundle = export_bundle(trained, out, trained_on, varied.read(0, REFERENCE_MAPS))
    if base:
        bundle = keep_alarms_of(base, bundle)
    trained.delete_checkpoints()

    scores = {}
    for name, split in (("recordings", recorded), ("scenes", simulated)):
        if has_windows(split.held_out, settings):
            scores[name] = {
                "simulated": name == "scenes" or corpus.recordings_are_simulated,
                "split": split.how,
                **score_in_parts(trainer.outcomes(trained, split.held_out)),
            }
            if base:
                scores[name]["before"] = score_in_parts(bundle_outcomes(base, split.held_out))
    if scores:
        draw_confusion(next(iter(scores.values())), out / CONFUSION_PICTURE)
    else:
        (out / CONFUSION_PICTURE).unlink(missing_ok=True)
        note("There is too little data to hold any out, so the model is not scored.")
    return {"bundle": str(out), "id": bundle.id, "scores": scores}


def score_by_protocol(corpus: Corpus, chosen: dict[str, Any]) -> dict[str, Any]:
    settings = _with_own_labels(new_settings(chosen), corpus)
    sequences = corpus.recorded(settings.map_period_s, settings.labels)
    score = run_protocol(
        Trainer(settings, corpus.cache), settings, sequences, protocol_splits(people_of(sequences))
    )
    split = f"the study's protocol, {len(score['splits'])} splits"
    return {"scores": {"recordings": {"simulated": corpus.recordings_are_simulated, "split": split, **score}}}


def _with_own_labels(settings: Settings, corpus: Corpus) -> Settings:
    own_labels = labels_of(corpus.recordings, settings.labels)[len(LABELS) :]
    if own_labels:
        note(f"Labels of your own: {', '.join(own_labels)}")
    return replace(settings, own_labels=own_labels)


def _splits(corpus: Corpus, settings: Settings, by_person: bool) -> tuple[Split, Split]:
    """Of the recordings, and of the simulated scenes."""
    recorded = split_sequences(
        corpus.recorded(settings.map_period_s, settings.labels), settings.seed, by_person
    )
    if recorded.training:
        note(f"Recordings are split {recorded.how}")
    validation_scenes = min(corpus.scenes // SCENES_PER_VALIDATION_SCENE, MOST_VALIDATION_SCENES)
    simulated = Split(
        corpus.simulated(corpus.scenes, "train", settings.map_period_s),
        corpus.simulated(validation_scenes, "validation", settings.map_period_s),
        f"by person: {validation_scenes} more scenes, of other people in other rooms",
    )
    if not (recorded.training or simulated.training):
        raise InputError("nothing to train on: the recordings are shorter than one map")
    return recorded, simulated


def _note_missing_labels(sequences: Sequence[TrainingSequence]) -> None:
    present = {label for sequence in sequences for label in sequence.labels.tolist()}
    missing = [label for index, label in enumerate(LABELS) if index not in present]
    if missing:
        note(f"The model will never say {', '.join(missing)}: the data has none. --scenes adds every label.")


def _provenance(
    corpus: Corpus,
    settings: Settings,
    recorded: Sequence[TrainingSequence],
    simulated: Sequence[TrainingSequence],
    base: Bundle | None,
) -> dict[str, Any]:
    """For the manifest. It names no person and no path."""
    inherited = base.manifest.trained_on if base else {}
    kinds = set(inherited["data"].split("+")) if "data" in inherited else set()
    kinds |= {"simulated" if recording.simulated else "recorded" for recording in corpus.recordings}
    kinds |= {"simulated"} if simulated else set()
    spans = spans_of(recorded)
    for source, earlier in inherited.get("recordings", {}).items():
        spans[source] = [*spans.get(source, []), *earlier]
    sequences = [*recorded, *simulated]
    return {
        "data": "+".join(sorted(kinds, reverse=True)),
        "from": base.id if base else None,
        "people": len(people_of(sequences)),
        "hours": round(sum(map(len, sequences)) * settings.map_period_s / 3600, 2),
        "scenes": len(simulated),
        "first_scene": corpus.first_scene,
        "motion_capture": corpus.motion is not None,
        "recordings": spans,
    }
