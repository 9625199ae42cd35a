"""A room in shadow mode, and the ward."""

import pytest

pytest.importorskip("tzlocal")


@pytest.fixture
def shadowed(home):
    home.goes_into_shadow(3600)
    return home


def test_a_fall_sounds_nowhere_and_asks_for_its_outcome_once_it_is_over(shadowed):
    shadowed.falls_down()
    shadowed.passes(400)
    assert shadowed.view()["incidents"][0]["shadow"] and not shadowed.sounds() and not shadowed.told
    shadowed.get_up()
    view = shadowed.view()
    assert view["shadow_until"] and not view["incidents"] and view["lacking_outcome_count"] == 1
    assert shadowed.said() == []
    shadowed.presses("resolve", outcome="fall")
    assert shadowed.retained_closures()[0]["outcome"] == "fall" and not shadowed.view()["lacking_outcome"]
    (row,) = shadowed.csv("incidents")
    assert (row["shadow"], row["acknowledged_after_s"], row["outcome"]) == ("True", "", "A real fall")
    assert row["model"] and '"alerts.confirm_s": 0' in row["settings"]


def test_the_dashboard_ends_it_for_a_room_that_is_out_of_reach(shadowed):
    shadowed.falls_down()
    shadowed.cut_room_off()
    shadowed.wait(3590)
    assert shadowed.sounds() == []
    shadowed.wait(20)
    assert shadowed.sounds() == ["LYD"] and shadowed.view()["shadow_until"] is None


def test_a_pulled_cord_is_paged(shadowed):
    shadowed.pulls_the_cord()
    shadowed.passes(10)
    assert shadowed.sounds() == ["CALL"] and shadowed.told == {shadowed.incident}
