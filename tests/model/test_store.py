"""`radard model`, and what the daemon then loads."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from radard.cli import model as cli
from radard.common.errors import InputError
from radard.config.model import ModelConfig
from radard.model import bundle as bundle_module
from radard.model import store
from radard.model.opening import open_classifier
from tests.support.bundles import make_bundle


@pytest.fixture
def bundles(tmp_path, monkeypatch):
    """The shipped one, and two of the user's."""
    made = [make_bundle(tmp_path / f"bundle {seed}", seed=seed, weights=b"weights") for seed in range(3)]
    monkeypatch.setattr(bundle_module, "SHIPPED", made[0].folder)
    return made


@pytest.fixture
def radard_model(tmp_path, monkeypatch):
    monkeypatch.setattr(cli, "SYSTEMD_IS_RUNNING", tmp_path / "absent")
    (tmp_path / "config.yaml").write_text("state_dir: state\n")

    def run(*arguments):
        arguments = [*map(str, arguments), "--config", str(tmp_path / "config.yaml")]
        return CliRunner().invoke(cli.command, arguments, catch_exceptions=False).output

    return run


@pytest.fixture
def daemon(tmp_path):
    return lambda: open_classifier(ModelConfig(backend="cpu"), tmp_path / "state")


def test_installs_are_undone_in_order(bundles, radard_model, daemon):
    for bundle in (bundles[1], bundles[2], bundles[2]):
        assert bundle.id in radard_model("install", bundle.folder)
    shutil.rmtree(bundles[1].folder)
    shutil.rmtree(bundles[2].folder)
    assert daemon().bundle.id == bundles[2].id
    assert daemon().bundle.weights_path.read_bytes() == b"weights"
    for expected, origin in ((bundles[1], "installed"), (bundles[0], "shipped")):
        radard_model("rollback")
        shown = json.loads(radard_model("show", "--json"))
        assert (daemon().bundle.id, shown["id"], shown["origin"]) == (expected.id, expected.id, origin)
    with pytest.raises(InputError, match="nothing to roll back"):
        radard_model("rollback")


def test_a_rollback_says_how_to_undo_it(bundles, radard_model, daemon):
    radard_model("install", bundles[1].folder)
    kept = radard_model("rollback").splitlines()[0].split("radard model install ")[1]
    radard_model("install", kept)
    assert daemon().bundle.id == bundles[1].id


def test_a_damaged_bundle_changes_nothing(bundles, radard_model, daemon):
    radard_model("install", bundles[1].folder)
    (bundles[2].folder / "head.onnx").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        radard_model("install", bundles[2].folder)
    assert daemon().bundle.id == bundles[1].id


def test_a_full_disk_leaves_the_old_model_in_use(bundles, radard_model, daemon, monkeypatch):
    def fill_up(descriptor):
        raise OSError(28, "No space left on device")

    radard_model("install", bundles[1].folder)
    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(OSError, match="No space"):
        radard_model("install", bundles[2].folder)
    assert daemon().bundle.id == bundles[1].id


def test_the_shipped_model_stands_in_for_one_that_has_gone_bad(bundles, radard_model, daemon):
    radard_model("install", bundles[1].folder)
    (daemon().bundle.folder / "backbone.onnx").write_bytes(b"rot")
    assert daemon().bundle.id == bundles[0].id
    assert "backbone.onnx is damaged" in daemon().model_problem
    assert "backbone.onnx is damaged" in radard_model("show")
    radard_model("install", bundles[1].folder)
    assert (daemon().bundle.id, daemon().model_problem) == (bundles[1].id, None)


def test_a_newer_index_is_never_overwritten(bundles, radard_model, tmp_path):
    radard_model("install", bundles[1].folder)
    index = tmp_path / "state/models/installed.json"
    index.write_text('{"version": 2, "installed": {"a": 1}}')
    with pytest.raises(InputError, match="newer radard"):
        radard_model("install", bundles[2].folder)
    assert json.loads(index.read_text())["version"] == 2


def test_an_install_that_the_config_would_override_is_refused(bundles, radard_model, tmp_path):
    (tmp_path / "config.yaml").write_text("state_dir: state\nmodel: {path: bundle 2}\n")
    with pytest.raises(InputError, match=r"model\.path"):
        radard_model("install", bundles[1].folder)
    assert json.loads(radard_model("show", "--json"))["id"] == bundles[2].id


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_what_root_installs_belongs_to_the_owner_of_the_state(bundles, tmp_path):
    state = tmp_path / "state"
    state.mkdir()
    os.chown(state, 54321, 54321)
    store.ModelStore(state).install(bundles[1].folder)
    assert {path.stat().st_uid for path in state.rglob("*")} == {54321}
