"""What docs/results.md says of each benchmark: its title, its command and its method."""

ALARMS = """\
`make results MOTION=folder` plays seeded [days](simulator.md#days) from raw frames through the daemon's
pipeline, with its state carried. Only height, tilt and turn are typed in, and nobody in them was trained
on. Most ordinary visits hold a bend to the floor or a low seat, among pets, machines and neighbours, so
they are far harder than real ones. `RESULTS_ARGS='--set NAME'` chooses a set.

- **In time** is within 45 s of the trunk reaching the floor. For somebody who is found down, it is within
  60 s of the daemon's start.
- A fall is **in view** where it ends within reach, and a walker there would stand 20 dB over the noise.
  Rows are of falls in view, on boards that hang within 10° of their config, unless they say otherwise.
- A **disturbed board** is turned, knocked by 25° or hung again, and its config is left as it was.
- Presence has **begun** only if it was off before. `no_movement_s` is 30, so that a wrong presence shows
  within a visit.
- An **occupied hour** is an hour of visits without a fall. An alarm in the 45 s after a visit is the visit's.
- **0.2.0** is the detection of that release, which followed rules, on the same frames.
- Brackets hold 95% intervals, which allow for visits in one room failing together.
  [How it works](how-it-works.md#where-it-fails) gives the causes of the misses.
"""

SETS = {
    "development": (
        "The development set",
        "The network and the waits were chosen on this set, so it flatters them.",
    ),
    "strange_development": (
        "The strange development set",
        "Its physics, captured motion and one nuisance are never trained on. "
        "The target is half of 0.2.0's errors.",
    ),
    "test": ("The test set", "Nothing is chosen on this set."),
    "strange_test": ("The strange test set", "Nothing is chosen on this set."),
}

OTHERS = {
    "backstop": (
        "The backstop alone",
        "make backstop-figures MOTION=folder",
        """In each of 100 simulated rooms, somebody falls and lies for five minutes, or sits for as long. The
network has no say. Lies out of view are left out. The typed tilt is up to 10° wrong, and the board's
phase offsets add to that; `radard calibrate` measures both.""",
    ),
    "model": (
        "Activity labels",
        "make model-figures MOTION=folder",
        """Simulated scenes of test people, in rooms that the model has not seen. *Balanced accuracy* is the
mean of the labels' recalls. Brackets hold 95% intervals, by resampling people. Captured windows replay
a few clips in many rooms, so their intervals are too narrow. None of this can be set against the
study's figure, which is of real people.""",
    ),
    "held_out": (
        "Captured people of an unseen source",
        "make held-out-figures MOTION=folder",
        """The shipped recipe again, with every map of UI-PRMD's and ACCAD's performers cut out of its scenes.
Both models are scored on the test windows that show those sources. The first figure of each pair is the
better guide to people who were captured in another way, or who are real. Both were trained on an H200.""",
    ),
    "fine_tuning": (
        "Fine-tuning",
        "make fine-tuning-figures",
        """One resident at one simulated site outside the training ranges: a sensor at 2.3 m whose tilt is
10° off, with large phase errors, among bright walls. The only descents labelled are lie-downs. It is
judged on other visits by that resident, and on other people's scenes and falls elsewhere. Each arrow
runs from the shipped model to the fine-tuned one. Each fall is the first visit of a new installation,
in view or not, and counts within 15 s.""",
    ),
    "study": (
        "The study's backbones",
        "make study-figures",
        """Simulated under the study's conditions: one room, a level sensor at 1.27 m, its radar settings,
seven people and its ten labels. [The study](study.md#comparison) says what was shrunk.""",
    ),
    "commissioning": (
        "Mounting and calibration",
        "make commissioning-figures",
        """Simulated rooms and test people, with only the height typed in. *Learnt*: any turn, a tilt of 0°
to 40° and real boards' offsets, after ten ordinary visits. *Calibrated*: any turn and sign, a tilt
within 30° up or down, and phase errors to 0.5 rad, with three falls after the guided routine.
*Turned* and *knocked* (by 20° to 40°) have three falls and no calibration. `LYD` counts within 15 s.""",
    ),
    "chaos": (
        "Faults along the chain",
        "make chaos",
        """`radard run` reads a looped simulated fall from a fake board, and publishes through a relay and
Mosquitto to `radard dashboard`, which pages a webhook. Faults overlap, and a carer answers some
alarms. A fall is *destroyed* when the room's card is wiped before any copy has left the room, or when
both that and the dashboard's history go. A full disk is a file size limit of zero. This measures
delivery, and not detection.""",
    ),
    "soak": (
        "Soak",
        "make soak",
        """Frames go through the daemon to Mosquitto at full speed, with a fall every minute that nobody
answers. Memory is resident, without file-backed pages, against that after the first hour.""",
    ),
    "speed": (
        "Speed",
        "make speed",
        """From `radard bench --study`, on one thread. A window is 8 new frames, through to its messages. The
study's side counts only its network, while radard's counts everything. Commands are timed whole, by
the clock, on a simulated minute and on ten. **Nothing has been timed on a Jetson or a GPU.** A Nano's
core is about 12 times slower, as an estimate; a window comes every 400 ms.""",
    ),
    "spi": (
        "The SPI reader",
        "make spi-figures",
        """The reader's process, in real time beside the daemon, against a model of the chip and of the
kernel's driver. The model's own CPU time is taken out, and a real kernel's is not in. **No real chip
has been read.**""",
    ),
    "dashboard": (
        "The dashboard under load",
        "make dashboard-load",
        """Mosquitto, the dashboard, scripted rooms and headless Chromium, all on loopback. An alarm is timed
from publishing until its tile is drawn. Ten rooms' pages are opened with nothing cached.""",
    ),
    "simulator_speed": (
        "The simulator's speed",
        "make simulator-speed",
        """CPU seconds for each simulated minute, on ten visits with generated motion. The step from frames
to maps is the daemon's own front end.""",
    ),
    "realism_people": (
        "Simulated people against real ones",
        "make realism-people",
        """Thirty simulated residents sit, fall and lie still. The real figures are from other 60 GHz radars:
TI's Pose and Fall point clouds of five people, and two sitters before an Acconeer A121. *Rhythm* is the
share of a chest's movement that keeps one rate. The simulator was set from these, so this shows the fit
and is no independent test.""",
    ),
    "realism": (
        "The simulator against a real recording",
        "make realism RECORDING=folder",
        """`recording_2022_05_25_18_48_07` of jjustin/ec-international-2022 (one antenna, one person, not a
bathroom), and 24 simulated sites measured alike, in dB. The simulator's levels were set from it, so
this shows the fit and is no independent test.""",
    ),
}
