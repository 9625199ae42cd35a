"""From a trained network to a bundle, and from a bundle back to weights."""

from __future__ import annotations

import io
import warnings
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from radard.common.errors import InputError
from radard.dsp.grid import MAP_SHAPE
from radard.model.bundle import Bundle, write_bundle
from radard.model.memory import STATES
from radard.model.operators import MAX_IR_VERSION, MAX_OPSET, tensorrt_problems
from radard.training.cache import load_arrays
from radard.training.memory import MemoryStep
from radard.training.network import Network
from radard.training.settings import Settings
from radard.training.trainer import Trained


def export_bundle(
    trained: Trained, folder: Path, trained_on: dict[str, Any], reference_maps: np.ndarray
) -> Bundle:
    settings, head, memory = trained.settings, trained.network.head, trained.network.memory
    window = torch.zeros(1, settings.window_maps, head.lstm.input_size)
    return write_bundle(
        folder,
        backbone_onnx(trained.backbone),
        to_onnx(nn.Sequential(head, nn.Softmax(1)), window, "features", "probabilities"),
        labels=settings.labels,
        map_period_s=settings.map_period_s,
        window_maps=settings.window_maps,
        stride_maps=settings.stride_maps,
        trained_on={**trained_on, "settings": asdict(settings)},
        reference_maps=reference_maps,
        weights=None if settings.is_pretrained else to_npz(trained.network),
        memory_onnx=_memory_onnx(MemoryStep(memory)) if memory else None,
        memory_windows=settings.memory_windows if memory else None,
    )


def _memory_onnx(step: MemoryStep) -> bytes:
    return to_onnx(step, torch.zeros(1, STATES, sum(step.widths)), "before", "after")


def backbone_onnx(backbone: nn.Module) -> bytes:
    return to_onnx(backbone, torch.zeros(1, *MAP_SHAPE), "map", "features")


def to_onnx(module: nn.Module, example: Tensor, input_name: str, output_name: str) -> bytes:
    exported = io.BytesIO()
    try:
        with warnings.catch_warnings():
            # The tracing exporter is deprecated, but its successor starts at opset 18. It also
            # warns of every shape that it fixes, which is what TensorRT needs.
            warnings.simplefilter("ignore")
            torch.onnx.export(
                module.cpu().eval(),
                (example,),
                exported,  # type: ignore[arg-type]
                input_names=[input_name],
                output_names=[output_name],
                opset_version=MAX_OPSET,
                dynamo=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise InputError(f"this network cannot be exported for TensorRT 8.2: {error}") from error
    model = onnx.load_from_string(exported.getvalue())
    model.ir_version = MAX_IR_VERSION
    with torch.no_grad():
        output_shape = module(example).shape
    # The exporter cannot always infer the output's shape, though it is fixed.
    model.graph.output[0].CopyFrom(
        onnx.helper.make_tensor_value_info(output_name, onnx.TensorProto.FLOAT, output_shape)
    )
    graph = model.SerializeToString()
    problems = tensorrt_problems(graph)
    if problems:
        raise InputError(f"this network cannot be exported for TensorRT 8.2: {'; '.join(problems)}")
    return graph


def to_npz(network: nn.Module) -> bytes:
    archive = io.BytesIO()
    np.savez(archive, **{name: values.cpu().numpy() for name, values in network.state_dict().items()})
    return archive.getvalue()


def import_weights(bundle: Bundle) -> tuple[Settings, dict[str, Tensor]]:
    """What `export_bundle` stored for training to go on from."""
    if bundle.weights_path is None:
        raise InputError(f"{bundle.folder} holds no weights to go on from: only compact backbones keep them")
    try:
        stored = bundle.manifest.trained_on["settings"]
        settings = Settings(**{**stored, "own_labels": tuple(stored.get("own_labels", ()))})
        weights = {
            name: torch.from_numpy(values) for name, values in load_arrays(bundle.weights_path).items()
        }
        network = Network(settings).eval()
        # Those of 0.2.0 and before have learnt no pose.
        weights = {**{key: each for key, each in network.state_dict().items() if "_pose." in key}, **weights}
        network.load_state_dict(weights)
        features = network.backbone(torch.from_numpy(bundle.backbone.reference_inputs)).detach().numpy()
        if not np.allclose(features, bundle.backbone.reference_outputs, rtol=1e-2, atol=1e-2):
            raise ValueError("they give other features than the bundle's own backbone")
    except (KeyError, TypeError, ValueError, RuntimeError, zipfile.BadZipFile) as error:
        raise InputError(f"the weights in {bundle.folder} do not fit this radard's network") from error
    return settings, weights
