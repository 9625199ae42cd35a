"""The study's layout as ONNX graphs with random weights: MobileNetV2 on 224×224 maps, and a wide BiLSTM."""

from __future__ import annotations

import math
import time
from typing import Any, Sequence

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from radard.bench.meters import spread_ms
from radard.model.onnx_runtime import OnnxRunner
from radard.model.operators import MAX_IR_VERSION, MAX_OPSET
from radard.recordings.labels import STUDY_LABELS

IMAGE_SHAPE = (1, 3, 224, 224)
WINDOW_MAPS, STRIDE_MAPS = 16, 2
FEATURES, HIDDEN_UNITS, ATTENTION_HEADS = 1280, 1026, 3
# MobileNetV2's stages: expansion, channels, blocks, and the first block's stride.
STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)


class GraphBuilder:
    """Each method adds a node or a constant, and gives the name of its value."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._rng = np.random.default_rng(0)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def weights(self, *shape: int, fan_in: int) -> str:
        """Scaled so that activations neither overflow nor become denormal, which would change the timing."""
        return self.constant(self._rng.standard_normal(shape, np.float32) / np.float32(math.sqrt(fan_in)))

    def reshape(self, value: str, *shape: int) -> str:
        return self.node("Reshape", value, self.constant(np.array(shape, np.int64)))

    def dense(self, value: str, inputs: int, outputs: int) -> str:
        matrix, bias = self.weights(inputs, outputs, fan_in=inputs), self.weights(outputs, fan_in=inputs)
        return self.node("Gemm", value, matrix, bias)

    def convolution(
        self, value: str, inputs: int, outputs: int, size: int, stride: int = 1, group: int = 1
    ) -> str:
        """With its batch norm folded in, as any export has it."""
        fan_in = inputs // group * size**2
        kernel = self.weights(outputs, inputs // group, size, size, fan_in=fan_in)
        bias = self.weights(outputs, fan_in=100)
        return self.node("Conv", value, kernel, bias, strides=[stride] * 2, pads=[size // 2] * 4, group=group)

    def relu6(self, value: str) -> str:
        return self.node("Clip", value, self.constant(np.float32(0)), self.constant(np.float32(6)))

    def serialize(self, input_shape: Sequence[int], output: str, output_shape: Sequence[int]) -> bytes:
        inputs = [helper.make_tensor_value_info("input", TensorProto.FLOAT, input_shape)]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, output_shape)]
        graph = helper.make_graph(self._nodes, "study", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", MAX_OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=MAX_IR_VERSION).SerializeToString()


def mobilenet_v2() -> bytes:
    graph = GraphBuilder()
    channels = 32
    value = graph.relu6(graph.convolution("input", 3, channels, 3, stride=2))
    for expansion, outputs, blocks, first_stride in STAGES:
        for stride in (first_stride, *[1] * (blocks - 1)):
            wide = channels * expansion
            inner = value if expansion == 1 else graph.relu6(graph.convolution(value, channels, wide, 1))
            inner = graph.relu6(graph.convolution(inner, wide, wide, 3, stride, group=wide))
            inner = graph.convolution(inner, wide, outputs, 1)
            value = graph.node("Add", value, inner) if stride == 1 and channels == outputs else inner
            channels = outputs
    value = graph.relu6(graph.convolution(value, channels, FEATURES, 1))
    features = graph.node("Flatten", graph.node("GlobalAveragePool", value))
    return graph.serialize(IMAGE_SHAPE, features, (1, FEATURES))


def bilstm_attention(units: int = HIDDEN_UNITS) -> bytes:
    graph = GraphBuilder()
    states = graph.node(
        "LSTM",
        graph.node("Transpose", "input", perm=[1, 0, 2]),
        graph.weights(2, 4 * units, FEATURES, fan_in=FEATURES),
        graph.weights(2, 4 * units, units, fan_in=units),
        graph.weights(2, 8 * units, fan_in=units),
        direction="bidirectional",
        hidden_size=units,
    )
    states = graph.reshape(states, WINDOW_MAPS, 2 * units)

    def branch(*axes: int) -> str:
        projected = graph.node("Relu", graph.dense(states, 2 * units, units))
        return graph.node("Transpose", graph.reshape(projected, WINDOW_MAPS, ATTENTION_HEADS, -1), perm=axes)

    attention = graph.node("Softmax", graph.node("MatMul", branch(1, 0, 2), branch(1, 2, 0)))
    attended = graph.node("ReduceMean", graph.node("MatMul", attention, branch(1, 0, 2)), axes=[1])
    logits = graph.dense(graph.reshape(attended, 1, units), units, len(STUDY_LABELS))
    return graph.serialize((1, WINDOW_MAPS, FEATURES), graph.node("Softmax", logits), (1, len(STUDY_LABELS)))


def time_study(windows: int = 15) -> dict[str, dict[str, float]]:
    """CPU milliseconds a window, of the network alone: the study's FFTs and resizing are left out."""
    backbone, head = OnnxRunner(mobilenet_v2()), OnnxRunner(bilstm_attention())
    images = np.random.default_rng(0).random((WINDOW_MAPS, *IMAGE_SHAPE), np.float32)
    features = np.zeros((1, WINDOW_MAPS, FEATURES), np.float32)

    def window_s(new_maps: int) -> float:
        start_s = time.process_time()
        for index in range(new_maps):
            features[:, index] = backbone.run(images[index])
        head.run(features)
        return time.process_time() - start_s

    window_s(WINDOW_MAPS)
    return {
        name: spread_ms([window_s(new_maps) for _ in range(windows)])
        for name, new_maps in (("whole", WINDOW_MAPS), ("cached", STRIDE_MAPS))
    }
