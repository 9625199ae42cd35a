"""The real `radard run` on a fake board. It prints a JSON line for each alarm and state that it posts."""

import json
import resource
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.chaos.board import Control, fit_board
from radard.cli.main import main
from radard.mqtt.link import BrokerLink
from tests.support.children import prepare_children


def limit_files(values):
    max_bytes = 0 if values["disk_full"] else resource.RLIM_INFINITY
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, resource.RLIM_INFINITY))


def report_posts():
    post = BrokerLink.post

    def report_and_post(link, messages):
        for topic, payload in messages:
            if topic in ("alarm", "state"):
                print(json.dumps({"event": topic, "at_s": time.monotonic(), "payload": payload}), flush=True)
        post(link, messages)

    BrokerLink.post = report_and_post


if __name__ == "__main__":
    folder, visit_path = map(Path, sys.argv[1:])
    control = Control(folder, limit_files)
    true_time = time.time
    time.time = lambda: true_time() + control.values["clock_offset_s"]
    prepare_children(partial(fit_board, folder, visit_path))
    report_posts()
    sys.argv = ["radard", "run", "--config", str(folder / "config.yaml")]
    main()
