"""docs/results.md, from results.json."""

from benchmarks import methods
from radard.evaluation import alarm_figures as names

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
HEAD = """\
# Results

Each benchmark writes its figures to `benchmarks/results.json`, and this page from that. **Every accuracy
is simulated.** No figure is from a real bathroom, a live sensor or a Jetson.

## Alarms and presence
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
            "5 s: met" if latest["median_delay_s"] <= 5 else "5 s: **not met**",
        ]
    )
    by_age = {"First": latest["first_visits"], "Later": latest["later_visits"]}
    by_age["First, baseline"] = results["baseline"]["first_visits"]
    ages = [[name, *(cell(each.get(name)) for each in by_age.values())] for name in TARGETS]
    scenes = [
        [tag.replace("_", " ").replace(":", ": "), *(cell(shares.get(name)) for name in names.BY_SCENE)]
        for tag, shares in latest["scenes"].items()
        if any(name in shares for name in names.BY_SCENE)
    ]
    return "\n".join(
        [
            HEAD,
            methods.ALARMS.format(visits=latest["visits"]),
            table(["", *columns, "Target"], rows),
            "### An installation's first visit\n\nThen nothing is known of the room or the board.\n",
            table(["", *by_age], ages),
            "### By kind of scene\n\nA visit counts in the row of each thing that it holds.\n",
            table(["", *names.BY_SCENE], scenes),
            *(section(name, results[name]) for name in methods.OTHERS if name in results),
        ]
    )


def section(name, figures):
    title, command, method = methods.OTHERS[name]
    rows = [[key, text] for key, text in figures.items() if key != "machine"]
    return f"## {title}\n\n{method}\n\n`{command}`, on {figures['machine']}:\n\n{table(['', 'Result'], rows)}"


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
