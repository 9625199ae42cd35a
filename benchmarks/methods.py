"""What docs/results.md says of each benchmark: its title, its command, its method and its tables."""

HEAD = """\
# Results

**Every accuracy on this page is simulated.** No figure comes from a real bathroom, a live sensor or a
Jetson. The [glossary](glossary.md) explains the labels, the alarms and the terms.

## Headlines
"""

HEADLINES = {
    "development": "The alarm figures are of [the development set](#the-development-set). The network was "
    "chosen on that set, so they flatter it.",
    "test": "The alarm figures are of [the test set](#the-test-set), on which nothing was chosen.",
}

ALARMS = """\
Each benchmark records its figures in `benchmarks/results.json`, and `python -m benchmarks.figures` writes
this page from that file.

## Alarms and presence

`make results MOTION=folder` plays seeded, [simulated days](simulator.md#days) from raw frames through the
daemon's pipeline, which keeps its state from one visit to the next. `RESULTS_ARGS='--set NAME'` chooses a
set. The config gives the board's height, tilt and turn, and no calibration is run. None of the simulated
people was used in training. Most ordinary visits (those without a fall) include a bend to the floor or a
low seat, among pets, machines and neighbours, so they are meant to be far harder than real visits.

- A **fall alarm** is `LYD` (lying down), and `GTU` (getting up) reports the recovery.
- An alarm is **in time** if it comes within 45 s of the trunk reaching the floor. For somebody who is
  already down, it must come within 60 s of the daemon's start.
- A fall is **in view** if it ends within range, at a place where a walking person would have a
  signal-to-noise ratio of 20 dB. Unless a row says otherwise, it counts only falls in view, and only boards
  that hang within 10° of their config.
- A **disturbed board** was turned, knocked by 25° or hung again, and its config was left as it was.
- An entry **turns presence on** only if presence was off before it. `no_movement_s` is set to 30, so that
  a wrong presence shows within one visit.
- An **occupied hour** is an hour of visits without a fall. An alarm in the 45 s after a visit counts
  against that visit.
- The column **Release 0.2.0** is that release's rule-based detection, on the same frames.
- The **95% intervals** allow for visits in one room failing together.

[How it works](how-it-works.md#where-it-fails) gives the causes of the errors.
"""

SETS = {
    "development": (
        "The development set",
        "The network and the waiting times were chosen on this set, so it flatters them.",
    ),
    "strange_development": (
        "The strange development set",
        "A strange set has physics, captured motion and one source of clutter that training never uses. "
        "Its target is half of the errors of release 0.2.0.",
    ),
    "test": ("The test set", "Nothing was chosen on this set."),
    "strange_test": (
        "The strange test set",
        "This is a second strange set, with the same target. Nothing was chosen on it.",
    ),
}

FIRST_VISITS = """\
### An installation's first visit

On its first visit, the daemon knows nothing yet about the room. This table is of the {} set.
"""

SCENES = """\
### By kind of scene

A visit counts in the row of its [script](simulator.md) and of each thing in its room. This table is of the
{} set.
"""

OTHERS = {
    "backstop": (
        "The backstop alone",
        "make backstop-figures MOTION=folder",
        """In each of 100 simulated rooms, somebody either falls and lies for five minutes, or sits for as
long. People who lie out of view are left out. Unless a row says otherwise the network is ignored, although
in the daemon [it can delay the backstop](how-it-works.md#the-backstop). The configured tilt is up to 10°
wrong, and the board's phase offsets add to that error. `radard calibrate` measures both.""",
    ),
    "teaching": (
        "Learning from marked false alarms",
        "make teaching-figures MOTION=folder",
        """Each room has the strange set's physics, and its clothes rack made 8 dB louder. It also has one
habit: the resident sits on a stool or a chair or bends, or the dog has a nap. The habit recurs, each time
a little shifted, turned, faster or slower. A room is taken if that alarms falsely about every second time.
Five clips are marked as no fall, and [`radard train`](pilot.md#teach-a-room) makes a bundle of them.
The habit then recurs eight times under both bundles, each time followed by an empty room and then by a
fall. A room that still counts as occupied 35 s after the habit counts as a false alarm too. Half of the
falls are on the habit's own place, and in half the rack is stirring. `alerts.resolve_recheck_s` is 1 s for
these, so that no answer hides the next alarm. A real cause will vary more than this habit does,
and a lesson does nothing for a cause that it has not seen.""",
    ),
    "model": (
        "Activity labels",
        "make model-figures MOTION=folder",
        """The model labels simulated scenes of test people, in rooms that it has not seen. A label's *recall*
is the share of its windows that were labelled rightly, and *balanced accuracy* is the mean of the recalls.
*Captured* motion was recorded from real performers, and the rest is generated. The intervals come from
resampling people. Captured windows replay a few clips in many rooms, so their intervals are too narrow.
None of this can be compared with the study's accuracy, which was measured on real people.""",
    ),
    "held_out": (
        "Captured people of an unseen source",
        "make held-out-figures MOTION=folder",
        """The activity network is trained without three whole sources of motion capture. UI-PRMD serves to
choose between models, and ACCAD and NW-UCLA only judge. Simulated people act out those sources' clips in
rooms that the network has not seen, and only the windows that show a clip are scored. The recalls are of
ACCAD and NW-UCLA. Captured sitters get up again at once, so `REST` is mostly a captured seated pose that is
held still. These figures are the best guide here to people who move in ways that the model has not met.""",
    ),
    "fine_tuning": (
        "Fine-tuning",
        "make fine-tuning-figures",
        """The model is fine-tuned on one resident at one simulated site that lies outside the training
ranges. Its sensor hangs at 2.3 m among strongly reflecting walls, with a tilt that is 10° off and large
phase errors. The only labelled descents are deliberate lie-downs. The model is judged on other visits by
that resident, and on other people's scenes and falls elsewhere. Each fall is the first visit of a new
installation, whether in view or not, and must alarm within 15 s.""",
    ),
    "study": (
        "The study's backbones",
        "make study-figures",
        """These scenes are simulated under the study's conditions: one room, a level sensor at 1.27 m, its
radar settings, seven people and its ten labels. [The study](study.md#comparison) says what was scaled
down.""",
    ),
    "commissioning": (
        "Mounting and calibration",
        "make commissioning-figures",
        """Rooms and test people are simulated, and a fall must alarm within 15 s. There are four kinds of
board:

- A *learnt* board has any turn, a tilt of 0° to 40° and real boards' phase offsets. Only its height is
  configured, and it is judged after ten ordinary visits.
- A *calibrated* board has any turn and sign of phase, a tilt within 30° up or down, and phase errors of
  up to 0.5 rad. Only its height is configured, and three falls follow the guided routine.
- A *turned* board and a *knocked* board (by 20° to 40°) each see three falls without a calibration.""",
    ),
    "chaos": (
        "Faults along the chain",
        "make chaos",
        """This measures the delivery of alarms, not their detection. `radard run` reads a looped, simulated
fall from a fake board. It publishes through a relay and Mosquitto to `radard dashboard`, which pages a
webhook. Injected faults overlap, and a scripted carer answers some alarms. An alarm is *destroyed*, and not
counted as lost, if the room's storage card is wiped before any copy has left the room, or if both the card
and the dashboard's history are wiped. A full disk is imitated by a file size limit of zero.""",
    ),
    "soak": (
        "Soak",
        "make soak",
        """Simulated frames go through the daemon to Mosquitto at full speed, with a fall every minute that
nobody answers. Memory is the resident size without file-backed pages, and its growth is counted from the
end of the first hour.""",
    ),
    "speed": (
        "Speed",
        "make speed",
        """`radard bench --study` times a window on one thread, from its 8 new frames to its messages, and the
middle run of three is shown. For the study's layout only the network is timed, while for radard everything
is. Commands are timed whole, by the wall clock. **Nothing has been timed on a Jetson or a GPU.** A Jetson
Nano's core is estimated to be 12 times slower than this one, and a window is due every 400 ms.

The time is spread over some hundreds of small array operations, so no one change gains much. The front
end alone takes nearly all that a speed-up of 80 times would allow. It can't rest in an empty room, because
the backstop reads it. Neither 8-bit weights nor buffers bound in advance make the networks faster on x86.""",
    ),
    "spi": (
        "The SPI reader",
        "make spi-figures",
        """The reader's process runs in real time beside the daemon, against a software model of the chip and
of the kernel's driver. A real kernel's CPU time is not included. **No real chip has been read.**""",
    ),
    "dashboard": (
        "The dashboard under load",
        "make dashboard-load",
        """Mosquitto, the dashboard, scripted rooms and headless Chromium all run on one machine. An alarm is
timed from its publication until its tile is drawn. Then ten rooms' pages are opened on a long history,
with nothing cached.""",
    ),
    "simulator_speed": (
        "The simulator's speed",
        "make simulator-speed",
        """Times are CPU seconds for each simulated minute, over ten visits with generated motion. The step
from frames to maps is the daemon's own front end.""",
    ),
    "realism_people": (
        "Simulated people against real ones",
        "make realism-people",
        """Thirty simulated residents sit, fall and lie still. The real figures come from other 60 GHz radars:
Texas Instruments' Pose and Fall point clouds of five people, and two people seated before an Acconeer
A121. *Rhythm* is the share of a chest's movement that keeps to one rate. The simulator was tuned to these
data, so this shows the fit and is not an independent test.""",
    ),
    "realism": (
        "The simulator against a real recording",
        "make realism RECORDING=folder",
        """The real recording is `recording_2022_05_25_18_48_07` of jjustin/ec-international-2022. It has one
antenna and one person, and is not of a bathroom. The same measurements are made at 24 simulated sites.
*Ghosts* are multipath echoes behind the person. The simulator's levels were tuned to this recording, so
this shows the fit and is not an independent test.""",
    ),
}

# How a benchmark's "name: text" is parted into one figure to a cell: a pattern whose {} match anything, the
# headings of its table, and its rows. A target goes with the first row.
PLAIN = "Figure | Result"
RECALLS = "Label | Recall | Windows | Recall on captured motion | Captured windows | Performers"
TUNED = "Measure | Shipped model | Fine-tuned | Windows"
LAYOUTS = (
    ("Model: {}, on {} scenes", PLAIN, "Model | {0}", "Scenes | {1}"),
    (
        "Balanced accuracy, all motion: {} of {} windows",
        PLAIN,
        "Balanced accuracy of the activity labels | {0}",
        "Windows | {1}",
    ),
    ("The same with the body in view: {}", PLAIN, "Balanced accuracy with the body in view | {0}"),
    (
        "Captured motion, of labels that five performers show: {}: {} of {} windows",
        PLAIN,
        "Balanced accuracy on captured motion, for labels with five performers ({0}) | {1}",
        "Captured windows of those labels | {2}",
    ),
    ("The worst of those labels: {}", PLAIN, "The lowest recall among those labels | {0}"),
    (
        "Captured motion, of all its labels: {}",
        PLAIN,
        "Balanced accuracy on captured motion, for all its labels | {0}",
    ),
    ("{}: all; captured; performers: {} of {}; none; {}", RECALLS, "{0} | {1} | {2} |  | 0 | {3}"),
    ("{}: all; captured; performers: {} of {}; {} of {}; {}", RECALLS, "{0} | {1} | {2} | {3} | {4} | {5}"),
    ("`{}`, of {}: {}", "Label | Recall | Windows", "`{0}` | {2} | {1}"),
    (
        "Balanced accuracy at {}: {} [{}, {}] → {} [{}, {}], of {} windows",
        TUNED,
        "Balanced accuracy at {0} | {1} | {4} | {7}",
        "Its 95% interval at {0} | {2} to {3} | {5} to {6}",
    ),
    ("The error there is cut by: {}", PLAIN, "Share of the site's errors that fine-tuning removes | {0}"),
    ("Falls that alarm at {}: {}/{} → {}/{}", TUNED, "Falls that alarm at {0} | {1} of {2} | {3} of {4}"),
    ("Splits; test windows: {}; {}", PLAIN, "Splits by person | {0}", "Test windows | {1}"),
    (
        "{}: {} [{}, {}] balanced; worst {}, {}; `LYD`↔`GTU` {}",
        "Backbone | Balanced accuracy | Its 95% interval | Worst label | Its recall"
        " | `LYD` taken for `GTU`, or the reverse",
        "{0} | {1} | {2} to {3} | {4} | {5} | {6}",
    ),
    (
        "A linear probe of {}: {} on new people; {} on people it has seen",
        PLAIN,
        "A linear probe of {0}, on new people | {1}",
        "The same probe, on people it has seen | {2}",
    ),
    (
        "{}, {}: {}, median {} m, worst {} m",
        "Board and height | Result | Median error | Worst error",
        "{0}: {1} | {2} | {3} m | {4} m",
    ),
    (
        "Calibrated, LYD, {}: {}; given the true mounting: {}",
        PLAIN,
        "Calibrated: falls that alarm ({0}) | {1}",
        "The same falls ({0}), given the true mounting | {2}",
    ),
    (
        "{}, first ends in LYD or MOUNTING: {}; in view: {}",
        PLAIN,
        "{0}: first falls that raise `LYD` or `MOUNTING` | {1}",
        "{0}: the same, for first falls in view | {2}",
    ),
    (
        "{}, later ones end in LYD: {}; in view: {}",
        PLAIN,
        "{0}: later falls that raise `LYD` | {1}",
        "{0}: the same, for later falls in view | {2}",
    ),
    ("Calibrated, {}: {}", PLAIN, "Calibrated: {0} | {1}"),
    ("{}, the turn is right{}: {}", PLAIN, "{0}: the turn is right{1} | {2}"),
    ("Faults: {}: {}", PLAIN, "Faults injected | {0}", "Their kinds | {1}"),
    (
        "Falls raised: {}: {} paged, {} answered first, {} destroyed",
        PLAIN,
        "Fall alarms raised | {0}",
        "Of those, paged | {1}",
        "Of those, answered before a page was due | {2}",
        "Of those, destroyed | {3}",
    ),
    ("Falls lost: {}", PLAIN, "Fall alarms lost on the way to a carer, under injected faults | {0}"),
    ("Blind minutes not shown: {}", PLAIN, "Minutes of a blind sensor that the dashboard did not show | {0}"),
    (
        "Kills on the floor without exactly one page: {}",
        PLAIN,
        "Daemons killed with somebody down, after which there was not exactly one page | {0}",
    ),
    ("Threads; open files: {}; {}", PLAIN, "Threads | {0}", "Open files | {1}"),
    ("CPU time of a window, p50, in the middle run of three: {}", PLAIN, "Median CPU time of a window | {0}"),
    (
        "Of that: front end, backbone, head, {}the rest: {}, {}, {}, {}",
        PLAIN,
        "Of that, the front end | {1} ms",
        "Of that, the backbone | {2} ms",
        "Of that, the head | {3} ms",
        "Of that, the rest | {4} ms",
    ),
    (
        "The study's layout: {}, {} radard's",
        PLAIN,
        "Speed-up of a window over the study's layout | {1}",
        "CPU time of the study's layout | {0}",
    ),
    (
        "The same with cached features: {}, {} radard's",
        PLAIN,
        "Speed-up over the study's layout with cached features | {1}",
        "CPU time of the study's layout with cached features | {0}",
    ),
    (
        "Last frame to message, p50 and p99: {} and {} ms",
        PLAIN,
        "Median time from a window's last frame to its message | {0} ms",
        "The 99th percentile of that time | {1} ms",
    ),
    ("`{}: {} s and {} s", "Command | On a simulated minute | On ten minutes", "`{0} | {1} s | {2} s"),
    (
        "CPU time: {} of a core, {} with the model",
        PLAIN,
        "The reader's share of a core | {0}",
        "The same, with the model of the chip | {1}",
    ),
    (
        "Load: {} rooms, {} messages a second for {}",
        PLAIN,
        "Live rooms | {0}",
        "Messages a second | {1}",
        "Length of the run | {2}",
    ),
    (
        "The dashboard: {} of a core, {}",
        PLAIN,
        "The dashboard's share of a core | {0}",
        "The dashboard's memory | {1}",
    ),
    (
        "Alarm to page, p50 and p99: {} and {} s",
        PLAIN,
        "Time from an alarm to its tile, at the 99th percentile | {1} s",
        "The median of that time | {0} s",
    ),
    (
        "History: {} rooms, {} days, {} episodes, {}",
        PLAIN,
        "Rooms in the history | {0}",
        "Days in the history | {1}",
        "Episodes in the history | {2}",
        "Size of the history | {3}",
    ),
    (
        "A room's page, and its year, at worst: {} and {} s",
        PLAIN,
        "Longest time to open a room's page | {0} s",
        "Longest time to draw its year | {1} s",
    ),
    (
        "Export of the episodes of one room, and of all: {} and {} s",
        PLAIN,
        "Time to export one room's episodes | {0} s",
        "Time to export all rooms' episodes | {1} s",
    ),
    ("From {}: {}, and {} in 0.2.0", "Figure | Result | Release 0.2.0", "From {0} | {1} | {2}"),
    (
        "{}: Real: {}, for up to {}. Simulated: {}, and 99% of spells end within {} s.",
        "Measure | Real | Simulated",
        "{0} | {1} | {3}",
        "{0}: the longest spell (of simulated spells, the 99th percentile) | {2} | {4} s",
    ),
    (
        "A lying body is silent: Real: {}, and once for {}. Simulated: {}, and once for {} s.",
        "Measure | Real | Simulated",
        "A lying body gives no moving echo | {0} | {2}",
        "The longest such silence | {1} | {3} s",
    ),
    ("{}: Real: {}. Simulated: {}.", "Measure | Real | Simulated", "{0} | {1} | {2}"),
    (
        "{}: Real {}; simulated {}, from {} to {}",
        "Level in dB | Real | Median simulated site | Lowest site | Highest site",
        "{0} | {1} | {2} | {3} | {4}",
    ),
)
