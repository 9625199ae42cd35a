import pytest

from tests.support.watched import Watched

WALLS = {"x_m": [-1.2, 1.2], "y_m": [0, 3]}


def test_presence_begins_within_a_second_and_ends_soon_after_a_seen_exit():
    room = Watched().sees(10)
    assert not room.watch.present and room.walks(1).watch.present and not room.leaves(10).watch.present


@pytest.mark.parametrize("restarts", [False, True])
def test_stillness_is_not_absence_even_when_the_network_forgets(restarts):
    room = Watched(alerts={"no_movement_s": 100}).walks().sees(70, "seated")
    room = room.restart() if restarts else room
    assert room.sees(100).watch.present and room.types == ["NO_MOVEMENT"]


def test_a_carers_word_empties_a_room_in_which_nobody_is_found():
    room = Watched(alerts={"no_movement_s": 100}).walks().sees(70, "seated").sees(100)
    assert not room.resolve().sees(200).watch.present and room.types == ["NO_MOVEMENT"]


def test_leaving_during_a_gap_in_the_frames_is_leaving():
    room = Watched().walks().sees(5, "seated").sees(60, has_frames=False)
    assert not room.sees(20).watch.present


def test_people_beyond_the_walls_are_not_present_and_raise_nothing():
    room = Watched(room=WALLS).walks(at_m=(0, 3.6)).falls(200, at_m=(0, 3.6))
    assert room.types == [] and not room.watch.present


def test_no_wall_drops_somebody_who_was_first_seen_inside_it():
    assert Watched(room=WALLS).walks().falls(10, at_m=(0, 3.6)).types == ["LYD"]
