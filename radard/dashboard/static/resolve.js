// Asks what a carer found. The question names the room, so a stray tap resolves nothing.
import { post } from "./api.js";
import { ask } from "./dialog.js";
import { find, setText } from "./dom.js";
import { dateAndTime } from "./format.js";
import { live, nameOf } from "./live.js";

function consequence(site, incident) {
  if (incident.closed || !incident.active) return "It is over. This records what happened.";
  if (incident.lost) return "The room has lost track of this alarm, so it is closed here, on your word.";
  if (live.rooms.get(site)?.status === "offline")
    return "The room is offline. The alarm is closed here, and the room is told when it returns.";
  return "This ends the alarm. If its cause is still there, it sounds again.";
}

export function askToResolve(site, incident, onDone = () => {}) {
  const prepare = (form) => {
    find("#resolve-dialog").dataset.about = JSON.stringify([site, incident.incident]);
    setText("#resolve-title", `${nameOf(site)}: ${incident.title}, ${dateAndTime(incident.since)}`);
    setText("#resolve-consequence", consequence(site, incident));
    setText("#resolve-dialog .primary", incident.closed ? "Save" : "Resolve");
    find("fieldset", form).hidden = find("fieldset", form).disabled = !incident.about_person;
    if (incident.outcome) form.elements.outcome.value = incident.outcome;
    form.elements.note.value = incident.note ?? "";
  };
  ask("#resolve-dialog", prepare, async ({ outcome, note }) => {
    const answer = { outcome: outcome || undefined, note: note.trim() || undefined };
    await post("command", { site, incident: incident.incident, command: "resolve", ...answer });
    onDone();
  });
}
