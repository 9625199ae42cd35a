import json
import os
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from radard.cli import replay


@pytest.mark.skipif("RADARD_RECORDINGS" not in os.environ, reason="RADARD_RECORDINGS is not set")
def test_with_no_config_a_real_walker_keeps_a_person_s_height():
    folder = Path(os.environ["RADARD_RECORDINGS"]) / "walk-three-antennas"
    result = CliRunner().invoke(replay.command, [str(folder), "--json"], catch_exceptions=False)
    messages = [json.loads(line) for line in result.stdout.splitlines()]
    seen = [each["payload"] for each in messages if each["topic"].endswith("/activity")]
    ranges_m, heights_m = np.array(
        [(a["range_m"], a["height_m"]) for a in seen if a["height_m"] is not None]
    ).T
    assert np.ptp(ranges_m) > 3
    assert 0.8 <= heights_m.min() <= heights_m.max() <= 1.5
    assert abs(np.polyfit(ranges_m, heights_m, 1)[0]) < 0.1
