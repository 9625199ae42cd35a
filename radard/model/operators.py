"""Whether TensorRT 8.2, the newest on a Jetson Nano, can take a graph. Needs the onnx package."""

from __future__ import annotations

from typing import Iterator

import onnx

MAX_OPSET = 13
MAX_IR_VERSION = 7  # what the oldest ONNX Runtime built for the Nano's GPU loads

# Those of onnx-tensorrt 8.2's supported operators that a static feed-forward or recurrent network may need.
OPERATORS = frozenset(
    """
    Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast Ceil Clip Concat Constant ConstantOfShape
    Conv ConvTranspose Cos DepthToSpace Div Dropout Einsum Elu Equal Erf Exp Expand Flatten Floor Gather Gemm
    GlobalAveragePool GlobalMaxPool Greater GRU HardSigmoid Identity If InstanceNormalization LeakyRelu Less
    Log LogSoftmax LSTM MatMul Max MaxPool Mean Min Mul Neg Not Or Pad Pow PRelu Range ReduceL2 ReduceMax
    ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize Selu Shape Sigmoid Sin Slice
    Softmax Softplus SpaceToDepth Split Sqrt Squeeze Sub Sum Tanh Tile Transpose Unsqueeze Where
    """.split()  # noqa: SIM905
)


def tensorrt_problems(graph_onnx: bytes) -> list[str]:
    """Every reason why TensorRT 8.2 would refuse the graph; empty when none is known."""
    model = onnx.load_from_string(graph_onnx)
    problems = list(_format_problems(model))
    for node in model.graph.node:
        problems.extend(_node_problems(node))
    return sorted(set(problems))


def _format_problems(model: onnx.ModelProto) -> Iterator[str]:
    if model.ir_version > MAX_IR_VERSION:
        yield f"IR version {model.ir_version} is above {MAX_IR_VERSION}"
    for opset in model.opset_import:
        if opset.domain in ("", "ai.onnx") and opset.version > MAX_OPSET:
            yield f"opset {opset.version} is above {MAX_OPSET}"
    for value in (*model.graph.input, *model.graph.output):
        tensor = value.type.tensor_type
        if tensor.elem_type != onnx.TensorProto.FLOAT:
            yield f"{value.name} is not float32"
        if not all(dimension.dim_value > 0 for dimension in tensor.shape.dim):
            yield f"{value.name} has a dynamic shape"


def _node_problems(node: onnx.NodeProto) -> Iterator[str]:
    attributes = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    if node.op_type not in OPERATORS or node.domain not in ("", "ai.onnx"):
        yield f"operator {node.op_type} is not on the list for TensorRT 8.2"
    elif node.op_type == "If":
        for branch in attributes.values():
            for inner in branch.node:
                yield from _node_problems(inner)
    elif node.op_type == "Resize" and attributes.get("mode") == b"cubic":
        yield "Resize must be nearest or linear"
    elif node.op_type == "Einsum" and b"..." in attributes["equation"]:
        yield "Einsum must have no ellipsis"
    elif node.op_type in ("LSTM", "GRU") and attributes.get("direction") == b"bidirectional":
        activations = attributes.get("activations", [])
        if activations[: len(activations) // 2] != activations[len(activations) // 2 :]:
            yield f"{node.op_type} must have the same activations in both directions"
