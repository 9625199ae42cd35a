import pytest

# Counts the looped tunes that are playing, as the browser's own audio API sees them.
WATCH_SOUND = """
const { start, stop } = AudioBufferSourceNode.prototype;
let playing = 0;
const show = (change) => (document.documentElement.dataset.tunes = playing += change);
AudioBufferSourceNode.prototype.start = function () {
  if (this.loop && this.buffer.getChannelData(0).some((sample) => sample > 0.3)) show(1);
  start.call(this);
};
AudioBufferSourceNode.prototype.stop = function () { show(-1); stop.call(this); };
addEventListener("DOMContentLoaded", () => show(0));
"""


@pytest.fixture(scope="module")
def browser():
    from tests.support.dashboard import chromium  # needs the extras, which a conftest cannot skip for

    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page(has_touch=True) as opened:
        opened.add_init_script(WATCH_SOUND)
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
    assert errors == []


@pytest.fixture
def client(broker, tmp_path):
    from tests.support.dashboard import dashboard

    with dashboard(broker.config, tmp_path) as running:
        yield running
