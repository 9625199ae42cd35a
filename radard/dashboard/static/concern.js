// One open incident or problem, with its buttons. A press changes nothing here: the server's word does.
import { post } from "./api.js";
import { el, icon } from "./dom.js";
import { clockTime, elapsed } from "./format.js";
import { concernKey } from "./hold.js";
import { nameOf, needsAnswer, redraw } from "./live.js";
import { linkTo } from "./place.js";
import { askToResolve } from "./resolve.js";
import { say } from "./toast.js";

const PRIORITIES = ["high", "medium", "low"];
const UNWATCHED = "This room is unwatched. Check it in person.";
const ADVICE = new Map([
  ["OFFLINE", UNWATCHED],
  ["SILENT", UNWATCHED],
  ["NEVER_SEEN", UNWATCHED],
  ["SENSOR_FAULT", "Falls may be missed. Check the room in person."],
  ["MOUNTING", "Falls may be missed. Check the sensor."],
  ["UNREADABLE", "It may have been a fall. Check the room in person."],
  ["DUPLICATE", "Their alarms can hide each other. Give each sensor its own name."],
  ["NO_CORD", "Pulling it calls nobody. Give the resident another way to call."],
  ["NO_VISIT", "Look in on the resident."],
  ["NO_BROKER", "Alarms cannot reach this screen. Check the rooms in person."],
  ["NOT_SAVING", "Alarms still show. Check the server’s disk."],
]);
const STAGES = {
  sent: "Waiting for the room to confirm…",
  unconfirmed: "The room has not confirmed, and is being asked again. Check it in person.",
  kept: "Out of reach. It will be told when it returns.",
};

const sending = new Set();
export const isSending = (site, concern) => sending.has(concernKey(site, concern));

export function compareRanks(a, b) {
  const differing = a.rank.findIndex((value, index) => value !== b.rank[index]);
  return differing < 0 ? 0 : a.rank[differing] - b.rank[differing];
}

export const priorityNow = ({ priority, active }) => (priority === "high" && !active ? "medium" : priority);

export const loudestFirst = (a, b) =>
  PRIORITIES.indexOf(priorityNow(a)) - PRIORITIES.indexOf(priorityNow(b)) || compareRanks(a, b);

// Of one concern, or of a room's, the most urgent first. It looks answered only when none of them sounds.
export function tone(...open) {
  if (open[0].staged) return "staged";
  return `${priorityNow(open[0])} ${open.some(needsAnswer) ? "unanswered" : "answered"}`;
}

async function acknowledge(site, concern) {
  sending.add(concernKey(site, concern));
  say("");
  redraw();
  try {
    await post("command", { site, incident: concern.incident, command: "acknowledge" });
  } catch (error) {
    say(`Not acknowledged: ${nameOf(site) || concern.headline}. ${error.message}`);
  }
  sending.delete(concernKey(site, concern));
  redraw();
}

function button(site, concern, text, className, press) {
  const data = { key: `${text.toLowerCase()} ${concernKey(site, concern)}`, guarded: "" };
  const ariaLabel = `${text}: ${concern.headline}${site && `, ${nameOf(site)}`}`;
  return el("button", { type: "button", className, onclick: () => press(site, concern), ariaLabel, data }, text);
}

export function reportLink(site, { incident }, text, keyPrefix = "incident") {
  return el("a", { href: linkTo({ room: site, incident }), data: { key: `${keyPrefix} ${incident}` } }, text);
}

function advice(concern) {
  if (concern.lost) return "The room has lost track of this alarm. Check in person, then resolve it here.";
  if (!concern.active) return null;
  return concern.unconfirmed ? "The sensor could not confirm it. Go and look." : ADVICE.get(concern.type);
}

function status(concern) {
  if (concern.shadow) return "Shadow mode: nobody is called";
  if (concern.staged) return "Staged for maintenance: nobody is paged";
  if (!concern.acknowledged) return "Not acknowledged";
  return concern.acknowledged_by ? `✓ Acknowledged by ${concern.acknowledged_by}` : "✓ Acknowledged";
}

export function concernBlock(site, concern) {
  const when = concern.active
    ? ["For ", elapsed(concern.since), `, since ${clockTime(concern.since)}`]
    : [`At ${clockTime(concern.since)}, `, elapsed(concern.since), " ago. Over now."];
  const progress = isSending(site, concern) ? "Sending…" : (concern.refusal ?? STAGES[concern.request?.stage]);
  const symbol = concern.staged ? "staged" : concern.priority === "high" ? "alarm" : "fault";
  const isResolvable = !concern.local && (concern.active || concern.about_person || concern.lost);
  const line = (className, ...words) => words[0] && el("p", { className }, ...words);
  return el(
    "div",
    { className: "concern", data: { incident: concern.incident, held: concernKey(site, concern) } },
    icon(symbol),
    el(
      "div",
      { className: "words" },
      el("p", { className: "headline", data: { cause: concernKey(site, concern) } }, concern.headline),
      line("", ...when, concern.about_person && [" · ", reportLink(site, concern, "Details", "details")]),
      line("", advice(concern)),
      line("detail", concern.detail),
      line("status", status(concern)),
    ),
    !concern.acknowledged && el("p", { className: "progress", role: "status" }, progress),
    el(
      "div",
      { className: "buttons" },
      concern.acknowledged
        ? progress && el("p", { className: "progress", role: "status" }, progress)
        : button(site, concern, "Acknowledge", "primary", acknowledge),
      isResolvable && button(site, concern, "Resolve", "resolve", askToResolve),
    ),
  );
}
