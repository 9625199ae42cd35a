"""CPU time from a scene to its maps, against that of release 0.2.0 on the same scripts and machine."""

import json
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from benchmarks.figures import ROOT, against, record
from radard.training.room_state.pool import profiles_of, training_day

RELEASE = "552de3d"
ROUNDS, DAYS = 3, 6
TIMED = """
import json, time
from radard.dsp.front_end import FrontEnd
from radard.sim.source import SimulatedSource, make_scene

spent = {"frames": 0.0, "maps": 0.0, "minutes": 0.0}
for seed, script in enumerate(["demo", *["ordinary", "fall", "dog", "fall:beside_carer", "balanced"] * 2]):
    scene = make_scene(script, seed, seed)
    front_end, started_s = FrontEnd(scene.site.profile, scene.site.declared), time.process_time()
    spent = dict.fromkeys(spent, 0.0) if seed == 1 else spent  # the first warms up
    for frame in iter(SimulatedSource(scene).read, None):
        rendered_s = time.process_time()
        [each.radar_map for each in front_end.push(frame)]
        spent["frames"] += rendered_s - started_s
        started_s = time.process_time()
        spent["maps"] += started_s - rendered_s
    spent["minutes"] += scene.visit.duration_s / 60
print(json.dumps([spent["frames"] / spent["minutes"], spent["maps"] / spent["minutes"]]))
"""


def timed(tree):
    return json.loads(
        subprocess.run([sys.executable, "-c", TIMED], cwd=tree, capture_output=True, check=True).stdout
    )


def main():
    with tempfile.TemporaryDirectory() as old:
        archive = Path(old, "release.tar")
        subprocess.run(["git", "archive", "--output", archive, RELEASE, "radard"], cwd=ROOT, check=True)
        with tarfile.open(archive) as files:
            files.extractall(old, filter="data")
        rounds = [(timed(old), timed(ROOT)) for _ in range(ROUNDS)]
    before, now = (min(each, key=sum) for each in zip(*rounds))
    started_s = time.process_time()
    minutes = sum(profiles_of(training_day(number, None))[0][-1] for number in range(DAYS)) / 60
    day_s, gain = (time.process_time() - started_s) / minutes, sum(before) / sum(now)
    figures = {
        "From a scene to its frames": f"{now[0]:.3f} s, and {before[0]:.3f} s in 0.2.0",
        "From those frames to their maps": f"{now[1]:.3f} s, and {before[1]:.3f} s in 0.2.0",
        "Both, against 0.2.0": against(f"{gain:.1f} times as fast", "3", gain >= 3),
        "A day for training, from its seed to its inputs": f"{day_s:.2f} s",
    }
    record("simulator_speed", figures)


if __name__ == "__main__":
    main()
