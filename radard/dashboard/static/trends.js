// One small chart for each measure of daily living, against the resident's own usual range.
import { el } from "./dom.js";

const VERDICTS = { above: "▲ Above usual", below: "▼ Below usual", usual: "As usual" };

const amount = (value, unit) => `${Math.round(value * 10) / 10} ${unit}`.trim();

function column([value, watched], day, isToday, unit, height) {
  if (value === null) {
    return el("span", {
      className: watched ? "" : "unwatched",
      title: `${day}: ${watched ? "none seen" : "unwatched"}`,
    });
  }
  const caveat = !watched ? ", partly unwatched" : isToday ? " so far" : "";
  const bar = el("i", { className: caveat ? "bar partial" : "bar", style: { height: height(value) } });
  return el("span", { title: `${day}: ${amount(value, unit)}${caveat}` }, bar);
}

export function trend({ title, unit, figures, usual, recent, verdict }, days) {
  const top = Math.max(1, usual?.[1] ?? 0, ...figures.map(([value]) => value ?? 0));
  const height = (value) => `${(100 * value) / top}%`;
  const band =
    usual &&
    el("i", { className: "usual", style: { bottom: height(usual[0]), height: height(usual[1] - usual[0]) } });
  const columns = figures.map((figure, n) =>
    column(figure, days[n], n === days.length - 1, unit, height),
  );
  const unwatchedDays = figures.filter(([value, watched]) => value === null && !watched).length;
  const ariaLabel = `${title} over ${days.length} days, of which ${unwatchedDays} unwatched. The figures are under Records.`;
  const [today, watchedToday] = figures.at(-1);
  return el(
    "article",
    { className: "trend" },
    el("h3", {}, title),
    el(
      "p",
      { className: "reading" },
      el("span", { className: "figure" }, recent === null ? "–" : amount(recent, unit)),
      verdict && el("span", { className: `verdict is-${verdict}` }, VERDICTS[verdict]),
    ),
    el(
      "p",
      { className: "muted" },
      recent === null ? "Too few full days last week" : "A typical day last week",
    ),
    el(
      "div",
      { className: days.length > 45 ? "chart dense" : "chart", role: "img", ariaLabel },
      band,
      columns,
    ),
    el(
      "p",
      { className: "ends muted" },
      el("span", {}, days[0]),
      el("span", {}, `Today: ${today !== null ? amount(today, unit) : watchedToday ? "none" : "unwatched"}`),
    ),
    el(
      "p",
      { className: "muted" },
      usual ? `Usually ${usual[0]} to ${amount(usual[1], unit)}` : "Usual range: needs two weeks",
    ),
  );
}
