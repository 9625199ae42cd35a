// Asks what a carer found. The question names the room, so a stray tap resolves nothing.
import { post } from "./api.js";
import { ask } from "./dialog.js";
import { find, setText } from "./dom.js";
import { dateAndTime, OUTCOMES } from "./format.js";
import { concernKey } from "./hold.js";
import { live, nameOf } from "./live.js";

function consequence(site, incident) {
  if (incident.closed || !incident.active) return "It is over. This records what happened.";
  if (incident.lost) return "The room has lost track of this alarm, so it is closed here, on your word.";
  if (live.rooms.get(site)?.status === "offline")
    return "The room is offline. The alarm is closed here, and the room is told when it returns.";
  return "This ends the alarm. If its cause is still there, it sounds again.";
}

// What was typed and neither sent nor cancelled, as when Show led to another alarm.
const drafts = new Map(); // by concern: {site, erased, findings, outcome, note}
let asking = null; // the draft that the dialog has

// Words that were typed or shown before an erasure, or a logout, go with it.
export function forgetErasedDrafts() {
  const isStale = ({ site, erased }) => live.rooms.get(site)?.erased !== erased;
  for (const [key, draft] of drafts) if (isStale(draft)) drafts.delete(key);
  if (!asking || !isStale(asking)) return;
  asking = null;
  find("#resolve-dialog").close();
  find("#resolve-dialog form").reset();
}

// The second of two carers sees what the first has said, and both notes stay.
function meet({ findings, latest: { by, outcome, note } }, draft, form) {
  const words = [OUTCOMES[outcome] ?? "I can’t say", note && `“${note}”`].filter(Boolean).join(", ");
  const typed = form.elements.note.value.trim();
  if (note && !typed.includes(note)) form.elements.note.value = `${note}\n${typed}`.trim();
  Object.assign(draft, { findings, note: form.elements.note.value });
  return new Error(`Not saved yet. ${by ?? "Somebody"} has just recorded: ${words}. Check yours, and press again.`);
}

export function askToResolve(site, incident, onDone = () => {}) {
  const [key, form] = [concernKey(site, incident), find("#resolve-dialog form")];
  const isWhole = "note" in incident; // a tile is not given the note
  const draft = drafts.get(key) ?? {
    site,
    erased: live.rooms.get(site)?.erased,
    findings: isWhole ? incident.findings : 0,
    outcome: isWhole && incident.findings ? (incident.outcome ?? "") : undefined,
    note: incident.note ?? "",
  };
  const prepare = () => {
    asking = draft;
    find("#resolve-dialog").dataset.about = key;
    setText("#resolve-title", `${nameOf(site)}: ${incident.title}, ${dateAndTime(incident.since)}`);
    setText("#resolve-consequence", consequence(site, incident));
    setText("#resolve-dialog .primary", incident.closed ? "Save" : "Resolve");
    find("fieldset", form).hidden = find("fieldset", form).disabled = !incident.about_person;
    for (const choice of form.elements.outcome) choice.checked = choice.value === draft.outcome;
    form.elements.note.value = draft.note;
    form.oninput = () => drafts.set(key, Object.assign(draft, Object.fromEntries(new FormData(form))));
  };
  const send = async ({ outcome, note }) => {
    const answer = { outcome: outcome || null, note: note.trim() || null, findings: draft.findings };
    await post("command", { site, incident: incident.incident, command: "resolve", ...answer }).catch((error) => {
      throw error.latest && asking === draft ? meet(error, draft, form) : error;
    });
    drafts.delete(key);
    onDone();
  };
  ask("#resolve-dialog", prepare, send, () => drafts.delete(key));
}
