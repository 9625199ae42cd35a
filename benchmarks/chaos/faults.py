"""The faults. Each kind strikes from its own thread at its own random moments, so they overlap."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.chaos.rig import SITE

ROUND_S = 45.0
LONG_OUTAGE_S = 11.0
MAX_OUTAGE_S = 120.0
SENSOR_FAULTS = ("unplug", "frozen", "garbage")


class Storm:
    def __init__(self, rig, seed):
        self.struck = Counter()
        self.long_outages_s = []  # when each ended
        self._rig = rig
        self._seed = seed

    def run(self, rounds):
        per_round = {
            self._kill_daemon: 3,
            self._kill_broker: 3,
            self._silence_line: 2,
            self._break_sensor: 3,
            self._fill_disk: 3,
            self._jump_clock: 4,
            self._ask_for_test_alarm: 45,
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
        self._rig.kill_daemon()
        time.sleep(rng.uniform(0, 1))
        self._rig.start_daemon()
        return "daemon killed"

    def _kill_broker(self, rng, _serial):
        self._rig.broker.kill()
        time.sleep(rng.uniform(0.2, 5))
        self._rig.broker.start()
        return "broker killed"

    def _silence_line(self, rng, _serial):
        self._rig.proxy.silent = True
        time.sleep(rng.uniform(0.5, 8))
        self._rig.proxy.silent = False
        return "line silent"

    def _fill_disk(self, rng, _serial):
        self._rig.set(disk_full=True)
        time.sleep(rng.uniform(1, 6))
        self._rig.set(disk_full=False)
        return "disk full"

    def _jump_clock(self, rng, _serial):
        self._rig.set(clock_offset_s=rng.choice([-1, 1]) * 10 ** rng.uniform(1, 8.5))
        return "clock jump"

    def _break_sensor(self, rng, serial):
        """The first of every three lasts until one daemon has had more than 10 s of it."""
        kind, rig = SENSOR_FAULTS[(serial + serial // 3 + self._seed) % 3], self._rig
        if kind == "unplug":
            rig.port.unlink()
        else:
            rig.set(frames=kind)
        start_s = time.monotonic()
        time.sleep(rng.uniform(0.2, 3))
        if serial % 3 == 0:
            while time.monotonic() < min(
                max(start_s, rig.watching_since_s) + LONG_OUTAGE_S, start_s + MAX_OUTAGE_S
            ):
                time.sleep(0.1)
            self.long_outages_s.append(time.monotonic())
        rig.port.touch()
        rig.set(frames=None)
        return f"sensor {kind}"

    def _ask_for_test_alarm(self, rng, _serial):
        """No fault, but traffic: the falls alone would give an alarm only twice a minute."""
        command = '"test"' if rng.random() < 0.8 else '"acknowledge", "incident": "all"'
        self._rig.carer.client.publish(f"radard/{SITE}/command", f'{{"command": {command}}}')
