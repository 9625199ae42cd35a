import pytest

from radard.alerts.incidents import PRIORITY
from radard.mqtt import outbox as outbox_module
from radard.mqtt.commands import MAX_COMMANDS, CommandInbox
from radard.mqtt.outbox import Outbox
from radard.mqtt.topics import Message

TEST = b'{"command": "test"}'


def alarm(kind):
    return Message("alarm", {"id": kind, "type": kind, "priority": PRIORITY[kind]})


def test_a_full_outbox_sheds_episodes_then_repeats_then_the_least_urgent(monkeypatch):
    monkeypatch.setattr(outbox_module, "MAX_KEPT", 4)
    outbox, shed = Outbox(), []
    outbox.post([alarm("LYD"), alarm("TEST"), alarm("LONG_LIE"), Message("episode", {"id": "episode"})])
    for kind in ("MOUNTING", "NO_MOVEMENT", "LONG_STAY"):
        before = outbox.kept()
        outbox.post([alarm(kind)])
        shed += [message.payload["id"] for message in before if message not in outbox.kept()]
    assert shed == ["episode", "LONG_LIE", "TEST"]


def test_labels_are_never_queued_and_only_the_latest_state_is():
    outbox = Outbox()
    outbox.post([Message("activity", {}), Message("state", {"n": 1}), Message("state", {"n": 2})])
    outbox.set_connected(True)
    assert list(iter(outbox.next_passing, None)) == [Message("state", {"n": 2})]


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"PRESS",
        b"\xff\xfe",
        b"[]",
        b"[" * 1000,
        b'{"command": "reboot"}',
        b'{"command": "resolve"}',
        b'{"command": "acknowledge", "incident": 7}',
        b'{"command": "maintenance", "minutes": -1}',
        b'{"command": "maintenance", "minutes": NaN}',
        b'{"command": "maintenance", "minutes": true}',
        b'{"command": "test", "schema": 2}',
        b'{"command": "test", "site": "next-door"}',
        b'{"command": "test", "password": "hunter2"}',
        TEST + b" " * 9000,
    ],
    ids=lambda payload: repr(payload[:50]),
)
def test_a_malformed_command_does_nothing_and_is_not_quoted(payload, caplog):
    inbox = CommandInbox("flat-12")
    inbox.receive(payload, retained=False, now_s=0)
    assert list(inbox.take()) == []
    assert "ignored a command" in caplog.text and "hunter2" not in caplog.text


def test_a_command_may_carry_the_envelope():
    inbox = CommandInbox("flat-12")
    inbox.receive(b'{"schema": 1, "site": "flat-12", "ts": "now", "t": 0, "command": "test"}', False, 0)
    assert [command.command for command in inbox.take()] == ["test"]


def test_a_flood_is_cut_short_and_logged_once(caplog):
    inbox = CommandInbox("flat-12")
    for _ in range(2 * MAX_COMMANDS):
        inbox.receive(TEST, retained=False, now_s=0)
    assert len(list(inbox.take())) == MAX_COMMANDS
    assert len(caplog.records) == 1
    inbox.receive(TEST, retained=False, now_s=11)
    assert len(list(inbox.take())) == 1
