// One small chart for each measure of daily living, against the resident's own usual range.
import { post } from "./api.js";
import { ask } from "./dialog.js";
import { el, setText } from "./dom.js";
import { dayName, duration, plural } from "./format.js";
import { route } from "./place.js";
import { probe } from "./probe.js";

const VERDICTS = {
  above: "▲ Above usual",
  below: "▼ Below usual",
  usual: "As usual",
  unreliable: "Unreliable",
  unmeasured: "Not judged",
};
const REPORT_LAG_S = 15; // today is watched only up to the room's last report

const amount = (value, unit) => `${Math.round(value * 10) / 10} ${unit}`.trim();

function reading({ value, watched, gapS, isToday }, unit) {
  if (value === null && !watched) return gapS ? `none seen, unwatched for ${duration(gapS)}` : "unwatched";
  const seen = value === null ? "none seen" : amount(value, unit);
  const missed = gapS ? `, unwatched for ${duration(gapS)}` : watched ? "" : ", paused for a time";
  return `${seen}${isToday ? " so far" : ""}${missed}`;
}

function column({ value, watched, gapS, isToday }, height) {
  if (value === null && !watched) return el("span", { className: "unwatched" });
  const className = watched && !isToday ? "bar" : "bar partial";
  const bar = value !== null && el("i", { className, style: { height: height(value) } });
  return el("span", { className: gapS ? "has-gap" : "" }, bar);
}

function explanation({ at_night: atNight, unit, usual, recent, verdict, since, days_to_learn: toLearn }) {
  const period = atNight ? "night" : "day";
  const typical = since ? `Since ${dayName(since)}` : recent !== null && "Typical last week";
  if (!usual) return [typical, `needs ${plural(toLearn, `more full ${period}`)}`];
  const usually = `usually ${usual[0]} to ${amount(usual[1], unit)}`;
  return [verdict ? typical : `Too few full ${period}s of late`, usually];
}

function trust({ recall, verdict }) {
  if (recall === null)
    return "How well this room’s model recognises this has not yet been measured, so no change is flagged.";
  const often = `${Math.floor(100 * recall + 1e-9)}% of the time`; // down, so that just under the limit reads as under
  const found = verdict === "unreliable" ? `only ${often}, so no change is flagged` : often;
  return `In simulated tests on new people, the supplied model recognised this ${found}.`;
}

function acceptButton({ key, title }, onAccepted) {
  const prepare = () => setText("#usual-title", `${title}: accept the change as usual?`);
  const send = () => post("usual", { site: route().room, metric: key }).then(onAccepted);
  const onclick = () => ask("#usual-dialog", prepare, send);
  const properties = { type: "button", ariaLabel: `Accept as usual: ${title}`, data: { key: `usual ${key}` } };
  return el("button", { ...properties, onclick }, "Accept as usual…");
}

export function trend(metric, dayNames, onAccepted) {
  const { key, title, unit, usual, recent, verdict, since } = metric;
  const gapsS = metric.unwatched_s.slice(-dayNames.length);
  const days = metric.figures.map(([value, watched], n) => {
    const isToday = n === dayNames.length - 1 && !metric.today_is_over;
    return { value, watched, isToday, gapS: isToday && gapsS[n] <= REPORT_LAG_S ? 0 : gapsS[n] };
  });
  const top = Math.max(1, usual?.[1] ?? 0, ...days.map(({ value }) => value ?? 0));
  const height = (value) => `${(100 * value) / top}%`;
  const band =
    usual &&
    el("i", { className: "usual", style: { bottom: height(usual[0]), height: height(usual[1] - usual[0]) } });
  const chart = el(
    "div",
    { className: days.length > 45 ? "chart dense" : "chart", ariaLabel: `${title}, by day` },
    band,
    days.map((day) => column(day, height)),
  );
  const points = days.map((day, n) => ({
    at: (n + 0.5) / days.length,
    words: `${dayNames[n]}: ${reading(day, unit)}`,
  }));
  const latest = `${metric.at_night ? "Last night" : "Today"}: ${reading(days.at(-1), unit)}`;
  const noVerdict = usual ? "Not known" : "Still learning";
  const explained = explanation(metric).filter(Boolean).join("; ");
  return el(
    "article",
    { className: "trend" },
    el("h3", {}, title),
    el(
      "p",
      { className: "reading" },
      el("span", { className: "figure" }, recent === null || (usual && !verdict) ? "–" : amount(recent, unit)),
      el("span", { className: since ? "verdict flagged" : "verdict" }, VERDICTS[verdict] ?? noVerdict),
    ),
    el("p", { className: "muted" }, explained[0].toUpperCase() + explained.slice(1)),
    chart,
    el("p", { className: "ends muted" }, el("span", {}, dayNames[0]), el("span", {}, dayNames.at(-1))),
    probe(chart, `trend ${key}`, points, latest),
    metric.label && el("p", { className: "trust muted small" }, trust(metric)),
    since && acceptButton(metric, onAccepted),
  );
}
