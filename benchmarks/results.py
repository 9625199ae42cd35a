"""`make results`: the simulated test visits through the pipeline, into results.json and docs/results.md."""

import argparse
import hashlib
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.figures import ROOT, record
from radard.common.atomic import write_atomically
from radard.common.progress import with_progress
from radard.evaluation.alarm_figures import figures
from radard.evaluation.alarm_suite import INSTALLATIONS, drawn_installation, play
from radard.evaluation.alarms import describe_alarms
from radard.model.bundle import load_bundle

# All that a cached visit depends on.
BEFORE_THE_CACHE = ("sim/**/*.py", "dsp/spectra.py", "dsp/pooling.py", "evaluation/spectra_cache.py")
SETS = {
    "test": ("test", range(INSTALLATIONS)),
    "fresh": ("test", range(1000, 1020)),
    "development": ("validation", range(INSTALLATIONS)),
}


def source_hash(patterns):
    paths = sorted(path for pattern in patterns for path in (ROOT / "radard").glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def played(split, motion, spectra, heard, number):
    path = heard / f"{split}-{number}.pickle"
    if not path.exists():
        visits = play(drawn_installation(split, number, motion), load_bundle(None), spectra)
        write_atomically(path, pickle.dumps(visits))
    return pickle.loads(path.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path)
    parser.add_argument("--set", choices=SETS, default="test", help="tune on development alone")
    parser.add_argument("--baseline", action="store_true", help="keep the figures as those to beat")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/radard/results")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    spectra = options.cache / source_hash(BEFORE_THE_CACHE)
    heard = spectra / f"{source_hash(['**/*.py'])}-{load_bundle(None).id}"
    heard.mkdir(parents=True, exist_ok=True)

    split, numbers = SETS[options.set]
    with ProcessPoolExecutor(options.jobs) as pool:
        parts = pool.map(partial(played, split, options.motion, spectra, heard), numbers)
        report = figures([visit for _ in with_progress(numbers, "Playing") for visit in next(parts)])
    print(describe_alarms(report))
    if options.set != "development":
        record("baseline" if options.baseline else options.set, report)


if __name__ == "__main__":
    main()
