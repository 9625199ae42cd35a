"""The SPI reader beside the running daemon, in real time, against the model of the chip."""

import tempfile
import time
from functools import partial
from pathlib import Path

import click
import psutil

from benchmarks.figures import against, record
from benchmarks.metered_chip import fit_metered_chip
from radard.model.bundle import load_bundle
from radard.service.open_source import open_source
from tests.support.broker import Broker, wait_until
from tests.support.children import prepare_children
from tests.support.daemon import running, site_config
from tests.support.fake_header import film_the_demo


@click.command(help=__doc__)
@click.option("--seconds", default=600, show_default=True)
def main(seconds):
    with tempfile.TemporaryDirectory() as name, Broker(folder := Path(name)) as broker:
        period_s, _ = film_the_demo(folder / "film")
        prepare_children(partial(fit_metered_chip, folder, folder / "film", period_s))
        config = site_config(folder, broker.config, source={"type": "spi", "device": folder / "spidev0.0"})
        source, times_s = open_source(config), []
        read = source.read
        source.read = lambda: (frame := read(), times_s.append(frame.t_s))[0]
        with running(config, load_bundle(), source):
            wait_until(lambda: len(times_s) > 100)
            (reader,) = [
                each for each in psutil.Process().children() if "reader_child" in str(each.cmdline())
            ]

            def spent_s():
                model_s = float((folder / "model_s").read_text())
                return time.monotonic(), sum(reader.cpu_times()[:2]), model_s

            before = spent_s()
            time.sleep(seconds)
            wall_s, cpu_s, model_s = (after - at for after, at in zip(spent_s(), before))
    due = round((times_s[-1] - times_s[0]) / source.profile.frame_period_s) + 1
    cpu_share, lost = (cpu_s - model_s) / wall_s, due - len(times_s)
    figures = {
        "CPU time": against(
            f"{cpu_share:.1%} of a core, {cpu_s / wall_s:.1%} with the model", "3%", cpu_share <= 0.03
        ),
        f"Frames lost in {seconds} s": against(f"{lost} of {due:,}", "under 0.1%", lost < due / 1000),
    }
    record("spi", figures)


main()
