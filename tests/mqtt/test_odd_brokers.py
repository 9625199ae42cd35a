"""What the standard lets a broker do, and what Mosquitto does beyond it."""

import pytest

from radard.mqtt import link as link_module
from radard.mqtt import session
from radard.mqtt.outbox import Outbox
from radard.mqtt.topics import Message
from tests.support.broker import Broker, Subscriber, needs_mosquitto, wait_until
from tests.support.link import kept, linked, state_of, wait_for_problem
from tests.support.odd_broker import disconnect, odd_broker, puback

COMMAND_TOPIC = "radard/flat-12/command"


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(session, "RETRY_S", 0.2)
    monkeypatch.setattr(link_module, "RETRY_S", (0.02,))
    monkeypatch.setattr(link_module, "IDLE_S", 0.05)
    monkeypatch.setattr(link_module, "FLUSH_S", 0.05)


@needs_mosquitto
def test_an_alarm_for_nobody_is_reported_and_sent_again_while_it_is_listed(broker):
    with linked(broker.config) as link:
        link.post(
            [kept("alarm", "over"), kept("alarm", "open"), kept("episode", "e"), state_of("over", "open")]
        )
        wait_until(lambda: link.outbox.unheard == 2 and link.outbox.depth == 0)
        assert wait_for_problem(link, "nobody subscribes")[0] == "no_subscriber"
        link.post([state_of("open")])
        assert link.outbox.kept() == [kept("alarm", "open")]
        with Subscriber(broker.config) as late:
            assert late.wait_for("alarm")["id"] == "open"
            wait_until(lambda: not link.problems() and not link.outbox.kept())


def test_unheard_alarms_stay_few_and_go_ahead_of_a_new_one():
    outbox = Outbox()
    outbox.post([state_of("fall")])
    for serial, kind in enumerate(["LYD", *["LONG_LIE"] * 50, "GTU"]):
        outbox.post([Message("alarm", {"id": str(serial), "incident": "fall", "type": kind})])
        sent = [message.payload["id"] for message in outbox.oldest("alarm", 8, but_not=())]
        for key in sent:
            outbox.put_off("alarm", key, is_unheard=True)
    assert sent == ["0", "50", "51"] and outbox.oldest("alarm", 8, but_not=()) == []


@needs_mosquitto
@pytest.mark.parametrize("limit", ["message_size_limit", "max_packet_size"])
def test_a_broker_with_a_size_limit_gets_each_message_as_whole_as_it_can(tmp_path, limit):
    plotted, hopeless = kept("alarm", "plotted"), kept("alarm", "x" * 2000)
    plotted.payload["evidence"] = {"height_m": 0.2, "trace": [[-1.5, 0.25]] * 200}
    with Broker(tmp_path, f"allow_anonymous true\n{limit} 1000") as broker, Subscriber(
        broker.config
    ) as carer, linked(broker.config) as link:
        link.post([hopeless, plotted, state_of("plotted", closures=[{"n": n} for n in range(200)])])
        assert carer.wait_for("alarm")["evidence"] == {"height_m": 0.2}
        assert carer.wait_for("state")["closures"][-1] == {"n": 199}
        wait_for_problem(link, "too large")
        assert carer.payloads("availability") == ["online"] and hopeless in link.outbox.kept()


@needs_mosquitto
@pytest.mark.parametrize("size_bytes", [20_000, 300_000])
def test_oversized_commands_do_not_leave_the_room_deaf(broker, size_bytes):
    with Subscriber(broker.config, "radard/+/availability") as carer, linked(broker.config) as link:
        carer.wait_for("availability")
        for _ in range(25):
            carer.publish(COMMAND_TOPIC, "x" * size_bytes)
        carer.publish(COMMAND_TOPIC, {"command": "test"})
        wait_until(lambda: list(link.commands.take()))
        refusals = [answer.refusal for answer in link.commands.take_refused()]
        assert refusals == ["too_long"] * 25 * (size_bytes < session.MAX_INCOMING_BYTES)


def test_a_puback_reason_outside_the_standard_is_a_refusal():
    reasons = {"alarm": 0xA5}
    broker = odd_broker(lambda topic, key: puback(key, reasons.get(topic.split("/")[-1], 0)))
    with broker as config, linked(config) as link:
        link.post([kept("alarm", "a")])
        wait_for_problem(link, "0xA5")
        assert link.outbox.depth == 1
        reasons.clear()
        wait_until(lambda: link.outbox.depth == 0 and not link.problems())


def test_a_packet_that_paho_cannot_parse_costs_only_the_connection():
    answers = [b"\x90\x04\x00\x01\x00\x77"]  # a SUBACK with no known reason
    with odd_broker(lambda _, key: answers.pop() if answers else puback(key)) as config, linked(
        config
    ) as link:
        link.post([kept("alarm", "a")])
        wait_until(lambda: link.outbox.depth == 0)


def test_the_brokers_receive_maximum_is_kept_with_a_place_for_alarms():
    owed = []
    broker = odd_broker(lambda topic, _: owed.append(topic.split("/")[-1]) or b"", b"\x21\x00\x03")
    with broker as config, linked(config) as link:
        link.post([kept("episode", f"e{serial}") for serial in range(9)])
        wait_until(lambda: len(owed) == 2)
        link.post([kept("alarm", str(serial)) for serial in range(9)])
        wait_until(lambda: len(owed) >= 3)
    assert owed == ["availability", "episode", "alarm"]


@pytest.mark.parametrize(
    ("reason", "kind", "words"),
    [
        (0x8E, "duplicate_site", "another device"),
        (0x97, "broker", "keeps closing the connection (Quota exceeded)"),
    ],
)
def test_repeated_disconnections_are_reported_by_their_reason(reason, kind, words):
    with odd_broker(lambda *_: disconnect(reason)) as config, linked(config) as link:
        assert wait_for_problem(link, words)[0] == kind
        assert {found for found, _ in link.problems()} <= {kind, "broker"}


@needs_mosquitto
def test_a_broker_that_keeps_crashing_is_no_twin(broker):
    with linked(broker.config) as link:
        link.post([state_of()])
        for _ in range(4):
            wait_until(lambda: link.is_connected)
            broker.kill()
            broker.start()
        wait_until(lambda: link.is_connected)
        assert "duplicate_site" not in dict(link.problems())
