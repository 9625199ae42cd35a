"""`make results`: the simulated days through the pipeline, into results.json and docs/results.md."""

import argparse
import hashlib
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import radard
from benchmarks.figures import record
from radard.common.atomic import write_atomically
from radard.common.progress import with_progress
from radard.evaluation.alarm_figures import figures
from radard.evaluation.alarm_suite import drawn_installation, play
from radard.evaluation.alarms import describe_alarms
from radard.model.bundle import load_bundle
from radard.sim.scenes.installations import SETS


def source_hash():
    paths = sorted(Path(radard.__file__).parent.glob("**/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def played(set_name, motion, heard, number):
    path = heard / f"{set_name}-{number}.pickle"
    if not path.exists():
        write_atomically(
            path, pickle.dumps(play(drawn_installation(set_name, number, motion), load_bundle()))
        )
    return pickle.loads(path.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path)
    parser.add_argument("--set", choices=SETS, action="append", help="tune on development sets alone")
    parser.add_argument("--baseline", action="store_true", help="keep the figures as those to beat")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/radard/results")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    heard = options.cache / f"{source_hash()}-{load_bundle().id}"
    heard.mkdir(parents=True, exist_ok=True)

    for set_name in options.set or ("test", "strange_test"):
        numbers = range(SETS[set_name].installations)
        with ProcessPoolExecutor(options.jobs) as pool:
            parts = pool.map(partial(played, set_name, options.motion, heard), numbers)
            report = figures([day for _ in with_progress(numbers, "Playing") for day in next(parts)])
        print(describe_alarms(report))
        if options.baseline or "strange" in set_name:  # the page shows no more of these
            report = {key: report[key] for key in ("visits", "hours", "outcomes", "rates", "median_delay_s")}
        record(set_name + "_baseline" * options.baseline, report)


if __name__ == "__main__":
    main()
