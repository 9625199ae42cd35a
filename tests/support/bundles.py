"""Tiny valid bundles, made without torch."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from radard.dsp.grid import MAP_SHAPE
from radard.model.bundle import write_bundle
from radard.recordings.labels import LABELS

FEATURES = 8
HIDDEN = 4


def make_bundle(folder, *, seed=0, always=None, labels=LABELS, window_maps=16, **overrides):
    """A convolution and a BiLSTM with random weights. With `always`, every window gets that label."""
    rng = np.random.default_rng(seed)
    bias = np.array([30.0 * (label == always) for label in labels])
    settings = {
        "map_period_s": 0.2,
        "stride_maps": 2,
        "trained_on": {"data": "none: random weights"},
        "reference_maps": random_maps(8, seed),
        **overrides,
    }
    backbone, head = tiny_backbone(rng), tiny_head(rng, window_maps, bias)
    return write_bundle(folder, backbone, head, labels=labels, window_maps=window_maps, **settings)


def random_maps(count, seed=0):
    rng = np.random.default_rng(seed)
    levels = rng.uniform(0, 3, (count, MAP_SHAPE[0], 1, 1))
    return (levels * rng.random((count, *MAP_SHAPE))).astype(np.float32)


def tiny_backbone(rng):
    nodes = [
        helper.make_node("Conv", ["map", "kernel"], ["filtered"], strides=[4, 4]),
        helper.make_node("GlobalAveragePool", ["filtered"], ["pooled"]),
        helper.make_node("Flatten", ["pooled"], ["features"]),
    ]
    weights = {"kernel": rng.normal(0, 0.2, (FEATURES, MAP_SHAPE[0], 3, 3))}
    return serialize(nodes, weights, {"map": (1, *MAP_SHAPE)}, {"features": (1, FEATURES)})


def tiny_head(rng, window_maps, bias):
    nodes = [
        helper.make_node("Transpose", ["features"], ["steps"], perm=[1, 0, 2]),
        helper.make_node(
            "LSTM", ["steps", "w", "r"], ["", "last"], direction="bidirectional", hidden_size=HIDDEN
        ),
        helper.make_node("Flatten", ["last"], ["summary"], axis=0),
        helper.make_node("Gemm", ["summary", "dense", "bias"], ["logits"]),
        helper.make_node("Softmax", ["logits"], ["probabilities"]),
    ]
    weights = {
        "w": rng.normal(0, 0.5, (2, 4 * HIDDEN, FEATURES)),
        "r": rng.normal(0, 0.5, (2, 4 * HIDDEN, HIDDEN)),
        "dense": rng.normal(0, 1, (2 * HIDDEN, len(bias))),
        "bias": bias,
    }
    return serialize(
        nodes, weights, {"features": (1, window_maps, FEATURES)}, {"probabilities": (1, len(bias))}
    )


def serialize(nodes, weights, inputs, outputs, opset=13, ir_version=7):
    def describe(shapes):
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, s) for name, s in shapes.items()]

    constants = [numpy_helper.from_array(value.astype(np.float32), name) for name, value in weights.items()]
    graph = helper.make_graph(nodes, "tiny", describe(inputs), describe(outputs), constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=ir_version)
    return model.SerializeToString()
