"""Fits the model of the chip in the reader's process, and notes the CPU time that the model itself takes."""

import time

from tests.support.fake_header import FakeHeader, fit_chip


def fit_metered_chip(folder, film_path, period_s):
    ioctl, spent_s, noted_s = FakeHeader.ioctl, 0.0, 0.0

    def metered(*arguments):
        nonlocal spent_s, noted_s
        start_s = time.thread_time()
        ioctl(*arguments)
        spent_s += time.thread_time() - start_s
        if time.monotonic() - noted_s > 1:
            noted_s = time.monotonic()
            (folder / "model_s.new").write_text(str(spent_s))
            (folder / "model_s.new").replace(folder / "model_s")

    FakeHeader.ioctl = metered
    return fit_chip(folder, film_path, period_s)
