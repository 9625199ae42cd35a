"""Room and dashboard together, under any order of faults. `make chaos` runs 10,000 sequences."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("tzlocal")

from tests.support.chain import Chain

EVENTS = [name for name in vars(Chain) if not name.startswith("_")]


@settings(max_examples=int(os.environ.get("RADARD_SEQUENCES", 150)), derandomize=True, deadline=None)
@given(
    before=st.lists(st.sampled_from(EVENTS), max_size=6),
    after=st.lists(st.sampled_from(EVENTS), min_size=4, max_size=18),
)
def test_every_fall_is_paged_or_answered_and_every_blind_minute_shown(
    tmp_path_factory, classifier, before, after
):
    folder = tmp_path_factory.mktemp("chain", numbered=True)
    chain = Chain(folder, classifier)
    for event in [*before, "fall", *after, "restart_room", "connect_ward", "wait_a_minute"]:
        getattr(chain, event)()
    chain.ward.close()
    shutil.rmtree(folder)
    assert chain.falls - chain.unknowable <= chain.told
    assert chain.calm_while_blind_s <= 60
