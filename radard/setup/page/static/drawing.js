// The room from above and from the side. A unit is a centimetre, and the sensor looks up the screen.

import { svg } from "./dom.js";

const MARGIN_M = 0.45;
const LEAST = { x_m: [-1.2, 1.2], y_m: [0, 2.4] };
const SIDE_HEIGHT_M = 2.4;
// Half the width and half the height of a body in each posture, in centimetres.
const SHAPES = { upright: [16, 45], seated: [20, 34], low: [28, 24], propped: [42, 20], flat: [70, 12] };

const cm = (metres) => Math.round(100 * metres);
const text = (words, x, y, more = {}) => svg("text", { x, y, ...more }, words);
const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
const wholeMetres = (from, to) => Array.from({ length: Math.floor(to) - Math.ceil(from) + 1 }, (_, n) => Math.ceil(from) + n);
const bodyClass = (seen) => (seen.alarm_share >= 1 ? "body down" : "body");

export const box = ({ x_m, y_m }, attributes) =>
  svg("rect", { x: cm(x_m[0]), y: -cm(y_m[1]), width: cm(x_m[1] - x_m[0]), height: cm(y_m[1] - y_m[0]), ...attributes });

export const walkedAreas = (seen) =>
  (seen?.walked ?? []).map((cell) => {
    const [x_m, y_m] = cell.map((index) => [index * seen.cell_m, (index + 1) * seen.cell_m]);
    return { x_m, y_m };
  });

// The walls and the zones that count: as drawn, or else as the calibration found them.
export function areasOf(plan, calibration) {
  const zones = plan.zones.map((zone) => (zone.x_m ? zone : { ...zone, ...calibration?.zones[zone.name] }));
  return { walls: plan.room ?? calibration?.room, zones: zones.filter((zone) => zone.x_m) };
}

export function extentOf(areas) {
  const side = (axis) => {
    const ends = [LEAST, ...areas.filter(Boolean)].flatMap((area) => area[axis]);
    return [Math.min(...ends) - MARGIN_M, Math.max(...ends) + MARGIN_M];
  };
  return { x_m: side("x_m"), y_m: side("y_m") };
}

export function drawPlan(plan, extent, { under = [], over = [] }) {
  const { x_m, y_m } = extent;
  plan.setAttribute("viewBox", [x_m[0], -y_m[1], x_m[1] - x_m[0], y_m[1] - y_m[0]].map(cm).join(" "));
  const layers = [
    under,
    wholeMetres(-12, 12).map((at) => [line("grid", cm(at), -2000, cm(at), 2000), line("grid", -2000, cm(at), 2000, cm(at))]),
    wholeMetres(1, y_m[1] - 0.2).map((at) => text(`${at} m`, 4, -cm(at) - 4)),
    line("aim", 0, 0, 0, -cm(y_m[1])),
    svg("path", { class: "sensor", d: "M0-8 13 14h-26z" }),
    text("sensor", 18, 18),
    over,
  ];
  plan.replaceChildren(...layers.flat(3).filter(Boolean));
}

export const walkedLayer = (seen) => svg("g", { class: "walked" }, walkedAreas(seen).map((area) => box(area)));

export const coverageLayer = (result) =>
  result && svg("g", { class: "coverage" }, result.coverage.map((strip) => box(strip, { class: strip.strength })));

export const areaLayer = ({ walls, zones }) => [
  walls && box(walls, { class: "walls" }),
  zones.map((zone) => [
    box(zone, { class: `zone ${zone.kind}`, "data-zone": zone.name }),
    text(zone.name, cm(zone.x_m[0]) + 5, -cm(zone.y_m[1]) + 17, { "pointer-events": "none" }),
  ]).flat(),
];

export const personDot = (seen) =>
  seen?.person && svg("circle", { class: bodyClass(seen), cx: cm(seen.person.x_m), cy: -cm(seen.person.y_m), r: 17 });

export function placeMark({ at_m, passed }, number) {
  const [x, y] = [cm(at_m[0]), -cm(at_m[1])];
  return svg("g", { class: passed ? "place" : "place failed" }, svg("circle", { cx: x, cy: y, r: 12 }), text(`${number}`, x, y));
}

export function drawSide(side, seen, { height_m, tilt_deg }) {
  const top = cm(Math.max(SIDE_HEIGHT_M, height_m + 0.3));
  const width = 3 * (top + 45);
  side.setAttribute("viewBox", `-110 ${-top} ${width} ${top + 45}`);
  const label = (words, x, y, anchor) => text(words, x, y, { "font-size": width / 28, "text-anchor": anchor });
  const hung = svg(
    "g",
    { transform: `translate(0 ${-cm(height_m)}) rotate(${tilt_deg})` },
    line("aim", 0, 0, Math.min(500, tilt_deg > 0 ? cm(height_m) / Math.sin((tilt_deg * Math.PI) / 180) : 500), 0),
    svg("path", { class: "sensor", d: "M22 0-12 20v-40z" }),
  );
  const parts = [
    [1, 2].map((at) => [line("grid", 0, -cm(at), width, -cm(at)), label(`${at} m`, -25, -cm(at) + 10, "end")]),
    wholeMetres(1, 6).map((at) => label(`${at} m`, cm(at), 35, "middle")),
    line("floor", 0, 0, width, 0),
    line("floor", 0, 0, 0, -top),
    hung,
  ];
  if (seen?.person) {
    const [rx, ry] = SHAPES[seen.person.posture];
    parts.push(svg("ellipse", { class: bodyClass(seen), cx: cm(seen.person.y_m), cy: -cm(seen.person.height_m), rx, ry }));
  }
  side.replaceChildren(...parts.flat(2));
}
