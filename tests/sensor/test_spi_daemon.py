"""A simulated fall, through the model of the chip, the reader's process and the daemon."""

from functools import partial

from radard.model.bundle import load_bundle
from radard.service.open_source import open_source
from tests.support.broker import Subscriber
from tests.support.children import prepare_children
from tests.support.daemon import running, site_config
from tests.support.fake_header import film_the_demo, fit_chip


def test_a_fall_on_the_header_raises_lyd(tmp_path, broker, monkeypatch):
    period_s, scene = film_the_demo(tmp_path / "film", until_s=32)
    prepare_children(partial(fit_chip, tmp_path, tmp_path / "film", period_s), monkeypatch)
    source = {"type": "spi", "device": tmp_path / "spidev0.0"}
    config = site_config(tmp_path, broker.config, source=source)
    with Subscriber(broker.config) as carer, running(config, load_bundle(), open_source(config)):
        alarm = carer.wait_for("alarm", lambda alarm: alarm["type"] == "LYD", timeout_s=120)
    assert alarm["t"] > scene.visit.descents[0].floor_s and alarm["evidence"]["height_m"] < 0.5
