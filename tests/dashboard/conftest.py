import pytest

from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from tests.support.broker import Subscriber


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker.config, "radard/#") as connected:
        yield connected


@pytest.fixture(scope="session")
def classifier():
    return Classifier(load_bundle())


@pytest.fixture
def home(tmp_path, classifier):
    from tests.support.linked import Linked  # needs the extras, which a conftest cannot skip for

    linked = Linked(tmp_path, classifier)
    linked.passes(15)
    return linked
