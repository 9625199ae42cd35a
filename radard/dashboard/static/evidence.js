// Why a fall alarm came: the body's height up to the alarm, and where in the room it lay.
// The numbers are as a room sent them, so anything that is not a number is left out.
import { el, svg } from "./dom.js";
import { probe } from "./probe.js";

const TOP_M = 2;
const HEIGHT_TICKS_M = [0, 0.5, 1, 1.5, 2];
const MARGIN_M = 0.45;

const isNumber = Number.isFinite;
const isPair = (pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isNumber);
const metres = (value) => `${value.toFixed(1)} m`;
const before = (atS) => (atS > -0.05 ? "At the alarm" : `${(-atS).toFixed(1)} s before`);
const figure = (title, ...parts) => el("figure", {}, el("figcaption", {}, title), ...parts);

function heightPlot(trace, key) {
  const samples = (Array.isArray(trace) ? trace : []).filter((each) => isNumber(each?.[0]));
  if (!samples.some(([, heightM]) => isNumber(heightM))) return null;
  const spanS = Math.max(30, ...samples.map(([atS]) => -atS));
  const across = (atS) => 1 + Math.min(0, atS) / spanS;
  const up = (heightM) => Math.max(0, Math.min(1, heightM / TOP_M));
  // Where no height was measured the line breaks. "h0" draws a dot for a sample that stands alone.
  const steps = samples.map(([atS, heightM], n) => {
    const verb = isNumber(samples[n - 1]?.[1]) ? "L" : "M";
    return isNumber(heightM) ? `${verb}${100 * across(atS)} ${100 - 100 * up(heightM)}h0` : "";
  });
  const rule = (heightM) =>
    el("span", { className: "rule", style: { bottom: `${100 * up(heightM)}%` } }, el("span", {}, metres(heightM)));
  const chart = el(
    "div",
    { className: "trace", ariaLabel: "Height of the body, by time" },
    HEIGHT_TICKS_M.map(rule),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("path", { d: steps.join("") })),
  );
  const points = samples.map(([atS, heightM]) => ({
    at: across(atS),
    words: `${before(atS)}: ${isNumber(heightM) ? `${heightM.toFixed(2)} m` : "not measured"}`,
  }));
  const ticks = [`${Math.round(spanS)} s before`, `${Math.round(spanS / 2)} s`, "Alarm"];
  return figure(
    "Height of the body’s trunk",
    chart,
    el(
      "p",
      { className: "ends muted" },
      ticks.map((tick) => el("span", {}, tick)),
    ),
    probe(chart, `trace ${key}`, points, points.at(-1).words),
  );
}

// From above, with the sensor's wall at the bottom, so that the sensor's right is the reader's.
function plan({ x_m: x, y_m: y }, outline) {
  if (!isNumber(x) || !isNumber(y)) return null;
  const hasWalls = isPair(outline?.x_m) && isPair(outline?.y_m);
  const [wallsX, wallsY] = hasWalls ? [outline.x_m, outline.y_m] : [[-1, 1], [0, 2]];
  const [xs, ys] = [[...wallsX, 0, x], [...wallsY, 0, y]];
  const [left, top] = [Math.min(...xs) - MARGIN_M, -Math.max(...ys) - MARGIN_M];
  const [width, height] = [Math.max(...xs) + MARGIN_M - left, -Math.min(...ys) + MARGIN_M - top];
  const [roomWidth, roomDepth] = [wallsX[1] - wallsX[0], wallsY[1] - wallsY[0]];
  const walls = hasWalls
    ? svg("rect", { class: "walls", x: wallsX[0], y: -wallsY[1], width: roomWidth, height: roomDepth })
    : svg("path", { class: "walls", d: `M${left} 0h${width}` });
  const side = Math.abs(x) < 0.05 ? "straight ahead" : `${metres(Math.abs(x))} to its ${x < 0 ? "left" : "right"}`;
  const words = `${metres(y)} out from the sensor’s wall, ${side}.`;
  return figure(
    "Where, seen from above",
    svg(
      "svg",
      { class: "plan", viewBox: `${left} ${top} ${width} ${height}`, role: "img", "aria-label": words },
      walls,
      svg("path", { class: "sensor", d: "M-.14 0h.28L0-.2z" }),
      svg("text", { transform: `translate(0 .3) scale(${Math.max(width, height) / 200})` }, "Sensor"),
      svg("circle", { class: "halo", cx: x, cy: -y, r: 0.35 }),
      svg("circle", { class: "body", cx: x, cy: -y, r: 0.1 }),
    ),
    el(
      "p",
      { className: "muted" },
      words,
      hasWalls ? ` The room is ${roomWidth.toFixed(1)} by ${metres(roomDepth)}.` : " The walls at that time are not known.",
    ),
  );
}

function caveats({ confirmed, descent_seen: descentSeen, degraded }) {
  return [
    descentSeen === false && "The sensor found somebody on the floor, without seeing them go down.",
    confirmed === false && descentSeen !== false && "The sensor could not confirm the body on the floor.",
    degraded === true && "Heights were missing or could not be trusted.",
  ].filter(Boolean);
}

// Null where the room sent nothing to show.
export function evidence(sent, outline, key) {
  const figures = [heightPlot(sent?.trace, key), plan(sent ?? {}, outline)].filter(Boolean);
  const words = caveats(sent ?? {}).map((text) => el("p", { className: "caveat" }, text));
  return figures.length || words.length ? el("div", { className: "evidence" }, figures, words) : null;
}
