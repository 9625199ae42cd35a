import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import radard
from radard.cli import simulate


def test_the_manuals_example_finds_the_fall(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/integrate.md").read_text()
    (example,) = re.findall(r"```python\n(import radard\n.*?)```", manual, re.DOTALL)
    CliRunner().invoke(
        simulate.command, [str(tmp_path / "visit"), "--script", "demo"], catch_exceptions=False
    )
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True).splitlines()
    assert printed[0].endswith("(6, 48, 32)")
    assert [line.split()[-1] for line in printed[1:]] == ["LYD", "GTU"]


def test_every_name_is_there_and_no_other(tmp_path):
    assert [getattr(radard, name).__name__ for name in dir(radard)] == sorted(radard.__all__)
    assert not hasattr(radard, "Classifier")
    with pytest.raises(radard.InputError):
        radard.open_recording(tmp_path / "absent")
    assert radard.open_pipeline(radard.RadarProfile()).on_tick(0.0)[0].payload["present"] is False
