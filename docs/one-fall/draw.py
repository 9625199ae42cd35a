"""Draws the pictures of docs/one-fall.md: python docs/one-fall/draw.py"""

import io
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy.special import expit

import radard
from radard.dsp import grid, profiles
from radard.recordings.labels import POSTURES

HERE = Path(__file__).parent
MOMENTS_S = {"Walking": 8.0, "Falling": 25.0, "Lying still": 32.0}
SNR_COLOURS = {"cmap": "magma", "vmin": 0, "vmax": 50, "shading": "nearest"}
matplotlib.rcParams.update({"font.size": 9, "legend.frameon": False})


def play(recording):
    """Each stage's output for every map, and the messages by their topics."""
    pipeline, stages, messages = radard.open_pipeline(recording), defaultdict(list), defaultdict(list)
    watch, latest = pipeline.watch, None
    for frame in recording.frames():
        for topic, payload in pipeline.on_frame(frame, frame.t_s):
            messages[topic].append(payload)
        if watch.state is latest:
            continue
        latest = watch.state
        outputs = {
            "t_s": frame.t_s,
            "snr_db": pipeline.range_profiles[profiles.SNR] * profiles.FULL_SCALE_DB,
            "Somebody is present": expit(latest.present),
            "Somebody is down": expit(latest.down),
            "They lie flat": latest.posture[POSTURES.index("flat")] * expit(latest.present),
            "height_m": latest.place_m[2] if latest.present > 0 else np.nan,
            "Down": 1.0 if watch.falls.bodies else watch.falls.down.level,
            "Up again": watch.falls.risen.level,
        }
        for name, value in outputs.items():
            stages[name].append(value)
    return {name: np.array(values) for name, values in stages.items()}, messages


def new_figure(height_inches):
    return Figure(figsize=(8, height_inches), layout="constrained")


def legend(axes):
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def draw_chirp(recording):
    frame = next(each for each in recording.frames() if each.t_s >= MOMENTS_S["Falling"])
    chirps, figure = frame.counts[0].astype(float), new_figure(2.3)
    samples, spectrum = figure.subplots(1, 2)
    samples.plot(chirps[0], linewidth=1)
    samples.set(title="One chirp of one antenna", xlabel="Sample", ylabel="ADC counts")
    for title, signal in (("All echoes", chirps - chirps.mean()), ("Moving echoes", chirps - chirps.mean(0))):
        power = (np.abs(np.fft.rfft(signal * np.hanning(signal.shape[1]))) ** 2).mean(axis=0)
        spectrum.plot(
            recording.profile.range_bin_m * np.arange(len(power)), 10 * np.log10(power), label=title
        )
    spectrum.set(title="The frame's range FFT", xlabel="Range (m)", ylabel="Power (dB)")
    legend(spectrum)
    return figure


def draw_maps(recording):
    maps, figure = list(radard.read_maps(recording)), new_figure(2.6)
    row = figure.subplots(1, len(MOMENTS_S), sharey=True)
    for axes, (title, t_s) in zip(row, MOMENTS_S.items()):
        radar_map = next(each.radar_map for each in maps if each.t_s >= t_s)
        mesh = axes.pcolormesh(grid.SPEEDS_M_S, grid.RANGES_M, radar_map[0], **SNR_COLOURS)
        axes.set(title=f"{title}, at {t_s:g} s", xlabel="Speed away (m/s)")
    row[0].set(ylabel="Range (m)")
    figure.colorbar(mesh, ax=row, label="SNR (dB)")
    return figure


def draw_profiles(stages):
    figure, snr_db = new_figure(3.2), stages["snr_db"]
    column = figure.subplots(2, 1, sharex=True)
    fastest_db = snr_db[:, [profiles.APPROACHING.stop - 1, profiles.RECEDING.stop - 1]].max(axis=1)
    shown = {"The fastest bands": fastest_db, "The breathing band": snr_db[:, profiles.BREATH]}
    for axes, (title, values) in zip(column, shown.items()):
        mesh = axes.pcolormesh(stages["t_s"], grid.RANGES_M, values.T, **SNR_COLOURS)
        axes.set(title=title, ylabel="Range (m)")
    column[-1].set(xlabel="Time (s)")
    figure.colorbar(mesh, ax=column, label="SNR (dB)")
    return figure


def draw_network(stages):
    figure = new_figure(2.8)
    probabilities, height = figure.subplots(2, 1, sharex=True)
    for title, style in (("Somebody is present", "-"), ("Somebody is down", "-"), ("They lie flat", "--")):
        probabilities.plot(stages["t_s"], stages[title], style, label=title)
    probabilities.set(ylabel="Probability")
    legend(probabilities)
    height.plot(stages["t_s"], stages["height_m"], color="black")
    height.set(xlabel="Time (s)", ylabel="Trunk height (m)", xlim=(0, stages["t_s"][-1]), ylim=(0, 1.5))
    return figure


def draw_evidence(stages, alarms):
    figure = new_figure(1.8)
    axes = figure.subplots()
    for title, colour in (("Down", "C1"), ("Up again", "C2")):
        axes.plot(stages["t_s"], stages[title], colour, label=title)
    for alarm in alarms:
        axes.axvline(alarm["t"], color="black", linewidth=0.8)
        axes.text(alarm["t"], 1.1, f" {alarm['type']}")
    axes.set(xlabel="Time (s)", ylabel="Evidence", xlim=(0, stages["t_s"][-1]), ylim=(-0.05, 1.35))
    legend(axes)
    return figure


def draw_labels(recording, activities):
    figure = new_figure(2.1)
    axes = figure.subplots()
    for index, segment in enumerate(recording.segments):
        times_s, title = (segment.start_s, segment.end_s), None if index else "What happened"
        axes.plot(times_s, [segment.label] * 2, "0.8", linewidth=9, solid_capstyle="butt", label=title)
    axes.plot(*zip(*((each["t"], each["label"]) for each in activities)), ".", label="Published label")
    axes.set(xlabel="Time (s)", xlim=(0, recording.duration_s))
    axes.margins(y=0.1)
    legend(axes)
    return figure


def save(name, figure):
    """With a palette, which keeps the files small."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    Image.open(png).convert("RGB").quantize(128).save(HERE / f"{name}.png", optimize=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "radard", "simulate", folder, "--script", "demo"], check=True)
        recording = radard.open_recording(folder)
        stages, messages = play(recording)
        save("chirp", draw_chirp(recording))
        save("maps", draw_maps(recording))
        save("profiles", draw_profiles(stages))
        save("network", draw_network(stages))
        save("evidence", draw_evidence(stages, messages["alarm"]))
        save("labels", draw_labels(recording, messages["activity"]))
        print(*recording.segments, sep="\n")
        print(*(f"{alarm['type']} at {alarm['t']} s" for alarm in messages["alarm"]), sep="\n")


if __name__ == "__main__":
    main()
