import os
from collections import defaultdict

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.sim.motion.capture import FURTHEST_M, KINDS, LONGEST_S, SPLITS, MotionLibrary, read_pieces
from radard.sim.motion.capture_skeleton import CAPTURED_STATURE_M
from radard.sim.motion.clip import JOINT, RATE_HZ
from tests.support.bvh import write_figure
from tests.support.clips import assert_well_formed, labels_of, speeds_m_s

T_S = np.arange(0, 30, 1 / 24)
PELVIS, HEAD = JOINT["pelvis"], JOINT["head"]
HANDS = [JOINT["left_hand"], JOINT["right_hand"]]


def standing_cm(height_cm=85.0):
    return np.tile([40.0, height_cm, -70.0], (len(T_S), 1))


def library_of(folder, hip_cm, *rows, yaw_deg=0.0):
    write_figure(folder / "a.bvh", hip_cm, yaw_deg)
    lines = ["clip,subject,split,kind,start_s,end_s,label", *(f"a.bvh,s1,train,{row}" for row in rows)]
    (folder / "segments.csv").write_text("\n".join(lines))
    return MotionLibrary(folder, "train", folder / "segments.csv")


def draw(library, kind, seed=0, stature_m=CAPTURED_STATURE_M, tempo=1.0):
    return library.draw(kind, np.random.default_rng(seed), stature_m, tempo)


def test_no_folder_and_no_such_motion_give_none(tmp_path):
    assert draw(MotionLibrary(None, "train"), "walk") is None
    assert draw(library_of(tmp_path, standing_cm(), "idle,0,5,OTHER"), "walk") is None
    assert draw(MotionLibrary(tmp_path, "test", tmp_path / "segments.csv"), "idle") is None


def test_a_folder_without_the_clips_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match=r"lacks \d+ of the train motion clips"):
        MotionLibrary(tmp_path, "train")


@pytest.mark.parametrize("seed", range(4))
def test_a_walk_goes_forward_at_its_tempo_and_fits_the_room(tmp_path, seed):
    along_x_cm = standing_cm() + np.outer(T_S, [100, 0, 0])
    clip = draw(library_of(tmp_path, along_x_cm, "walk,0,29,WALK", yaw_deg=90), "walk", seed, tempo=0.6)
    assert_well_formed(clip)
    assert clip.performer
    assert clip.joints_m[-1, PELVIS, :2] == pytest.approx([0, FURTHEST_M], abs=0.03)
    assert np.median(speeds_m_s(clip)) == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("height_cm", [60, 85, 110])
def test_sunken_and_floating_clips_stand_on_the_floor_at_their_stature(tmp_path, height_cm):
    clip = draw(library_of(tmp_path, standing_cm(height_cm), "idle,0,29,OTHER"), "idle", stature_m=1.9)
    assert clip.duration_s == LONGEST_S
    assert clip.joints_m[:, JOINT["left_ankle"], 2] == pytest.approx(0.07, abs=0.01)
    assert clip.joints_m[:, HEAD, 2] == pytest.approx(1.79, abs=0.03)


def test_jitter_and_spikes_do_not_become_speed(tmp_path):
    hip_cm = standing_cm()
    hip_cm[:, 0] += 0.3 * np.sin(2 * np.pi * 10 * T_S)  # 0.19 m/s
    hip_cm[120, 2] += 30
    assert speeds_m_s(draw(library_of(tmp_path, hip_cm, "idle,2,9,OTHER"), "idle")).max() < 0.02


def test_labels_follow_the_tempo_and_a_gap_starts_another_piece(tmp_path):
    rows = "sit,1,2,SIT", "sit,2,5,REST", "sit,5,6,STAND", "sit,8,9,SIT", "sit,9,12,REST", "sit,12,13,STAND"
    clip = draw(library_of(tmp_path, standing_cm(), *rows), "sit", tempo=0.5)
    assert [(segment.end_s, segment.label) for segment in clip.segments] == [
        (2, "SIT"),
        (8, "REST"),
        (10, "STAND"),
    ]


def test_either_hand_brushes_with_fast_strokes(tmp_path):
    library = library_of(tmp_path, standing_cm(), "teeth,1,9,TEETH")
    brushing = set()
    for seed in range(8):
        hands_m = draw(library, "teeth", seed).joints_m[:, HANDS]
        raised = hands_m[0, :, 2].argmax()
        spectrum = np.abs(np.fft.rfft(hands_m[:, raised, 0] - hands_m[:, raised, 0].mean()))
        assert 2.5 < spectrum.argmax() * RATE_HZ / len(hands_m) < 5.5
        assert np.ptp(hands_m[:, 1 - raised], axis=0).max() < 1e-4
        brushing.add(raised)
    assert brushing == {0, 1}


def test_the_shipped_table_keeps_each_person_in_one_split():
    same_person = {"cmu113": "cmu111", "cmu114": "cmu111", "cmu140": "cmu139"}
    splits, kinds = defaultdict(set), defaultdict(set)
    for piece in read_pieces():
        person = piece.clip if piece.kind == "dog" else same_person.get(piece.subject, piece.subject)
        splits[person].add(piece.split)
        kinds[piece.split].add(piece.kind)
    assert all(len(found) == 1 for found in splits.values())
    assert set(kinds) == {"train", "validation", "test"}
    assert kinds["train"] == set(KINDS) - {"fall"}
    assert kinds["test"] == set(KINDS) - {"lie_down", "teeth"}


@pytest.mark.skipif(
    "RADARD_MOTION" not in os.environ, reason="RADARD_MOTION names no folder of motion capture"
)
@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_every_real_piece_does_what_its_labels_say(split):
    library = MotionLibrary(os.environ["RADARD_MOTION"], split)
    for piece in (piece for piece in read_pieces() if piece.split == split):
        clip = library.play(piece, np.random.default_rng(0), CAPTURED_STATURE_M, 1.0)
        assert_well_formed(clip)
        assert clip.duration_s <= LONGEST_S + 0.1, piece
        assert np.linalg.norm(clip.joints_m[:, PELVIS, :2], axis=1).max() <= FURTHEST_M + 0.01, piece
        assert clip.joints_m[..., 2].min(axis=1).max() < (0.4 if piece.kind in ("fall", "dog") else 0.2), (
            piece
        )
        pelvis_m, head_m = clip.joints_m[:, PELVIS, 2], clip.joints_m[:, HEAD, 2]
        if piece.kind in ("sit", "bend", "crouch"):
            assert min(head_m[0], head_m[-1]) > 1.2, piece
        if piece.kind == "sit":
            assert [label for label in labels_of(clip) if label not in ("WALK", "OTHER")] == [
                "SIT",
                "REST",
                "STAND",
            ]
            assert 0.35 < np.median(pelvis_m) < 0.65, piece
        if piece.kind in ("fall", "lie_down"):
            assert labels_of(clip)[1:] == ["LYD", "FLOOR"] and pelvis_m[-1] < 0.25, piece
        if piece.kind == "get_up":
            assert head_m[0] < 0.8 and head_m[-1] > 1.3, piece


@pytest.mark.skipif(
    "RADARD_MOTION" not in os.environ, reason="RADARD_MOTION names no folder of motion capture"
)
@pytest.mark.parametrize("split", SPLITS)
def test_kard_is_only_trained_on_and_nw_ucla_only_judges(split):
    library = MotionLibrary(os.environ["RADARD_MOTION"], split)
    sources = {piece.clip.split("/")[0] for piece in library.pieces}
    assert ("kard" in sources) == (split == "train")
    assert sources == {"nw-ucla"} if split.startswith("strange") else "nw-ucla" not in sources
    for piece in (piece for piece in library.pieces if piece.clip.startswith(("kard", "nw-ucla"))):
        assert_well_formed(library.play(piece, np.random.default_rng(0), CAPTURED_STATURE_M, 1.0))
