// Today in one room: the day as a strip, then each visit in words.
import { el } from "./dom.js";
import { activityName, clockTime, duration } from "./format.js";

const SHORTEST_GAP_MS = 60_000;
const UNTOLD = ["EMPTY", "OTHER", "WALK", "SIT", "STAND"]; // true of every visit, so not worth its line

function unwatchedSpans(watched, start, now) {
  const gaps = [];
  let from = start;
  for (const [watchedFrom, watchedUntil] of [...watched, [now, now]]) {
    if (watchedFrom - from >= SHORTEST_GAP_MS) gaps.push([from, watchedFrom]);
    from = Math.max(from, watchedUntil);
  }
  return gaps;
}

function activities(episodes) {
  const totalsMs = new Map();
  for (const [from, until, label] of episodes) {
    if (!UNTOLD.includes(label)) totalsMs.set(label, (totalsMs.get(label) ?? 0) + until - from);
  }
  const chip = ([label, ms]) =>
    el("span", { className: "chip" }, `${activityName(label)} ${duration(ms / 1000)}`);
  return [...totalsMs].map(chip);
}

function entry(from, className, title, ...details) {
  const what = el("span", { className: "what" }, el("b", {}, title), ...details);
  return { from, element: el("li", { className }, el("time", {}, clockTime(from)), what) };
}

export function timeline(today, incidents) {
  const [hours, now] = [today.hours.map(Date.parse), Date.parse(today.now)];
  const [start, end] = [hours[0], hours.at(-1)];
  const inMs = (spans) =>
    spans
      .map(([from, until, label]) => [Date.parse(from), until ? Date.parse(until) : now, label])
      .filter(([, until]) => until >= start);
  const [visits, episodes] = [inMs(today.visits), inMs(today.episodes)];
  const gaps = unwatchedSpans(inMs(today.watched), start, now);
  const alarms = incidents.filter((each) => each.priority === "high" && Date.parse(each.since) >= start);

  const percent = (ms) => `${(100 * ms) / (end - start)}%`;
  const mark = (className, [from, until]) => {
    const left = Math.max(from, start);
    return el("i", { className, style: { left: percent(left - start), width: percent(until - left) } });
  };
  const strip = el(
    "div",
    { className: "strip", ariaHidden: "true" },
    mark("past", [start, now]),
    gaps.map((gap) => mark("unwatched", gap)),
    visits.map((visit) => mark("bar", visit)),
    alarms.map(({ since }) => mark("pin", [Date.parse(since), Date.parse(since)])),
  );
  const tick = (hour) => el("span", { style: { left: percent(hour - start) } }, clockTime(hour));

  const during =
    ([from, until]) =>
    (episode) =>
      episode[0] < until && episode[1] > from;
  const strays = episodes.filter((episode) => !visits.some((visit) => during(visit)(episode)));
  const length = ([from, until]) => duration((until - from) / 1000);
  const entries = [
    ...visits.map((visit) => {
      const title = `Visit, ${length(visit)}${visit[1] === now ? " so far" : ""}`;
      return entry(visit[0], "", title, activities(episodes.filter(during(visit))));
    }),
    ...gaps.map((gap) => entry(gap[0], "gap", `Unwatched for ${length(gap)}`)),
    ...alarms.map((each) =>
      entry(Date.parse(each.since), "alarm", `▼ ${each.headline}${each.staged ? " (staged)" : ""}`),
    ),
    ...(activities(strays).length
      ? [entry(strays[0][0], "", "Outside any known visit", activities(strays))]
      : []),
  ].sort((a, b) => b.from - a.from);

  return [
    strip,
    el("div", { className: "axis", ariaHidden: "true" }, hours.slice(0, -1).map(tick)),
    entries.length
      ? el(
          "ol",
          { className: "entries" },
          entries.map(({ element }) => element),
        )
      : el("p", { className: "muted" }, "No visits yet today."),
  ];
}
