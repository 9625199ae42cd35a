"""What ten minutes of recording gain at a simulated site that lies outside the training ranges."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.figures import against, record
from radard.evaluation.alarms import falls_caught
from radard.evaluation.report import percent
from radard.model.bundle import load_bundle
from radard.recordings.recording import Recording, open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.echoes.site import Site
from radard.sim.echoes.surface import Surface
from radard.sim.scenes.falls import FALL_KINDS
from radard.sim.scenes.scene import Scene, make_scene
from radard.sim.source import SimulatedSource
from radard.training.cache import open_cache
from radard.training.corpus import Corpus
from radard.training.evaluate_job import evaluate_labels
from radard.training.job import train_bundle
from radard.training.settings import REHEARSED_SCENES
from radard.training.simulated import SETS

RECORDED_S = 10 * 60
JUDGED_S = 12 * 60
FALLS_OF_EACH_KIND = 3
OTHER_SCENES = 60
# Each value lies beyond what sim/site.py draws for training, which is in the comments.
ODD_SITE = {
    # Up to 2.0 m high, with errors of up to 8 degrees and 0.5 rad.
    "placement": Placement(2.3, 40, right_phase_rad=0.3, up_phase_rad=-1.9),
    "declared": Placement(2.3, 30),
    "reflectivity": (0.7, 0.5, 0.7, 0.7, 0.7),  # up to 0.55 for the floor, and one bright wall at most
    "surface": Surface(specularity=8.0),  # up to 6
    "beam_deg": (100.0, 100.0),  # up to 90
}


def write(scene: Scene, folder: Path, staged_only: bool) -> Recording:
    """Nobody stages a real fall, so with `staged_only` the only descents labelled are lie-downs."""
    falls = [descent for descent in scene.visit.descents if staged_only and descent.kind != "lie_down"]
    segments = [
        segment
        for segment in scene.visit.segments
        if segment.label != "LYD"
        or not any(segment.start_s < fall.floor_s and fall.start_s < segment.end_s for fall in falls)
    ]
    with RecordingWriter(folder, scene.site.profile, simulated=True, placement=scene.site.declared) as writer:
        writer.add_labels(segments)
        for frame in iter(SimulatedSource(scene).read, None):
            writer.write(frame)
    return open_recording(folder)


def visits(site: Site, person: int, first_seed: int, total_s: float) -> list[Scene]:
    scenes: list[Scene] = []
    while sum(scene.visit.duration_s for scene in scenes) < total_s:
        scenes.append(make_scene("balanced", first_seed + len(scenes), person, site=site))
    return scenes


def site_recordings(split: str, folder: Path) -> tuple[list[Recording], list[Recording]]:
    """Those to learn from, and those to judge by."""
    person = SETS[split].first_person + 90_000
    site = make_scene("empty", person, person, profile=DEFAULT_PROFILE, **ODD_SITE).site
    taught, judged = (
        [write(scene, Path(tempfile.mkdtemp(dir=folder)), staged_only) for scene in scenes]
        for scenes, staged_only in (
            (visits(site, person, person, RECORDED_S), True),
            (visits(site, person, person + 100, JUDGED_S), False),
        )
    )
    return taught, judged


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
def main(split: str) -> None:
    old = load_bundle()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        taught, judged = site_recordings(split, folder)
        corpus = Corpus(taught, REHEARSED_SCENES, None, open_cache(None))
        train_bundle(corpus, {}, folder / "new", old)
        new = load_bundle(folder / "new")
        scores = evaluate_labels(replace(corpus, recordings=judged, scenes=OTHER_SCENES), split, [new, old])
    person = SETS[split].first_person + 90_001
    scripts = [f"fall:{kind}" for kind in FALL_KINDS] * FALLS_OF_EACH_KIND
    falls = [make_scene(script, seed, seed) for seed, script in enumerate(scripts, person)]
    caught = [falls_caught(falls, bundle) for bundle in (old, new)]
    here, elsewhere = scores["recordings"], scores["scenes"]
    cut = 1 - (1 - here["balanced_accuracy"]) / (1 - here["before"]["balanced_accuracy"])

    def change(scored: dict) -> str:
        before, after = (percent(each, "balanced_accuracy") for each in (scored["before"], scored))
        return f"{before} → {after}, of {scored['windows']:,} windows"

    figures = {
        "Minutes recorded": f"{sum(recording.duration_s for recording in taught) / 60:.1f}",
        "Balanced accuracy at the site": change(here),
        "The error there is cut by": against(f"{cut:.0%}", "50%", cut >= 0.5),
        "Balanced accuracy at other sites": change(elsewhere),
        "Falls that alarm at other sites": " → ".join(f"{each['count']}/{each['of']}" for each in caught),
    }
    if split == "test":
        record("fine_tuning", figures)
    else:
        click.echo(figures)


if __name__ == "__main__":
    main()
