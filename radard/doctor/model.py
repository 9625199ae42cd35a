"""The model, and what it runs on."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any, Iterator, Sequence

from radard.common.errors import InputError
from radard.config import Config
from radard.doctor.finding import Finding
from radard.model.classifier import Classifier
from radard.model.opening import choose_bundle

JETSON_MARK = Path("/etc/nv_tegra_release")
ENGINE_BUILD_S = 600.0
_GPU_REMEDY = (
    "check that /usr/bin/python3 can import tensorrt, that the user is in the group video, "
    "and that memory is free; then restart the service"
)


def check_model(config: Config, health: dict[str, Any] | None) -> Iterator[Finding]:
    """Beside a running service, its own word counts: it has other rights, and may have fallen back since."""
    if health:
        yield _describe(health["model"]["id"], health["model"]["trained_on"])
        yield _judge_backend(config, health["backend"], health["backend_problems"])
        return
    try:
        choice = choose_bundle(config.model, config.state_dir)
        bundle = choice.bundle.verified()
    except (InputError, OSError) as error:
        yield Finding("model", "fail", str(error), "correct model.path, or install radard again")
        yield Finding("back end", "skip", "needs the model")
        return
    if choice.problem:
        yield Finding("model", "fail", choice.problem, "install it again, or run radard model rollback")
    else:
        yield _describe(bundle.id, str(bundle.manifest.trained_on.get("data", "unknown")))
    try:
        with closing(Classifier(bundle, config.model.backend, config.state_dir / "engines")) as classifier:
            classifier.backends.wait_until_settled(ENGINE_BUILD_S)
            backend, problems = classifier.backend_name, classifier.backend_problems
    except InputError as error:
        yield Finding("back end", "fail", str(error), f"set model.backend to auto, or {_GPU_REMEDY}")
    else:
        yield _judge_backend(config, backend, problems)


def _describe(model_id: str, trained_on: str) -> Finding:
    return Finding("model", "ok", f"{model_id}, trained on {trained_on} data")


def _judge_backend(config: Config, backend: str, problems: Sequence[str]) -> Finding:
    wanted = config.model.backend
    expects_gpu = wanted != "cpu" and (wanted != "auto" or JETSON_MARK.exists())
    if backend != "cpu" or not expects_gpu:
        return Finding("back end", "ok", backend)
    if not problems:
        remedy = "the first start builds GPU engines for some minutes: run radard doctor again then"
        return Finding("back end", "fail", "the model is still on the CPU", remedy)
    return Finding("back end", "fail", f"the model fell back to the CPU: {'; '.join(problems)}", _GPU_REMEDY)
