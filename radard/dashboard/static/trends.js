// One small chart for each measure of daily living, against the resident's own usual range.
import { el } from "./dom.js";
import { duration } from "./format.js";
import { probe } from "./probe.js";

const VERDICTS = { above: "▲ Above usual", below: "▼ Below usual", usual: "As usual" };
const REPORT_LAG_S = 15; // today is watched only up to the room's last report

const amount = (value, unit) => `${Math.round(value * 10) / 10} ${unit}`.trim();

function reading({ value, watched, gapS, isToday }, unit) {
  if (value === null && !watched) return "unwatched";
  const seen = value === null ? "none seen" : amount(value, unit);
  return `${seen}${isToday ? " so far" : ""}${gapS ? `, unwatched for ${duration(gapS)}` : ""}`;
}

function column({ value, watched, gapS, isToday }, height) {
  if (value === null && !watched) return el("span", { className: "unwatched" });
  const className = watched && !isToday ? "bar" : "bar partial";
  const bar = value !== null && el("i", { className, style: { height: height(value) } });
  return el("span", { className: gapS ? "has-gap" : "" }, bar);
}

export function trend(metric, dayNames) {
  const { key, title, unit, usual, recent, verdict, run } = metric;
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
  const period = metric.at_night ? "night" : "day";
  const inARow = run ? `, ${run} ${period}s running` : "";
  const latest = `${metric.at_night ? "Last night" : "Today"}: ${reading(days.at(-1), unit)}`;
  const usually = usual ? `usually ${usual[0]} to ${amount(usual[1], unit)}` : "usual range needs two weeks";
  return el(
    "article",
    { className: "trend" },
    el("h3", {}, title),
    el(
      "p",
      { className: "reading" },
      el("span", { className: "figure" }, recent === null ? "–" : amount(recent, unit)),
      verdict && el("span", { className: `verdict is-${verdict}` }, VERDICTS[verdict], inARow),
    ),
    el(
      "p",
      { className: "muted" },
      recent === null
        ? `Too few full ${period}s last week`
        : run
          ? `Typical of those; ${usually}`
          : `Typical last week; ${usually}`,
    ),
    chart,
    el("p", { className: "ends muted" }, el("span", {}, dayNames[0]), el("span", {}, dayNames.at(-1))),
    probe(chart, `trend ${key}`, points, latest),
  );
}
