import pytest

from tests.support.broker import Broker, Subscriber


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as running:
        yield running


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker.config, "radard/#") as connected:
        yield connected
