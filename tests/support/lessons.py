"""A lesson that always says the same, made without torch."""

import numpy as np
from onnx import helper

from radard.model.bundle import load_bundle, open_room_state, write_with_lesson
from radard.model.lesson import TaughtFor
from radard.model.room_state import PROFILE_SIZE, SETTING_SIZE
from tests.support.bundles import serialize

WIDTH = PROFILE_SIZE + SETTING_SIZE + 1


def bundle_that_says(opinion, folder, view, network_id=None):
    """Its state counts the maps."""
    weights = {"pick": np.zeros((WIDTH, 3)), "add": np.array([*opinion, 1.0]).clip(-100, 100)}
    weights["pick"][-1, -1] = 1
    node = helper.make_node("Gemm", ["before", "pick", "add"], ["after"])
    graph = serialize([node], weights, {"before": (1, WIDTH)}, {"after": (1, 3)})
    network_id = network_id or open_room_state(load_bundle()).id
    taught_for = TaughtFor(network_id=network_id, given=view.mounting.given, scenery=view.picture)
    return write_with_lesson(folder, load_bundle(), graph, np.zeros((1, WIDTH), np.float32), taught_for, {})
