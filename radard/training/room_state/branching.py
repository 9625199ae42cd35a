"""Lets a graph skip the work whose result it would throw away. A traced graph can't branch by itself."""

from __future__ import annotations

import onnx
from onnx import helper


def with_last_choice_lazy(graph_onnx: bytes) -> bytes:
    """The last Where becomes an If, with the work for its first case inside. Its condition is one value."""
    model = onnx.load_from_string(graph_onnx)
    nodes = list(model.graph.node)
    at = max(index for index, node in enumerate(nodes) if node.op_type == "Where")
    condition, dear, cheap = nodes[at].input
    needed = {condition, cheap, *(name for node in nodes[at + 1 :] for name in node.input)}
    always: list[onnx.NodeProto] = []
    only_if: list[onnx.NodeProto] = []
    for node in reversed(nodes[:at]):
        if needed.isdisjoint(node.output):
            only_if.insert(0, node)
        else:
            always.insert(0, node)
            needed.update(node.input)
    branches = {"then_branch": _branch("dear", only_if, dear), "else_branch": _branch("cheap", [], cheap)}
    choice = helper.make_node("If", [condition], nodes[at].output, **branches)
    model.graph.ClearField("node")
    model.graph.node.extend([*always, choice, *nodes[at + 1 :]])
    return model.SerializeToString()


def _branch(name: str, nodes: list[onnx.NodeProto], result: str) -> onnx.GraphProto:
    """TensorRT wants each branch's output to have a name of its own."""
    output = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
    return helper.make_graph([*nodes, helper.make_node("Identity", [result], [name])], name, [], [output])
