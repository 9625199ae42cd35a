"""docs/results.md, from results.json."""

import re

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
MEDIAN, MEDIAN_TARGET_S = "Median time to the alarm for somebody flat on the floor", 4.0
# What the page calls each outcome, in the order of its rows.
WORDING = {
    names.EVERY_FALL: "Falls that alarm in time, counting every fall",
    names.IN_TIME: "Falls in view that alarm in time",
    names.IN_TIME_ALONE: "Falls that alarm in time with no dog or carer there",
    names.IN_TIME_IN_COMPANY: "Falls that alarm in time with a dog or a carer there",
    names.WITHIN_15: "Falls that alarm within 15 s",
    names.FLAT_WITHIN_10: "Falls ending flat on the floor that alarm within 10 s",
    names.FOUND_DOWN: "People already on the floor at start-up who alarm within 60 s",
    names.TWICE: "Falls that alarm twice",
    names.FALSE_LYD: "Ordinary visits with a false fall alarm",
    names.FALSE_LYD_ALONE: "Ordinary visits with no dog or carer that raise a false fall alarm",
    names.FALSE_LYD_IN_COMPANY: "Ordinary visits with a dog or a carer that raise a false fall alarm",
    names.FALSE_LYD_AROUND: "Visits with a fall that also raise a false fall alarm",
    names.HELD_BEND: "Bends to the floor, held for 30 to 120 s, that raise a fall alarm",
    names.GTU_WITHIN_10: "Recoveries from the floor that raise `GTU` within 10 s",
    names.EARLY_GTU: "Falls after which `GTU` comes before the person stands",
    names.PRESENCE_BEGINS: "Entries that turn presence on within 2 s",
    names.PRESENCE_ENDS: "Exits that turn presence off within 30 s",
    names.PRESENT_WHILE_STILL: "People who keep still and stay present",
    names.FOUND_SITTING: "People already seated at start-up who are found within 60 s",
    names.PRESENT_WHEN_EMPTY: "Visits after which presence comes on in the empty room",
    names.NO_MOVEMENT_WHILE_STILL: "People who keep still and raise `NO_MOVEMENT`",
    names.FALSE_NO_MOVEMENT: "Visits that leave a false `NO_MOVEMENT` in the empty room",
    names.FIRST_FALL_DISTURBED: "First falls on a disturbed board that raise a fall alarm or `MOUNTING`",
    names.LATER_FALLS_DISTURBED: "Later falls on a disturbed board that alarm in time",
    names.FALSE_LYD_DISTURBED: "Visits with a false fall alarm on a disturbed board",
    names.MOUNTING: "Visits with a false `MOUNTING` alarm",
    names.SENSOR_FAULT: "Visits with a false `SENSOR_FAULT` alarm",
    OCCUPIED_RATE: "False fall alarms per occupied hour",
    EMPTY_RATE: "False fall alarms per hour in an empty room",
}
HEADLINES = (
    *(names.EVERY_FALL, names.IN_TIME, MEDIAN, OCCUPIED_RATE, EMPTY_RATE, names.FALSE_LYD),
    *(names.GTU_WITHIN_10, names.PRESENCE_BEGINS, names.PRESENCE_ENDS),
)
HEADLINE_SECTIONS = ("model", "chaos", "speed")  # each gives its first figure that has a target
RESULT, INTERVAL, COUNT, TARGET, MET = "Result", "95% interval", "Count", "Target", "Met"
BASELINE = "Release 0.2.0"
COLUMNS = (RESULT, INTERVAL, COUNT, BASELINE, TARGET, MET)


def page(results):
    detailed = [name for name in ("test", "development") if "scenes" in results.get(name, {})]
    return "\n".join(
        [
            methods.HEAD,
            headlines(results),
            methods.ALARMS,
            *(comparison(results, name) for name in methods.SETS),
            *(part(name, results[name]) for name in detailed[:1] for part in (first_visits, scenes)),
            *(section(name, results[name]) for name in methods.OTHERS if name in results),
        ]
    )


def headlines(results):
    set_name = "test" if "test" in results else "development"
    alarms = alarm_rows(results[set_name])
    rows = {worded(name): alarms[name] for name in HEADLINES if name in alarms}
    for name in (name for name in HEADLINE_SECTIONS if name in results):
        figures = results[name]
        age = f", in release {figures['release']}" if "release" in figures else ""
        targeted = [(title, row) for title, row in tables_of(figures)["Figure"].items() if TARGET in row]
        rows.update((link(title, methods.OTHERS[name][0]) + age, row) for title, row in targeted[:1])
    unplayed = [
        link(title.lower(), title) for name, (title, _) in methods.SETS.items() if name not in results
    ]
    caveat = f" **Today's network has not yet been run on** {listed(unplayed)}." if unplayed else ""
    return f"{methods.HEADLINES[set_name]}{caveat}\n\n{table('Figure', rows, (RESULT, TARGET, MET))}"


def comparison(results, set_name):
    title, method = methods.SETS[set_name]
    now, before = results.get(set_name), results.get(f"{set_name}_baseline")
    text = f"### {title}\n\n{method}"
    unplayed = "**Today's network has not yet been run on this set.**"
    if not (report := now or before):
        return f"{text}\n\n{unplayed}\n"
    text += f" It has {report['visits']:,} visits in {report['hours']:.0f} hours."
    if not now:
        rows = {worded(name): {**row, BASELINE: row[RESULT]} for name, row in alarm_rows(before).items()}
        figures = table("Figure", rows, (BASELINE, INTERVAL, COUNT))
        return f"{text}\n\n{unplayed} The table shows only the rules of release 0.2.0.\n\n{figures}"
    rows = alarm_rows(now, halved_errors(before) if "strange" in set_name else None)
    if before:
        for name, row in alarm_rows(before).items():
            rows.get(name, {})[BASELINE] = row[RESULT]
    else:
        text += " The rules of release 0.2.0 have not been run on it."
    return f"{text}\n\n{table('Figure', {worded(name): row for name, row in rows.items()}, COLUMNS)}"


def halved_errors(baseline):
    shares = {name: fraction(share) for name, share in (baseline or {}).get("outcomes", {}).items()}
    return {
        name: share / 2 if name in names.FAULTS else (1 + share) / 2
        for name, share in shares.items()
        if name in TARGETS
    }


def alarm_rows(report, other_targets=None):
    rows, median_s = {}, report["median_delay_s"]
    targets = TARGETS if other_targets is None else other_targets
    for name in sorted(report["outcomes"], key=[*WORDING, *report["outcomes"]].index):
        rows[name] = share_cells(report["outcomes"][name])
        if name in targets:
            reached, target = fraction(report["outcomes"][name]), targets[name]
            is_met = reached <= target if name in names.FAULTS else reached >= target
            rows[name].update(target_cells(f"{round(100 * target, 1):g}%", is_met))
    rows[MEDIAN] = {RESULT: "over 45 s" if median_s is None else f"{median_s} s"}
    rows.update((name, rate_cells(rate)) for name, rate in report["rates"].items() if rate["hours"])
    if other_targets is None:
        is_fast = median_s is not None and median_s <= MEDIAN_TARGET_S
        rows[MEDIAN].update(target_cells(f"{MEDIAN_TARGET_S:g} s", is_fast))
        rows.get(EMPTY_RATE, {}).update(target_cells("0", not report["rates"][EMPTY_RATE]["count"]))
    return rows


def first_visits(set_name, report):
    visits = {"First visits": report["first_visits"], "Later visits": report["later_visits"]}
    rows = {
        worded(name): {title: count_of(shares[name]) for title, shares in visits.items() if name in shares}
        for name in WORDING
        if name in TARGETS and name in report["first_visits"]
    }
    return f"{methods.FIRST_VISITS.format(set_name)}\n{table('Figure', rows)}"


def scenes(set_name, report):
    rows = {
        f"`{tag}`": {worded(name): count_of(shares[name]) for name in shares}
        for tag, shares in report["scenes"].items()
    }
    return f"{methods.SCENES.format(set_name)}\n{table('Script or tag', rows, map(worded, BY_SCENE))}"


def section(name, figures):
    title, command, method = methods.OTHERS[name]
    age = f"**These figures are of release {figures['release']}.** They" if "release" in figures else ""
    how = f" by `{command}`" if command else ""
    where = f" on {figures['machine']}" if "machine" in figures else ""
    source = f"{age or 'These figures'} were measured{how}{where}.\n\n" if age or how or where else ""
    shown = "\n".join(table(heading, rows) for heading, rows in tables_of(figures).items() if rows)
    return f"## {title}\n\n{method}\n\n{source}{shown}"


def tables_of(figures):
    """A benchmark's texts, as rows of cells by their titles, under each table's first heading."""
    tables = {"Figure": {}}
    for name, text in figures.items():
        if name in ("machine", "release"):
            continue
        targeted = re.fullmatch(r"(.*)\. Target (.*): (met|\*\*not met\*\*)", text)
        target = target_cells(targeted[2], targeted[3] == "met") if targeted else {}
        (heading, *columns), lines = laid_out(name, targeted[1] if targeted else text)
        for title, *texts in lines:
            row = dict(zip(columns, texts))
            row.update(result_cells(row[RESULT]) if RESULT in row else {}, **target)
            tables.setdefault(heading, {})[title], target = row, {}
    return tables


def laid_out(name, text):
    """Headings and lines of cells. A text that no layout fits is shown whole."""
    for pattern, headings, *lines in methods.LAYOUTS:
        if found := re.fullmatch("(.*?)".join(map(re.escape, pattern.split("{}"))), f"{name}: {text}"):
            return headings.split(" | "), [line.format(*found.groups()).split(" | ") for line in lines]
    return ["Figure", RESULT], [[name, text]]


def result_cells(text):
    if found := re.fullmatch(r"(?:(\d+)/(\d+), )?([\d.]+%) \[([\d.]+)%?, ([\d.]+)%?\]", text):
        count = {COUNT: f"{found[1]} of {found[2]}"} if found[1] else {}
        return {RESULT: found[3], INTERVAL: f"{found[4]}% to {found[5]}%", **count}
    if found := re.fullmatch(r"(\d+)/(\d+) \((\d+%)\)", text):
        return {RESULT: found[3], COUNT: f"{found[1]} of {found[2]}"}
    return {}


def cell(share):
    """A share as one text, which `result_cells` parts again."""
    low, high = share["interval_95"]
    return f"{share['count']}/{share['of']}, {fraction(share):.1%} [{low:.1%}, {high:.1%}]"


def worded(name):
    return WORDING.get(name, name)


def link(text, heading):
    return f"[{text}](#{heading.lower().replace(' ', '-')})"


def listed(texts):
    return " or ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def fraction(share):
    return share["count"] / share["of"]


def count_of(share):
    return f"{share['count']:,} of {share['of']:,}"


def share_cells(share):
    interval = "{:.1%} to {:.1%}".format(*share["interval_95"])
    return {RESULT: f"{fraction(share):.1%}", INTERVAL: interval, COUNT: count_of(share)}


def rate_cells(rate):
    count, hours, interval = rate["count"], rate["hours"], "{:.2f} to {:.2f}".format(*rate["interval_95"])
    return {RESULT: f"{count / hours:.2f}", INTERVAL: interval, COUNT: f"{count} in {hours:.1f} hours"}


def target_cells(target, is_met):
    return {TARGET: target, MET: "yes" if is_met else "**no**"}


def table(heading, rows, columns=None):
    """`rows` are cells by their columns' titles. An empty column is left out."""
    used = list(dict.fromkeys(column for row in rows.values() for column in row))
    used.sort(key=lambda column: column in (TARGET, MET))
    columns = [column for column in columns or used if column in used]
    lines = [[name, *(row.get(column, "") for column in columns)] for name, row in rows.items()]
    heads = [heading, *columns]
    return "".join(f"| {' | '.join(line)} |\n" for line in [heads, ["---"] * len(heads), *lines])
