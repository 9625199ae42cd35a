// The third step: walls and zones to drag. Changes stay in a draft until they are saved.

import { arrange, el, find, findAll, memo, setText, svg } from "./dom.js";
import { areaLayer, areasOf, coverageLayer, drawPlan, extentOf, personDot, walkedAreas, walkedLayer } from "./drawing.js";
import { act, toast } from "./link.js";

const WALLS = "the walls"; // which no zone can be named
const SNAPS_PER_M = 20;
const LEAST_SIDE_M = { walls: 0.5, zone: 0.2 };
const GRIP_PX = 22;
const KINDS = {
  bath: { title: "Bath", sides_m: [0.7, 1.5] },
  bed: { title: "Bed", sides_m: [0.9, 2] },
  ignore: { title: "Ignore", sides_m: [0.6, 0.6] },
};

const plan = find("#room-plan");
let latest, extent;
let draft = null; // {plan, based_on}
let chosen = WALLS;
let drag = null;

const snapped = (metres) => Math.round(metres * SNAPS_PER_M) / SNAPS_PER_M;
const middle = ([low, high]) => (low + high) / 2;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const current = () => draft?.plan ?? latest.plan;
const areas = () => areasOf(current(), latest.calibration);
const chosenZone = () => current().zones.find(({ name }) => name === chosen);
const chosenArea = () => (chosen === WALLS ? areas().walls : areas().zones.find(({ name }) => name === chosen));

export const hasUnsavedRoom = () => draft !== null;

function change(edit) {
  draft ??= { plan: structuredClone(latest.plan), based_on: latest.plan };
  edit(draft.plan);
  showRoom(latest);
}

function place({ x_m, y_m }) {
  change((edited) => (chosen === WALLS ? (edited.room = { x_m, y_m }) : Object.assign(chosenZone(), { x_m, y_m })));
}

// Walls around the floor that was walked, and a zone in the middle of the picture.
function firstArea() {
  if (chosen === WALLS) {
    const { x_m, y_m } = extentOf(walkedAreas(latest.seen));
    return { x_m: x_m.map(snapped), y_m: [0, snapped(y_m[1])] };
  }
  const [x_m, y_m] = [extent.x_m, extent.y_m].map((ends, axis) =>
    [-0.5, 0.5].map((half) => snapped(middle(ends) + half * KINDS[chosenZone().kind].sides_m[axis])),
  );
  return { x_m, y_m };
}

function choose(name) {
  chosen = name;
  if (chosenArea()) showRoom(latest);
  else place(firstArea());
}

function addZone(kind) {
  let name = kind;
  for (let number = 2; current().zones.some((zone) => zone.name === name); number++) name = `${kind}-${number}`;
  change((edited) => edited.zones.push({ name, kind }));
  choose(name);
}

function note() {
  const zone = chosenZone();
  if (!zone && !chosenArea()) return "There are no walls yet, so people next door may count. Press Walls to draw them.";
  if (!zone) return "Drag the handles until the box holds the whole floor. Nobody beyond it counts as present.";
  if (zone.kind === "ignore") return "Presence never begins here. Use it for a washer or a pet's bed.";
  const minutes = (zone.lying_s ?? latest.limits.lying_s[zone.kind]) / 60;
  const wait = minutes > 120 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes)} minutes`;
  return `Lying ${zone.kind === "bed" ? "on the bed" : "here"} raises no alarm for ${wait}, so keep it small.`;
}

// Either slip would hide a fall.
function warning() {
  const { walls, zones } = areas();
  const holds = (area, x, y) => area.x_m[0] <= x && x <= area.x_m[1] && area.y_m[0] <= y && y <= area.y_m[1];
  const walked = walkedAreas(latest.seen);
  const share = (test) => walked.filter((cell) => test(middle(cell.x_m), middle(cell.y_m))).length / walked.length;
  if (walls && share((x, y) => !holds(walls, x, y)) > 0.2) return "Somebody has walked beyond these walls.";
  const isCovered = share((x, y) => zones.some((zone) => holds(zone, x, y))) > 0.3;
  return isCovered ? "The zones cover floor that people walk on, where a fall could be missed." : "";
}

// Each grip lies just outside its edge, so that a small zone can still be moved by its middle.
function handles(area) {
  const radius = GRIP_PX / plan.getScreenCTM().a;
  return ["x_m", "y_m"].flatMap((axis) =>
    [0, 1].map((end) => {
      const at = (outward) => {
        const point = { x_m: middle(area.x_m), y_m: middle(area.y_m), [axis]: area[axis][end] + (end ? outward : -outward) / 100 };
        return { cx: 100 * point.x_m, cy: -100 * point.y_m };
      };
      return [
        svg("circle", { class: "handle", ...at(0), r: radius / 2.4 }),
        svg("circle", { class: "grip", ...at(radius / 2), r: radius, "data-edge": `${axis} ${end}` }),
      ];
    }),
  );
}

const chip = memo((name, isChosen) =>
  el("button", { type: "button", ariaPressed: `${isChosen}`, onclick: () => choose(name) }, name === WALLS ? "Walls" : name),
);
const adders = Object.entries(KINDS).map(([kind, { title }]) =>
  el("button", { type: "button", className: "quiet", onclick: () => addZone(kind) }, `+ ${title}`),
);

export function showRoom(view) {
  latest = view;
  if (!chosenZone()) chosen = WALLS;
  const [all, area, { zones }] = [areas(), chosenArea(), current()];
  if (!drag) extent = extentOf([all.walls, ...all.zones, ...walkedAreas(view.seen)]);
  drawPlan(plan, extent, {
    under: [coverageLayer(view.result), walkedLayer(view.seen)],
    over: [areaLayer(all), personDot(view.seen)],
  });
  if (area) plan.append(...handles(area).flat());
  const chips = [WALLS, ...zones.map(({ name }) => name)].map((name) => chip(name, name, name === chosen));
  arrange(find("#areas"), [...chips, ...(zones.length < view.limits.zones ? adders : [])]);
  setText("#area-note", note());
  setText("#area-warning", warning());
  find("#edge-fields").hidden = !area;
  for (const input of area ? findAll("#edges input:not(:focus)") : []) {
    const [axis, end] = input.name.split(" ");
    input.value = area[axis][end];
  }
  find("#save-room").disabled = !draft && view.is_plan_in_force;
  find("#undo").disabled = !draft;
  find("#remove").disabled = chosen === WALLS && !current().room;
}

function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plan.getScreenCTM().inverse());
  return { x_m: x / 100, y_m: -y / 100 };
}

function withEdge(area, edge, wanted_m) {
  const [axis, end] = edge.split(" ");
  const [least, most] = chosen === WALLS ? [LEAST_SIDE_M.walls, Infinity] : [LEAST_SIDE_M.zone, latest.limits.zone_side_m - 0.05];
  const [ends, sign] = [[...area[axis]], Number(end) ? 1 : -1];
  ends[end] = Number((ends[1 - end] + sign * clamp(sign * (wanted_m - ends[1 - end]), least, most)).toFixed(2));
  return { ...area, [axis]: ends };
}

plan.onpointerdown = (event) => {
  const { edge, zone } = event.target.dataset;
  if (!edge && !zone) return;
  chosen = zone ?? chosen;
  drag = { edge, from: pointOf(event), area: structuredClone(chosenArea()) };
  plan.setPointerCapture(event.pointerId);
};
plan.onpointermove = (event) => {
  if (!drag) return;
  const { edge, from, area } = drag;
  const moved_m = (axis) => snapped(clamp(pointOf(event)[axis], ...extent[axis]) - from[axis]);
  if (!moved_m("x_m") && !moved_m("y_m") && !draft) return; // a tap only chooses
  if (edge) {
    const [axis, end] = edge.split(" ");
    return place(withEdge(area, edge, area[axis][end] + moved_m(axis)));
  }
  const shifted = (axis) => area[axis].map((at_m) => Number((at_m + moved_m(axis)).toFixed(2)));
  place({ x_m: shifted("x_m"), y_m: shifted("y_m") });
};
plan.onpointerup = plan.onpointercancel = () => (drag = null);

const form = find("#edges");
form.onchange = ({ target }) => target.value && place(withEdge(chosenArea(), target.name, clamp(target.valueAsNumber, -20, 20)));
form.onsubmit = async (event) => {
  event.preventDefault();
  const { room, zones } = current();
  const based_on = { ...(draft?.based_on ?? latest.plan), mounting: latest.plan.mounting };
  if (!(await act("save", { plan: { ...based_on, room, zones }, based_on }))) {
    if (draft) draft.based_on = undefined; // having been told, a second press saves over the other change
    return;
  }
  draft = null;
  toast("Saved, and in use.");
};
find("#undo").onclick = () => (draft = null);
find("#remove").onclick = () =>
  change((edited) => (chosen === WALLS ? (edited.room = null) : edited.zones.splice(edited.zones.indexOf(chosenZone()), 1)));
