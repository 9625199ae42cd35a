import numpy as np
import pytest

from radard.alerts.cadence import Cadence
from radard.dsp.track import Track


@pytest.mark.parametrize("map_period_s", [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.7, 1.0])
def test_tracks_come_every_fifth_of_a_second_and_never_from_the_future(map_period_s):
    cadence, times_s = Cadence(map_period_s), []
    for index in range(1, round(42 / map_period_s) + 1):
        given_s = [track.t_s for track in cadence(Track(index * map_period_s))]
        assert all(t_s <= index * map_period_s for t_s in given_s)
        times_s += given_s
    np.testing.assert_allclose(times_s, 0.2 * np.arange(1, 211), atol=1e-5)
