"""The faults. Each lane strikes from its own thread at its own random moments, so they overlap."""

import json
import random
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.chaos.rig import SITE
from tests.support.broker import Subscriber
from tests.support.daemon import SPOILT

ROUND_S = 45.0
BLIND_MINUTE_S, BLIND_MINUTE_EVERY = 65.0, 24
SENSOR_FAULTS = ("unplug", "frozen", "garbage", *SPOILT)
OVERSIZE_COMMANDS, OVERSIZE_BYTES, HUGE_BYTES = 20, 17_000, 2_000_000


class Storm:
    def __init__(self, rig, seed):
        self.struck = Counter()
        self.blind_s = []  # spans
        self.room_forgot_s, self.ward_forgot_s = [], []
        self._rig = rig
        self._seed = seed

    def run(self, rounds):
        per_round = {
            self._kill_daemon: 2,
            self._kill_broker: 3,
            self._kill_dashboard: 1,
            self._silence_line: 2,
            self._break_sensor: 3,
            self._fill_disk: 4,
            self._fill_dashboards_disk: 4,
            self._jump_clock: 6,
            self._fail_pager: 3,
            self._send_rubbish: 3,
            self._be_a_twin: 1,
            self._answer: 8,
        }
        with ThreadPoolExecutor(len(per_round)) as pool:
            lanes = [pool.submit(self._lane, strike, count, rounds) for strike, count in per_round.items()]
        for lane in lanes:
            lane.result()

    def _lane(self, strike, per_round, rounds):
        rng, start_s = random.Random(f"{self._seed}{strike.__name__}"), time.monotonic()
        moments_s = sorted(rng.uniform(0, rounds * ROUND_S) for _ in range(per_round * rounds))
        for serial, moment_s in enumerate(moments_s):
            time.sleep(max(start_s + moment_s - time.monotonic(), 0.2))
            if name := strike(rng, serial):
                self.struck[name] += 1

    def _kill_daemon(self, rng, _serial):
        rig, name = self._rig, rng.choice(["daemon killed"] * 4 + ["new card", "state truncated"])
        was_unsaved = time.monotonic() - rig.disk_was_full_s < 3
        rig.kill_daemon()
        if name == "new card":
            shutil.rmtree(rig.folder / "state", ignore_errors=True)
        elif name == "state truncated":
            for path in rig.folder.glob("state/state.db"):
                path.write_bytes(path.read_bytes()[: rng.choice([0, 3000])])
        if was_unsaved or name != "daemon killed":
            self.room_forgot_s.append(time.monotonic())
        time.sleep(rng.uniform(0, 1))
        rig.start_daemon()
        return name

    def _kill_dashboard(self, rng, _serial):
        ward, is_damaged = self._rig.ward, rng.random() < 0.25
        ward.kill()
        for path in ward.folder.glob("state/dashboard/*.sqlite") if is_damaged else ():
            content = path.read_bytes()
            start = rng.randrange(len(content) + 1)
            path.write_bytes(content[:start] + rng.randbytes(64) + content[start + 64 :])
            self.ward_forgot_s.append(time.monotonic())
        time.sleep(rng.uniform(0, 3))
        ward.start()
        return "history damaged" if is_damaged else "dashboard killed"

    def _kill_broker(self, rng, _serial):
        with self._rig.broker_lock:
            self._rig.broker.kill()
            time.sleep(rng.uniform(0.2, 4))
            self._rig.broker.start()
        return "broker killed"

    def _silence_line(self, rng, _serial):
        self._rig.proxy.silent = True
        time.sleep(rng.uniform(0.5, 8))
        self._rig.proxy.silent = False
        return "line silent"

    def _fill_disk(self, rng, _serial):
        self._rig.fill_disk(True)
        time.sleep(rng.uniform(1, 4))
        self._rig.fill_disk(False)
        return "room's disk full"

    def _fill_dashboards_disk(self, rng, _serial):
        self._rig.ward.fill_disk(True)
        time.sleep(rng.uniform(1, 4))
        self._rig.ward.fill_disk(False)
        return "dashboard's disk full"

    def _jump_clock(self, rng, _serial):
        self._rig.set(clock_offset_s=rng.choice([-1, 1]) * 10 ** rng.uniform(1, 8.5))
        return "clock jump"

    def _fail_pager(self, rng, _serial):
        self._rig.ward.pager_works = False
        time.sleep(rng.uniform(1, 5))
        self._rig.ward.pager_works = True
        return "pager down"

    def _break_sensor(self, rng, serial):
        kind, rig, start_s = rng.choice(SENSOR_FAULTS), self._rig, time.monotonic()
        if kind == "unplug":
            rig.port.unlink()
        else:
            rig.set(frames=kind)
        time.sleep(BLIND_MINUTE_S if serial % BLIND_MINUTE_EVERY == 3 else rng.uniform(0.2, 3))
        self.blind_s.append((start_s, time.monotonic()))
        rig.port.touch()
        rig.set(frames=None)
        return f"sensor {kind}"

    def _send_rubbish(self, rng, _serial):
        with self._rig.broker_lock, Subscriber(self._rig.broker.config, "nothing") as vandal:
            if rng.random() < 0.5:
                vandal.publish("radard/other/activity", bytes(HUGE_BYTES))
                return "huge message"
            for _ in range(OVERSIZE_COMMANDS):
                vandal.publish(f"radard/{SITE}/command", bytes(OVERSIZE_BYTES))
            return "oversize commands"

    def _be_a_twin(self, rng, serial):
        """As a second device with the site's name: it takes the client id, and says that all is well."""
        state = {"schema": 1, "site": SITE, "incidents": [], "epoch": f"twin{serial}", "seq": 1}
        with self._rig.broker_lock, Subscriber(self._rig.broker.config, "nothing", f"radard-{SITE}") as twin:
            twin.client.publish(f"radard/{SITE}/state", json.dumps(state), qos=1, retain=True)
            time.sleep(rng.uniform(0.1, 0.5))
        return "twin device"

    def _answer(self, rng, _serial):
        """No fault, but a carer, who leaves most falls to the pager."""
        ward = self._rig.ward
        for incident in ward.looks[-1][1]["incidents"]:
            if rng.random() < (0.15 if incident["type"] == "LYD" else 0.5):
                ward.press(rng.choice(["acknowledge", "resolve"]), incident["incident"])
