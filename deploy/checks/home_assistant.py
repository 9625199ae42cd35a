"""Runs the entities and the blueprint in a real Home Assistant, against Mosquitto and `radard run`.

Run it with a Python that has homeassistant and paho-mqtt, and give it radard's command:

    python deploy/checks/home_assistant.py .venv/bin/radard

Home Assistant gets only its MQTT and automation integrations, and everything listens on loopback.
"""

import asyncio
import json
import logging
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, const, core, loader
from homeassistant.setup import async_setup_component

BLUEPRINT = Path(__file__).parents[1] / "home-assistant" / "radard.yaml"
PERSON_DOWN, UNANSWERED = "binary_sensor.flat_12_person_down", "sensor.flat_12_unanswered"
WAIT_S = 180
STANDING_STILL = 0.02  # a speed at which the simulated visit hardly begins


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(*command):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


async def until(what, condition):
    deadline_s = time.monotonic() + WAIT_S
    while not condition():
        assert time.monotonic() < deadline_s, f"FAILED: {what}"
        await asyncio.sleep(0.05)
    print("ok:", what, flush=True)


class Rig:
    def __init__(self, folder, radard):
        self.folder, self.radard, self.port = folder, radard, free_port()
        self.told = []
        self.hass = None
        (folder / "blueprints/automation/radard").mkdir(parents=True)
        shutil.copy(BLUEPRINT, folder / "blueprints/automation/radard")
        (folder / "configuration.yaml").touch()

    def broker(self):
        (self.folder / "mosquitto.conf").write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
        return running("mosquitto", "-c", self.folder / "mosquitto.conf")

    def daemon(self, speed):
        config = {
            "site": "flat-12",
            "state_dir": "state",
            "source": {"type": "simulated", "speed": speed},
            "mqtt": {"host": "127.0.0.1", "port": self.port},
            "home_assistant": {"enabled": True},
        }
        (self.folder / "radard.yaml").write_text(json.dumps(config))
        return running(*self.radard, "run", "--config", self.folder / "radard.yaml")

    def retained_state(self):
        command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), "-t", "radard/flat-12/state"]
        return json.loads(subprocess.check_output([*command, "-C", "1", "-W", str(WAIT_S)]))

    @asynccontextmanager
    async def home_assistant(self):
        hass = self.hass = core.HomeAssistant(str(self.folder))
        hass.config.skip_pip = True
        loader.async_setup(hass)
        hass.config_entries = config_entries.ConfigEntries(hass, {})
        await bootstrap.async_load_base_functionality(hass)
        hass.auth = await auth.auth_manager_from_config(hass, [], [])
        hass.bus.async_listen("told", core.callback(lambda event: self.told.append(event.data)))
        inputs = {
            "unanswered": UNANSWERED,
            "person_down": PERSON_DOWN,
            "tell": [{"event": "told", "event_data": {"message": "{{ message }}", "urgent": "{{ urgent }}"}}],
            "remind_minutes": "/1",
            "offline_s": 2,
        }
        config = {
            "homeassistant": {},
            "http": {"server_host": "127.0.0.1", "server_port": free_port()},
            "mqtt": [],
            "automation": [{"use_blueprint": {"path": "radard/radard.yaml", "input": inputs}}],
        }
        try:
            for integration in config:
                assert await async_setup_component(hass, integration, config), integration
            if not hass.config_entries.async_entries("mqtt"):
                flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
                broker = {"broker": "127.0.0.1", "port": self.port}
                await hass.config_entries.flow.async_configure(flow["flow_id"], broker)
            self.told.clear()
            await hass.async_start()
            yield
        finally:
            await hass.async_stop(force=True)

    async def shows(self, entity, state):
        await until(f"{entity} is {state}", lambda: self.hass.states.is_state(entity, state))

    async def tells(self, words, urgent):
        def said():
            return [told for told in self.told if words in told["message"] and told["urgent"] is urgent]

        await until(f"the blueprint tells {words!r}", said)
        print("   ", said()[0]["message"])
        self.told.clear()

    async def press(self, button):
        entity = {"entity_id": f"button.flat_12_{button}"}
        await self.hass.services.async_call("button", "press", entity, blocking=True)

    async def publish_state(self, state):
        message = {"topic": "radard/flat-12/state", "payload": json.dumps(state), "retain": True}
        await self.hass.services.async_call("mqtt", "publish", message, blocking=True)


async def a_fall_and_then_a_dead_room(rig):
    with rig.daemon(speed=2):
        await rig.shows(PERSON_DOWN, "off")
        await rig.shows(PERSON_DOWN, "on")
    await rig.tells("flat-12: somebody is on the floor", urgent=True)
    await rig.tells("offline", urgent=True)


async def a_second_fall_while_the_first_is_open(rig):
    """The simulated visit has one fall, so the second is added to the room's own message."""
    state = rig.retained_state()
    (first,) = state["incidents"]
    seen = {**first, "acknowledged": True}
    await rig.publish_state({**state, "incidents": [seen]})
    await rig.shows(UNANSWERED, "0")
    rig.told.clear()
    await rig.publish_state({**state, "incidents": [seen, {**first, "incident": "second"}]})
    await until("a second fall is told", lambda: any("offline" not in told["message"] for told in rig.told))
    await rig.tells("on the floor", urgent=True)
    await rig.publish_state(state)


async def the_buttons(rig):
    await rig.shows(PERSON_DOWN, "on")
    await rig.press("acknowledge")
    await rig.shows(UNANSWERED, "0")
    await rig.press("resolve_as_a_false_alarm")
    await rig.shows(PERSON_DOWN, "off")
    assert [closure["outcome"] for closure in rig.retained_state()["closures"]] == ["no_fall"]
    await rig.press("pause")
    await rig.shows("binary_sensor.flat_12_paused", "on")
    await rig.press("resume")
    await rig.shows("binary_sensor.flat_12_paused", "off")
    await rig.press("test_alarm")
    await rig.tells("test alarm", urgent=False)
    assert rig.hass.states.get("event.flat_12_alarm").attributes["event_type"] == "TEST"
    await rig.shows(UNANSWERED, "1")  # the alarm comes a moment before the state that the button reads
    await rig.press("resolve")
    await rig.shows(UNANSWERED, "0")


class Complaints(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

    def emit(self, record):
        print("   ", record.levelname, record.name, self.format(record))
        if any(part in record.name for part in ("mqtt", "template", "automation", "blueprint")):
            self.lines.append(record.getMessage())


async def main():
    print("Home Assistant", const.__version__)
    logging.getLogger().addHandler(complaints := Complaints())
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        rig = Rig(Path(folder), sys.argv[1:])
        stack.enter_context(rig.broker())
        async with rig.home_assistant():
            await a_fall_and_then_a_dead_room(rig)
            await a_second_fall_while_the_first_is_open(rig)
        print("Home Assistant restarts, with a fall unanswered and the room offline")
        async with rig.home_assistant():
            await rig.tells("on the floor", urgent=True)
            await rig.tells("offline", urgent=True)  # only a reminder can tell this
            with rig.daemon(STANDING_STILL):
                await the_buttons(rig)
    assert not complaints.lines, complaints.lines
    print("All passed.")


if __name__ == "__main__":
    asyncio.run(main())
