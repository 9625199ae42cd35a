import pytest

from tests.support.broker import Subscriber


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker.config, "radard/#") as connected:
        yield connected
