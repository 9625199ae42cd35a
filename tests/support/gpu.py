"""A pretend GPU for the real TensorRT worker, and the means to make it fail."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np

from radard.model import tensorrt
from radard.model.classifier import Classifier


class FakeGpu:
    """It knows the answers for `bundle`'s references, and for `maps` pushed in order."""

    def __init__(self, folder, monkeypatch, bundle, maps):
        self.folder = folder
        self.python = sys.executable
        folder.mkdir()
        monkeypatch.setenv("FAKE_GPU", str(folder))
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "fake_gpu"))
        monkeypatch.setattr(tensorrt, "worker_python", lambda: self.python)
        graphs = (bundle.backbone, bundle.head)
        self._settings = {
            "version": "8.2.1",
            "graphs": {_sha256(graph.onnx): graph.name for graph in graphs},
            "shapes": {
                graph.name: [(1, *graph.reference_inputs.shape[1:]), (1, graph.reference_outputs.shape[1])]
                for graph in graphs
            },
            "answers": _answers(bundle, maps),
        }
        self.configure()

    def configure(self, **settings):
        """version, device, absent, no_device."""
        self._settings.update(settings)
        (self.folder / "settings.json").write_text(json.dumps(self._settings))

    def inject(self, where, fault):
        """`where` is parse, build, load or run, then maybe -head or -backbone, then maybe -fp16 or -fp32."""
        (self.folder / "next").write_text(fault)
        (self.folder / "next").replace(self.folder / where)

    def heal(self, where):
        (self.folder / where).unlink()

    def builds(self):
        """[graph, precision, process id] of each build that has started."""
        log = self.folder / "builds.log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def _answers(bundle, maps):
    answers = {}
    classifier = Classifier(bundle)
    run_on_cpu = classifier.backends.run

    def run_and_note(graph, tensor):
        output = run_on_cpu(graph, tensor)
        answers[_sha256(tensor.tobytes())] = output[0].tolist()
        return output

    classifier.backends.run = run_and_note
    for radar_map in maps:
        classifier.push(radar_map, 0.0)
    for graph in (bundle.backbone, bundle.head):
        for case in graph.reference_inputs:
            run_and_note(graph, np.ascontiguousarray(case[None]))
    return answers


def _sha256(content):
    return hashlib.sha256(content).hexdigest()
