// Today in one room: the day as a strip, then each visit in words.
import { el } from "./dom.js";
import { activityName, clockTime, exactDuration, incidentTitle } from "./format.js";
import { probe } from "./probe.js";

const UNTOLD = ["EMPTY", "OTHER", "WALK", "SIT", "STAND"]; // true of every visit, so not worth its line

// A room that is watched now is so between its reports too.
function unwatchedSpans(watched, start, now, isWatched) {
  const gaps = [];
  let from = start;
  for (const [watchedFrom, watchedUntil] of isWatched ? watched : [...watched, [now, now]]) {
    if (watchedFrom > from) gaps.push([from, watchedFrom]);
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
    el("span", { className: "chip" }, `${activityName(label)} ${exactDuration(ms / 1000)}`);
  return [...totalsMs].map(chip);
}

function entry([from, until], className, title, ...details) {
  const what = el("span", { className: "what" }, el("b", {}, title), ...details);
  return { from, until, title, element: el("li", { className }, el("time", {}, clockTime(from)), what) };
}

export function timeline(today, incidents, isWatched) {
  const [hours, now] = [today.hours.map(Date.parse), Date.parse(today.now)];
  const [start, end] = [hours[0], hours.at(-1)];
  const inMs = (spans) =>
    spans
      .map(([from, until, label]) => [Date.parse(from), until ? Date.parse(until) : now, label])
      .filter(([, until]) => until >= start);
  const [visits, staffVisits, episodes] = [today.visits, today.staff_visits, today.episodes].map(inMs);
  const gaps = unwatchedSpans(inMs(today.watched), start, now, isWatched);
  const alarms = incidents.filter((each) => each.priority === "high" && Date.parse(each.since) >= start);
  const moment = ({ since }) => [Date.parse(since), Date.parse(since)];

  const percent = (ms) => `${(100 * ms) / (end - start)}%`;
  const mark = (className, [from, until]) => {
    const left = Math.max(from, start);
    return el("i", { className, style: { left: percent(left - start), width: percent(until - left) } });
  };
  const strip = el(
    "div",
    { className: "strip", ariaLabel: "Today, by time" },
    mark("past", [start, now]),
    gaps.map((gap) => mark("unwatched", gap)),
    visits.map((visit) => mark("bar", visit)),
    staffVisits.map((visit) => mark("staff", visit)),
    alarms.map((each) => mark("pin", moment(each))),
  );
  const tick = (hour) => el("span", { style: { left: percent(hour - start) } }, clockTime(hour));

  const during =
    ([from, until]) =>
    (episode) =>
      episode[0] < until && episode[1] > from;
  const strays = episodes.filter((episode) => !visits.some((visit) => during(visit)(episode)));
  const length = ([from, until]) => exactDuration((until - from) / 1000);
  const entries = [
    ...visits.map((visit) => {
      // Where sight was lost, nobody knows when it ended.
      const lost = gaps.find(([from, until]) => visit[1] === from || (visit[1] === now && until === now));
      const title = lost
        ? `Visit, ${length([visit[0], lost[0]])} or more`
        : `Visit, ${length(visit)}${visit[1] === now ? " so far" : ""}`;
      return entry(visit, "", title, activities(episodes.filter(during(visit))));
    }),
    ...staffVisits.map((visit) => entry(visit, "staff", `Visit in a pause, ${length(visit)}, not counted`)),
    ...gaps.map((gap) => entry(gap, "gap", `Unwatched for ${length(gap)}`)),
    ...alarms.map((each) => entry(moment(each), "alarm", `▼ ${incidentTitle(each)}`)),
    ...(activities(strays).length
      ? [entry(strays[0], "", "Outside any known visit", activities(strays))]
      : []),
  ].sort((a, b) => b.from - a.from);

  const points = [...entries].reverse().map(({ from, until, title }) => ({
    at: ((Math.max(from, start) + until) / 2 - start) / (end - start),
    width: (until - Math.max(from, start)) / (end - start),
    words: `${clockTime(from)}: ${title}`,
  }));

  return [
    strip,
    el("div", { className: "axis", ariaHidden: "true" }, hours.slice(0, -1).map(tick)),
    probe(strip, "today", points, "Touch a chart to read it."),
    entries.length
      ? el(
          "ol",
          { className: "entries" },
          entries.map(({ element }) => element),
        )
      : el("p", { className: "muted" }, "No visits yet today."),
  ].filter(Boolean);
}
