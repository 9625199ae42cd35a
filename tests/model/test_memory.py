import numpy as np

from radard.model.memory import StaggeredMemory


def count_windows(rows):
    """One feature, one label and a state that counts. It gives the count as its probability."""
    return np.repeat(rows[..., 2:] + 1, 2, axis=-1)


def ages(memory, windows):
    return [int(memory.correct(np.zeros(1), np.zeros(1))[0]) for _ in range(windows)]


def test_the_state_in_use_has_seen_between_half_a_span_and_a_whole_one():
    assert ages(StaggeredMemory(count_windows, 3, 6), 15) == [1, 2, 3, 4, 5, 6, 4, 5, 6, 4, 5, 6, 4, 5, 6]


def test_a_gap_wipes_both_states():
    memory = StaggeredMemory(count_windows, 3, 6)
    ages(memory, 8)
    memory.clear()
    assert ages(memory, 7) == [1, 2, 3, 4, 5, 6, 4]
