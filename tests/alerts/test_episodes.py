import pytest

from radard.alerts.episodes import Episodes
from radard.recordings.labels import window_label


def episodes_of(stretches, flickers=()):
    """Labels windows of 16 maps of 0.2 s by the true rule, with FACE at the times in `flickers`."""
    maps = [label for label, duration_s in stretches for _ in range(round(duration_s / 0.2))]
    episodes, found = Episodes(window_s=3.2), []
    for end in range(16, len(maps) + 1, 2):
        now_s = round(end * 0.2, 1)
        label = "FACE" if now_s in flickers else window_label(maps[end - 16 : end], 0.2)
        found.append(episodes.on_label(label, now_s))
    return [each for each in [*found, episodes.finish()] if each]


def test_episodes_have_the_true_times_and_not_the_windows():
    visit = [("EMPTY", 6), ("WALK", 8), ("SIT", 2), ("REST", 20), ("STAND", 4), ("WALK", 8), ("EMPTY", 6)]
    found = episodes_of(visit)
    assert [each.label for each in found] == ["WALK", "SIT", "REST", "STAND", "WALK"]
    assert [each.start_s for each in found] == pytest.approx([6, 14, 16, 36, 40], abs=0.45)
    assert [each.end_s for each in found] == pytest.approx([14, 16, 36, 40, 48], abs=0.45)


def test_a_flicker_does_not_split_an_episode():
    assert [each.label for each in episodes_of([("TEETH", 30)], flickers=(10.0, 10.4, 20.0))] == ["TEETH"]


def test_silence_ends_an_episode_where_it_was_last_seen():
    episodes = Episodes(window_s=3.2)
    for now_s in range(4, 11):
        episodes.on_label("REST", now_s)
    assert episodes.on_tick(13.5) is None
    assert episodes.on_tick(20).end_s == 10
    assert episodes.on_tick(21) is None
