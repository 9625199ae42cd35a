// The first step: the live view, practice, and the sensor's height and tilt.

import { find, setText } from "./dom.js";
import { areaLayer, areasOf, drawPlan, drawSide, extentOf, personDot, walkedAreas, walkedLayer } from "./drawing.js";
import { act, toast } from "./link.js";

const POSTURES = { upright: "Upright", seated: "Seated", low: "Low", propped: "Propped up", flat: "Lying flat" };
const ECHOES = { seen: "strong", weak: "weak", blind: "too faint" };
const SOURCES = { learnt: "Learnt from people's movement", calibrated: "Calibrated" };

const form = find("#mounting");
let latest;
let isEdited = false;

function personWords(seen) {
  if (!seen) return "Nothing to show";
  if (seen.person) return `${POSTURES[seen.person.posture]}, trunk ${seen.person.height_m.toFixed(1)} m high`;
  return seen.is_present ? "Somebody, not seen just now" : "Nobody is in the room";
}

function nearnessWords(seen) {
  if (!seen) return "";
  if (seen.alarm_share >= 1) return "raised";
  if (seen.is_in_lying_zone) return "waits: in a zone";
  return seen.alarm_share < 0.05 ? "far off" : `${Math.round(100 * seen.alarm_share)}% there`;
}

function mountingNote({ seen, calibration }) {
  const source = SOURCES[seen?.placement_source];
  const found = source && `${source}: ${seen.placement.height_m.toFixed(2)} m and ${Math.round(seen.placement.tilt_deg)}°.`;
  const advice = calibration ? "After a change you must calibrate again." : "Best is 2.0 m and 35°, cable at the top.";
  return [found, advice].filter(Boolean).join(" ");
}

export function showAim(view) {
  latest = view;
  const { seen, plan } = view;
  const areas = areasOf(plan, view.calibration);
  drawPlan(find("#aim-plan"), extentOf([areas.walls, ...areas.zones, ...walkedAreas(seen)]), {
    under: walkedLayer(seen),
    over: [areaLayer(areas), personDot(seen)],
  });
  drawSide(find("#side"), seen, seen?.placement ?? plan.mounting);
  setText("#person", personWords(seen));
  const isHeard = seen?.is_present;
  Object.assign(find("#echo"), { value: isHeard ? seen.echo_db : 0, low: view.limits.blind_db, high: view.limits.weak_db, optimum: 50 });
  setText("#echo-words", isHeard ? `${ECHOES[seen.echo]}, ${seen.echo_db} dB` : "");
  Object.assign(find("#nearness"), { value: seen?.alarm_share ?? 0, low: 0.3, high: 0.995, optimum: 0 });
  setText("#nearness-words", nearnessWords(seen));
  setText("#practise", view.practice_left_s ? "End the practice" : "Practise falls, and page nobody");
  form.classList.toggle("first", !view.is_mounting_typed);
  setText("#mounting-note", mountingNote(view));
  for (const input of isEdited ? [] : form.querySelectorAll("input:not(:focus)")) input.value = plan.mounting[input.name];
}

find("#practise").onclick = () => act("practise", { is_on: !latest.practice_left_s });
form.oninput = () => (isEdited = true);
form.onsubmit = async (event) => {
  event.preventDefault();
  const typed = { height_m: form.height_m.valueAsNumber, tilt_deg: form.tilt_deg.valueAsNumber };
  const plan = { ...latest.plan, mounting: { ...latest.plan.mounting, ...typed } };
  if (!(await act("save", { plan, based_on: latest.plan }))) return;
  isEdited = false;
  toast("Saved, and in use.");
};
