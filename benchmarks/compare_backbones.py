"""The study's frozen backbones against the compact one, on the same sequences and splits by person."""

import click

from benchmarks.figures import record
from benchmarks.linear_probe import probe
from benchmarks.study_data import study_sequences
from radard.evaluation.report import percent
from radard.training.cache import open_cache
from radard.training.settings import COMPACT, COMPACT_MAGNITUDES, new_settings
from radard.training.splits import people_of, protocol_splits
from radard.training.study.pretrained import PretrainedBackbone
from radard.training.study.protocol import run_protocol
from radard.training.trainer import Trainer

# The study's own head, of 1026 units at a rate of 2.8e-5, takes days on two cores.
SMALL_HEAD = {"hidden_units": 192, "dropout": 0.3, "learning_rate": 1e-3, "epochs": 8}
MODELS = {
    COMPACT: {"epochs": 40},
    COMPACT_MAGNITUDES: {"epochs": 40},
    "mobilenetv2_100": SMALL_HEAD,
    "resnet18": SMALL_HEAD,
    "densenet201": SMALL_HEAD,
}


@click.command(help=__doc__)
@click.option("--all-splits", is_flag=True, help="All 21, in place of one for each test person.")
def main(all_splits):
    cache = open_cache(None)
    sequences = study_sequences(cache)
    splits = protocol_splits(people_of(sequences))
    if not all_splits:
        splits = list({parts[-1]: parts for parts in splits}.values())
    figures = {}
    for backbone, chosen in MODELS.items():
        settings = new_settings({"backbone": backbone, **chosen})
        score = run_protocol(Trainer(settings, cache), settings, sequences, splits)
        worst = min(score["labels"], key=lambda label: score["labels"][label]["recall"])
        figures[f"`{backbone}`"] = (
            f"{percent(score, 'balanced_accuracy')} balanced; "
            f"worst `{worst}`, {score['labels'][worst]['recall']:.0%}; "
            f"`LYD`↔`GTU` {score['lyd_gtu_confusion']:.1%}"
        )
        click.echo(f"{backbone}: {figures[f'`{backbone}`']}")
    new, seen = probe(PretrainedBackbone("mobilenetv2_100").feature_sequences(sequences), splits)
    figures["A linear probe of `mobilenetv2_100`"] = (
        f"{new:.1%} on new people; {seen:.1%} on people it has seen"
    )
    record("study", {"Splits; test windows": f"{len(splits)}; {score['windows']:,}", **figures})


if __name__ == "__main__":
    main()
