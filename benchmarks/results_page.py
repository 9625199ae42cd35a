"""docs/results.md, from results.json."""

from benchmarks import methods
from radard.evaluation import alarm_outcomes as names
from radard.evaluation.alarm_figures import BY_SCENE, EMPTY_RATE, OCCUPIED_RATE

# The least share, or of a fault the greatest.
TARGETS = {
    names.IN_TIME: 0.995,
    names.FLAT_WITHIN_10: 0.99,
    names.FALSE_LYD: 0.001,
    names.IN_TIME_IN_COMPANY: 0.98,
    names.FALSE_LYD_IN_COMPANY: 0.005,
    names.GTU_WITHIN_10: 0.99,
    names.EARLY_GTU: 0.002,
    names.PRESENCE_BEGINS: 0.995,
    names.PRESENCE_ENDS: 0.995,
    names.FOUND_SITTING: 0.995,
    names.FIRST_FALL_DISTURBED: 0.99,
    names.LATER_FALLS_DISTURBED: 0.99,
    names.MOUNTING: 0.0,
}
MEDIAN_TARGET_S = 4.0
HEAD = """\
# Results

Each benchmark writes its figures to `benchmarks/results.json`, and this page from that. **Every accuracy
is simulated.** No figure is from a real bathroom, a live sensor or a Jetson.

## Alarms and presence
"""


def page(results):
    latest = results.get("test") or results["development"]
    by_age = latest["first_visits"], latest["later_visits"]
    ages = [[name, *(cell(each.get(name)) for each in by_age)] for name in TARGETS if name in by_age[0]]
    scenes = [
        [tag.replace("_", " ").replace(":", ": "), *(cell(shares.get(name)) for name in BY_SCENE)]
        for tag, shares in latest["scenes"].items()
    ]
    return "\n".join(
        [
            HEAD,
            methods.ALARMS,
            *(comparison(name, reports_of(results, name)) for name in methods.SETS),
            "### An installation's first visit\n\nThen nothing is known of the room or the board. "
            f"This table and the next are of the {'test' if 'test' in results else 'development'} set.\n",
            table(["", "First visit", "Later visits"], ages),
            "### By kind of scene\n\nA visit counts in the row of each thing that it holds.\n",
            table(["", *BY_SCENE], scenes),
            *(section(name, results[name]) for name in methods.OTHERS if name in results),
        ]
    )


def reports_of(results, set_name):
    """By their column's title, today's first."""
    keys = {"Now": set_name, "0.2.0": f"{set_name}_baseline"}
    return {title: results[key] for title, key in keys.items() if key in results}


def comparison(set_name, reports):
    title, method = methods.SETS[set_name]
    if not reports:
        return f"### {title}\n\n{method} **This code has not played it yet.**\n"
    latest = next(iter(reports.values()))
    shares, is_met = latest["outcomes"], (latest["median_delay_s"] or 99) <= MEDIAN_TARGET_S
    rows = [
        [name, *(cell(each["outcomes"].get(name)) for each in reports.values()), verdict(name, shares[name])]
        for name in (*TARGETS, *(name for name in shares if name not in TARGETS))
    ]
    medians = (f"{each['median_delay_s']} s" for each in reports.values())
    rows.append(["Median time to LYD, flat on the floor", *medians, met(f"{MEDIAN_TARGET_S:g} s", is_met)])
    for name, target in (
        (OCCUPIED_RATE, ""),
        (EMPTY_RATE, met("0", not latest["rates"][EMPTY_RATE]["count"])),
    ):
        rows.append([name, *(rate_cell(each["rates"][name]) for each in reports.values()), target])
    heads = ["", *reports, "Target"]
    if "strange" in set_name or "Now" not in reports:
        heads, rows = heads[:-1], [row[:-1] for row in rows]
    size = f"It has {latest['visits']:,} visits in {latest['hours']:.0f} hours."
    unplayed = "" if "Now" in reports else " Today's detection has not played it yet."
    return f"### {title}\n\n{method} {size}{unplayed}\n\n{table(heads, rows)}"


def section(name, figures):
    title, command, method = methods.OTHERS[name]
    rows = [[key, text] for key, text in figures.items() if key not in ("machine", "release")]
    age = f"**These figures are of release {figures['release']}.** " if "release" in figures else ""
    source = f"{age}`{command}`, on {figures['machine']}:"
    return f"## {title}\n\n{method}\n\n{source}\n\n{table(['', 'Result'], rows)}"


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
    return met(f"{100 * target:g}%", is_met)


def met(target, is_met):
    return f"{target}: {'met' if is_met else '**not met**'}"


def rate_cell(rate):
    (low, high), count, hours = rate["interval_95"], rate["count"], rate["hours"]
    return f"{count} in {hours:.1f} h, {count / hours:.2f} [{low:.2f}, {high:.2f}]"


def table(heads, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])
