"""Seven simulated people do the study's ten activities in one room, cut up as the study cuts them."""

import numpy as np

from radard.dsp.front_end import FrontEnd
from radard.evaluation.sequences import TrainingSequence
from radard.recordings.labels import LABELS, STUDY_LABELS, TRANSITIONS
from radard.sensor.placement import Placement
from radard.sensor.profile import PROFILES
from radard.sim.echoes.render import render
from radard.sim.motion.activities import do
from radard.sim.motion.person import draw_person
from radard.sim.motion.room import draw_room
from radard.sim.motion.stage import draw_spots
from radard.sim.motion.truth import finish
from radard.sim.scenes.falls import go_down
from radard.sim.scenes.scene import make_scene
from radard.sim.scenes.scripts import GROOMING, act_out
from radard.training.cache import digest, digest_of_code, load_arrays, save_arrays
from radard.training.simulated import SETS

PEOPLE, WINDOWS_A_LABEL, ROUNDS = 7, 500, 9
WINDOW_MAPS, STRIDE_MAPS, TRANSITION_MAPS = 16, 2, 30


def act(stage):
    stage.wait(3)
    for number in range(ROUNDS):
        if number % 2 == 0:
            for name in GROOMING:
                do(stage, name, 10, place="anywhere" if name == "dress" else "basin")
        do(stage, "toilet", 8)
        stage.walk_to(*draw_spots(stage.room, stage.rng, 6))
        go_down(stage, "lie_down", 4, "anywhere")
    stage.leave()
    return finish(stage)


def pieces(visit):
    """Each label's rows of maps, up to its share of the windows."""
    left = dict.fromkeys(STUDY_LABELS, -(-WINDOWS_A_LABEL // PEOPLE))
    for segment in visit.segments:
        first, end = round(segment.start_s / 0.2), round(segment.end_s / 0.2)
        if segment.label in TRANSITIONS:
            first = (first + end - TRANSITION_MAPS) // 2
            end = first + TRANSITION_MAPS
        windows = min((end - first - WINDOW_MAPS) // STRIDE_MAPS + 1, left.get(segment.label, 0))
        if windows > 0:
            left[segment.label] -= windows
            yield LABELS.index(segment.label), range(first, first + WINDOW_MAPS + STRIDE_MAPS * (windows - 1))


def study_sequences(cache):
    room = draw_room(np.random.default_rng(0), width_m=2.2, depth_m=2.0)  # within the profile's reach
    site = make_scene(
        "empty", 0, 0, room=room, profile=PROFILES["study"], placement=Placement(), fixtures=()
    ).site
    sequences = []
    for person in range(SETS["test"].first_person, SETS["test"].first_person + PEOPLE):
        path = cache / f"{digest('study', person, ROUNDS, digest_of_code('sim'), digest_of_code('dsp'))}.maps"
        if not path.with_suffix(".npz").exists():
            visit = act_out(act, room, draw_person(person), np.random.default_rng(person), None)
            front_end = FrontEnd(site.profile, site.declared)
            maps = np.array(
                [seen.radar_map for frame in render(visit, site) for seen in front_end.push(frame)], "f2"
            )
            labels, rows = zip(*pieces(visit))
            maps[np.concatenate(rows)].tofile(path)
            save_arrays(
                path.with_suffix(".npz"), {"labels": np.array(labels), "lengths": np.array([*map(len, rows)])}
            )
        labels, lengths = load_arrays(path.with_suffix(".npz")).values()
        yes = np.ones(lengths.sum(), bool)
        whole = TrainingSequence(
            path.stem,
            str(person),
            path,
            0.2 * np.arange(len(yes)),
            labels.repeat(lengths),
            np.full(len(yes), ""),
            yes,
        )
        sequences += whole.cut_before(lengths.cumsum())
    return sequences
