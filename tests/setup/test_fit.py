import numpy as np
import pytest

from radard.sensor.placement import Placement
from radard.setup.fit import PARAMETERS
from radard.setup.mounting import WALKING, Sighting, places_m
from radard.setup.rehearsal import routine_scene
from radard.setup.routine import follow_routine
from radard.setup.steps import LEAD_IN
from radard.setup.survey import Survey
from radard.sim.source import SimulatedSource
from tests.support.sites import LIGHT_PROFILE

ADVISED = Placement(2.0, 35)


def walker_s_echo_m(person):
    scene = routine_scene(person, person, [LEAD_IN], profile=LIGHT_PROFILE, placement=ADVISED, fixtures=())
    survey = Survey([LEAD_IN], LIGHT_PROFILE)
    for moment in follow_routine([LEAD_IN], iter(SimulatedSource(scene).read, None)):
        survey.add(moment)
    sightings = [Sighting.of(each, WALKING) for each in survey.leading(0) if each.is_moving]
    return np.median(places_m(ADVISED, sightings)[2])


def test_the_fit_expects_walkers_where_the_advised_mounting_sees_them():
    heights_m = [walker_s_echo_m(person) for person in range(8)]
    expected_m = PARAMETERS.trunk_m_from(ADVISED.height_m)
    assert np.mean(heights_m) == pytest.approx(expected_m, abs=PARAMETERS.stature_m)
