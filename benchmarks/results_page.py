"""docs/results.md, from results.json."""

from radard.training import alarm_figures as names

# The least share, or of a fault the greatest.
TARGETS = {
    names.WITHIN_45: 0.995,
    names.WITHIN_15: 0.95,
    names.FLAT_WITHIN_10: 1.0,
    names.FOUND_DOWN: 1.0,
    names.FALSE_LYD: 0.001,
    names.FALSE_NO_MOVEMENT: 0.001,
    names.GTU_WITHIN_10: 0.98,
    names.EARLY_GTU: 0.0,
    names.PRESENCE_BEGINS: 1.0,
    names.PRESENCE_ENDS: 0.995,
    names.PRESENT_WHEN_EMPTY: 0.0,
    "MOUNTING": 0.0,
}
METHOD = """\
# Results

`make results` writes this page from `benchmarks/results.json`. **Every figure is simulated.** None is from a real bathroom.

## Alarms and presence

`make results MOTION=folder` plays {visits:,} seeded visits through the pipeline, as installations of 16 visits that carry
their state. Each has its own room and its own real board, with only height and tilt typed in, and those up to 5 cm and 5°
wrong. The people are test people, whom nothing was trained or tuned on. Every ordinary visit holds a bend to the floor,
motionless for up to 30 s, among flushes, washers, pets, curtains and neighbours: see [the simulator](simulator.md).

- A fall is **in view** where it ends within reach, and a walker there would stand 20 dB over the noise. Rows are of falls
  in view unless they say otherwise. Times run from when the trunk reaches the floor.
- `no_movement_s` is 30, so that a wrong presence shows within a visit.
- **Baseline** is the detection of 0.1.0, given a real board's defaults. **Fresh** is other installations, played once at the end.
- Brackets hold Wilson's 95% intervals.
"""


def page(results):
    latest = results.get("test") or results["baseline"]
    columns = {name.capitalize(): results[name] for name in ("test", "fresh", "baseline") if name in results}
    outcomes = {name: each["outcomes"] for name, each in columns.items()}
    rows = [
        [name, *(cell(each.get(name)) for each in outcomes.values()), verdict(name, share)]
        for name, share in latest["outcomes"].items()
    ]
    rows.append(
        [
            "Median time to LYD, flat on the floor",
            *(f"{c['median_delay_s']} s" for c in columns.values()),
            "5 s",
        ]
    )
    by_age = {"First": latest["first_visits"], "Later": latest["later_visits"]}
    by_age["First, baseline"] = results["baseline"]["first_visits"]
    ages = [[name, *(cell(each.get(name)) for each in by_age.values())] for name in TARGETS]
    scenes = [
        [tag.replace("_", " ").replace(":", ": "), *(cell(shares.get(name)) for name in names.BY_SCENE)]
        for tag, shares in latest["scenes"].items()
    ]
    return "\n".join(
        [
            METHOD.format(visits=latest["visits"]),
            table(["", *columns, "Target"], rows),
            "### An installation's first visit\n\nThen nothing has been learnt of the room or of the board.\n",
            table(["", *by_age], ages),
            "### By kind of scene\n\nA visit counts in the row of each thing that it holds.\n",
            table(["", *names.BY_SCENE], scenes),
        ]
    )


def cell(share):
    if not share:
        return ""
    (low, high), count, total = share["interval_95"], share["count"], share["of"]
    return f"{count}/{total}, {count / total:.1%} [{100 * low:.1f}, {100 * high:.1f}]"


def verdict(name, share):
    if name not in TARGETS:
        return ""
    target, reached = TARGETS[name], share["count"] / share["of"]
    is_met = reached <= target if name in names.FAULTS else reached >= target
    return f"{100 * target:g}%: {'met' if is_met else '**not met**'}"


def table(heads, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])
