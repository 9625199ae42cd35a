import socket

from radard.config.mqtt import MqttConfig
from radard.mqtt.topics import Message
from tests.support.broker import Broker, Subscriber, needs_mosquitto, wait_until
from tests.support.link import kept, linked, state_of, wait_for_problem
from tests.support.proxy import Proxy

COMMAND_TOPIC = "radard/flat-12/command"


def ids(subscriber, topic):
    return [payload["id"] for payload in subscriber.payloads(topic)]


def test_alarms_wait_out_a_silent_line_in_order_and_ahead_of_episodes(broker):
    with Proxy(broker.port) as proxy, Subscriber(broker.config) as subscriber:
        with linked(MqttConfig(host="127.0.0.1", port=proxy.port, keepalive_s=2)) as link:
            subscriber.wait_for("availability")
            proxy.silent = True
            link.post([kept("episode", f"e{n}") for n in range(200)] + [kept("alarm", "0")])
            wait_for_problem(link, "broker")
            link.post([Message("activity", {"label": "WALK"}), *(kept("alarm", str(n)) for n in (1, 2, 3))])
            assert link.outbox.depth == 204
            proxy.silent = False
            wait_until(lambda: link.outbox.depth == 0)
        wait_until(lambda: len(set(ids(subscriber, "episode"))) == 200)
        assert list(dict.fromkeys(ids(subscriber, "alarm"))) == ["0", "1", "2", "3"]
        order = [each.topic for each in subscriber.received if each.topic.endswith(("alarm", "episode"))]
        assert order[:4] == ["radard/flat-12/alarm"] * 4
        assert not subscriber.payloads("activity")


def test_a_restarted_broker_gets_the_retained_topics_again_and_no_event_is_retained(broker):
    with linked(broker.config) as link:
        link.post([Message("presence", {"present": True}), state_of()])
        wait_until(lambda: link.is_connected)
        broker.kill()
        wait_for_problem(link, "can't be reached")
        link.post([kept("alarm", "a")])
        broker.start()
        wait_until(lambda: link.outbox.depth == 0)
        with Subscriber(broker.config) as late:
            assert late.wait_for("availability") == "online"
            assert late.wait_for("presence")["present"] and late.wait_for("state")
            assert not late.payloads("alarm")
    with Subscriber(broker.config) as later:
        assert later.wait_for("availability") == "offline"


def test_it_recovers_when_dns_appears(broker, monkeypatch):
    def no_dns(*_):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", no_dns)
    with linked(MqttConfig(port=broker.port)) as link:
        wait_for_problem(link, "can't be resolved")
        monkeypatch.undo()
        wait_until(lambda: link.is_connected and not link.problems())


@needs_mosquitto
def test_retained_and_oversized_commands_do_nothing(broker):
    with Subscriber(broker.config, "radard/+/availability") as carer:
        carer.publish(COMMAND_TOPIC, {"command": "test", "by": "before"}, retain=True)
        with linked(broker.config) as link:
            carer.wait_for("availability")
            carer.publish(COMMAND_TOPIC, {"command": "test", "by": "during"}, retain=True)
            carer.publish(COMMAND_TOPIC, '{"command": "test", "by": "huge"}' + " " * 1_000_000)
            carer.publish(COMMAND_TOPIC, {"command": "test", "by": "fresh"})
            assert [command.by for command in wait_until(lambda: list(link.commands.take()))] == ["fresh"]
            assert carer.payloads("availability") == ["online"]


def test_a_broker_without_mqtt_5_gets_alarms_and_sends_commands(tmp_path):
    with Broker(tmp_path, embedded=True) as broker, Subscriber(broker.config) as carer:
        carer.publish(COMMAND_TOPIC, {"command": "test", "by": "before"}, retain=True)
        with linked(broker.config) as link:
            link.post([kept("alarm", "a")])
            carer.wait_for("alarm")
            carer.publish(COMMAND_TOPIC, {"command": "test", "by": "fresh"})
            assert [command.by for command in wait_until(lambda: list(link.commands.take()))] == ["fresh"]


@needs_mosquitto
def test_two_devices_with_one_site_name_say_so_and_both_still_deliver(broker):
    with Subscriber(broker.config) as subscriber, linked(broker.config) as one, linked(broker.config) as two:
        one.post([state_of(epoch="one")]), two.post([state_of(epoch="two")])
        for name, link in (("one", one), ("two", two)):
            assert wait_for_problem(link, "flat-12")[0] == "duplicate_site"
            link.post([kept("alarm", name)])
        wait_until(lambda: set(ids(subscriber, "alarm")) == {"one", "two"})
