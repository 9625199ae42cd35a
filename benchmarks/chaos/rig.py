"""One chain: the daemon's process, a relay, Mosquitto and the ward, all on loopback."""

import json
import math
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

from benchmarks.chaos.ward import Ward
from tests.support.broker import Broker
from tests.support.proxy import Proxy

SITE = "chaos"
# When killed, Mosquitto goes back to its last save, and forgets what it has acknowledged since.
PERSISTENCE = "persistence true\nautosave_interval 5"


class Rig:
    def __init__(self, folder, visit_path):
        folder.mkdir(parents=True)
        self.folder = folder
        self.port = folder / "port"
        self.events = []  # what the daemons reported, in order
        self.watching_since_s = math.inf
        self.own_exits = []
        self.broker_lock = threading.Lock()
        self._disk_full_until_s = -math.inf
        self._command = [sys.executable, "-m", "benchmarks.chaos.victim", folder, visit_path]
        self._control = {"frames": None, "disk_full": False, "clock_offset_s": 0}
        self._control_lock = threading.Lock()
        self._stack = ExitStack()

    def __enter__(self):
        with self._stack:
            self._set_up()
            self._stack = self._stack.pop_all()
        return self

    def _set_up(self):
        enter = self._stack.enter_context
        settings = f"allow_anonymous true\n{PERSISTENCE}\npersistence_location {self.folder}/"
        self.broker = enter(Broker(self.folder, settings, embedded=False))
        self.proxy = enter(Proxy(self.broker.port))
        self.ward = enter(Ward(self.folder / "ward", self.broker, SITE))
        config = {
            "site": SITE,
            "source": {"port": str(self.port)},
            "mqtt": {"host": "127.0.0.1", "port": self.proxy.port},
            "state_dir": "state",
        }
        (self.folder / "config.yaml").write_text(json.dumps(config))
        self._log = enter((self.folder / "daemon.log").open("w", buffering=1))
        self.port.touch()
        self.visit_start_s = time.monotonic()
        self.set(visit_start_s=self.visit_start_s)
        self.start_daemon()
        self._stack.callback(self.kill_daemon)

    def __exit__(self, *_):
        self._stack.close()

    def set(self, **values):
        with self._control_lock:
            self._control.update(values)
            (self.folder / "control.new").write_text(json.dumps(self._control))
            (self.folder / "control.new").replace(self.folder / "control.json")

    def fill_disk(self, is_full):
        self._disk_full_until_s = math.inf if is_full else time.monotonic()
        self.set(disk_full=is_full)

    @property
    def disk_was_full_s(self):
        return min(self._disk_full_until_s, time.monotonic())

    def start_daemon(self):
        # Pipes, because the full disk would stop its writes to a file.
        self._daemon = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self._listener = threading.Thread(target=self._listen, args=(self._daemon.stdout,))
        self._listener.start()

    def kill_daemon(self):
        if self._daemon.poll() is not None:
            self.own_exits.append(self._daemon.returncode)
        self._daemon.kill()
        self._daemon.wait()
        self._listener.join()
        self.watching_since_s = math.inf

    def terminate_daemon(self):
        """Gives its exit code, and the seconds that it took."""
        start_s = time.monotonic()
        self._daemon.terminate()
        return self._daemon.wait(30), time.monotonic() - start_s

    def reported(self, event):
        return [each for each in list(self.events) if each["event"] == event]

    def _listen(self, lines):
        with lines:
            for line in lines:
                if not (line.startswith('{"event"') and line.endswith("}\n")):
                    self._log.write(line)
                    continue
                event = json.loads(line)
                self.events.append(event)
                if event["event"] == "state":
                    self.watching_since_s = min(self.watching_since_s, event["at_s"])
