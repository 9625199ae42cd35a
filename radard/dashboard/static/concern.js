// One open incident or problem, with its buttons. A press changes nothing here: the room's answer does.
import { post } from "./api.js";
import { el, icon } from "./dom.js";
import { clockTime, elapsed } from "./format.js";

const ANSWER_MS = 8000;
const UNWATCHED = "This room is unwatched. Check it in person.";
const ADVICE = new Map([
  ["OFFLINE", UNWATCHED],
  ["SILENT", UNWATCHED],
  ["NEVER_SEEN", UNWATCHED],
  ["SENSOR_FAULT", UNWATCHED],
  ["MOUNTING", "Falls may be missed. Check the sensor."],
  ["UNREADABLE", "It may have been a fall. Check the room in person."],
  ["DUPLICATE", "Their alarms can hide each other. Give each sensor its own name."],
  ["NO_BROKER", "Alarms cannot reach this screen. Check the rooms in person."],
  ["NOT_SAVING", "Alarms still show. Check the server’s disk."],
]);

const requests = new Map();
const keyOf = (site, concern) => JSON.stringify([site, concern.incident]);
export const changes = new EventTarget();

// What to say of a carer's request, until the incident changes.
export function progress(site, concern) {
  const key = keyOf(site, concern);
  const request = requests.get(key);
  if (request?.active === concern.active && request.acknowledged === concern.acknowledged)
    return request.text;
  requests.delete(key);
  return "";
}

async function send(site, concern, command) {
  const request = { active: concern.active, acknowledged: concern.acknowledged };
  const say = (text) => {
    request.text = text;
    changes.dispatchEvent(new Event("change"));
  };
  requests.set(keyOf(site, concern), request);
  say("Waiting for the room to confirm…");
  try {
    await post("command", { site, incident: concern.incident, command });
    setTimeout(say, ANSWER_MS, "The room has not confirmed. Try again, and check it in person.");
  } catch (error) {
    say(error.message);
  }
}

function button(site, concern, command, text, className) {
  // After a first click the tiles may move, and the second of a double click would hit another room.
  const onclick = (event) => event.detail < 2 && send(site, concern, command);
  const data = { key: `${command} ${concern.incident}` };
  const ariaLabel = `${text}: ${concern.headline}${site && `, ${site}`}`;
  return el("button", { type: "button", className, onclick, ariaLabel, data }, text);
}

export const priorityNow = ({ priority, active }) => (priority === "high" && !active ? "medium" : priority);

export const tone = (concern) =>
  concern.staged ? "staged" : `${priorityNow(concern)} ${concern.acknowledged ? "answered" : "unanswered"}`;

function status(concern) {
  if (concern.staged) return "Staged for maintenance: nobody is paged";
  if (!concern.acknowledged) return "Not acknowledged";
  return concern.acknowledged_by ? `✓ Acknowledged by ${concern.acknowledged_by}` : "✓ Acknowledged";
}

export function concernBlock(site, concern, { resolvable, progressText }) {
  const when = concern.active
    ? ["For ", elapsed(concern.since), `, since ${clockTime(concern.since)}`]
    : [`At ${clockTime(concern.since)}, `, elapsed(concern.since), " ago. Over now."];
  const advice = concern.unconfirmed
    ? "The sensor could not confirm it. Go and look."
    : ADVICE.get(concern.type);
  const symbol = concern.staged ? "staged" : concern.priority === "high" ? "alarm" : "fault";
  return el(
    "div",
    { className: "concern", data: { incident: concern.incident } },
    icon(symbol),
    el(
      "div",
      { className: "words" },
      el("p", { className: "headline" }, concern.headline),
      el("p", {}, when),
      concern.active && advice && el("p", {}, advice),
      el("p", { className: "status" }, status(concern)),
      progressText && el("p", { className: "progress", role: "status" }, progressText),
    ),
    el(
      "div",
      { className: "buttons" },
      !concern.acknowledged && button(site, concern, "acknowledge", "Acknowledge", "primary"),
      resolvable && button(site, concern, "resolve", "Resolve", "resolve"),
    ),
  );
}
