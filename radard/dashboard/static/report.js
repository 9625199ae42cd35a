// One incident from its alarm to its outcome, laid out to be printed.
import { arrange, el, find, memo, panel, setText, showError, table } from "./dom.js";
import { evidence } from "./evidence.js";
import { clockTime, dateAndTime, exactDuration, exactTime, fullDate, home, incidentTitle, lasted, OUTCOMES, secondsBetween } from "./format.js";
import { live, nameOf } from "./live.js";
import { linkTo } from "./place.js";
import { remote } from "./remote.js";
import { askToResolve } from "./resolve.js";
import { tile } from "./tile.js";

const PAGES = { call: "Paged", reminder: "Paged again", answered: "Told of the answer", all_clear: "All-clear" };
const ACTIONS = { acknowledge: "Acknowledged", resolve: "Resolved", amend: "Recorded afterwards" };

const readIncident = remote("incident", 5000);
let answers = 0; // given on this screen, each of which outdates the report

function timeItLasted(report) {
  if (report.duration_s === null) return lasted(report);
  if (report.end_seen || !report.about_person) return `${lasted(report)} from the alarm`;
  const unseen = report.type === "LYD" ? "the sensor did not see the person get up" : "the sensor did not see it end";
  return `${lasted(report)}: ${unseen}. The alarm ended after ${exactDuration(report.duration_s)}.`;
}

function cause({ type, detail, evidence: { duration_s: seconds, by } }) {
  const time = seconds ? exactDuration(seconds) : "longer than the room allows";
  if (type === "NO_MOVEMENT") return `Somebody was in the room, with no movement but breathing, for ${time}.`;
  if (type === "CALL") return "Somebody pulled the cord.";
  if (type === "LONG_STAY") return `Somebody had been in the room for ${time}.`;
  return detail ?? (by && `Asked for by ${by}.`);
}

function finding({ action, outcome, note }) {
  const isBlank = action === "amend" && !outcome && !note;
  const lines = isBlank ? ["No outcome and no note"] : [OUTCOMES[outcome], note && `“${note}”`];
  return lines.filter(Boolean).map((line) => el("span", { className: "small" }, line));
}

function missedFallFacts({ since, outcome, detail, request }) {
  const clip = detail ?? (request ? "waiting for the room…" : "the room has not said");
  return {
    "Fell at about": `${fullDate(since)}, ${clockTime(since)}`,
    Outcome: OUTCOMES[outcome] ?? "Not recorded",
    Clip: clip[0].toUpperCase() + clip.slice(1),
  };
}

function alarmFacts(report) {
  const waitS = report.acknowledged_after_s;
  return {
    Raised: `${fullDate(report.since)}, ${exactTime(report.since)}`,
    [report.type === "LYD" ? "Time down" : "Lasted"]: timeItLasted(report),
    Acknowledged:
      waitS === null
        ? "No"
        : `After ${exactDuration(waitS)}${report.first_acknowledged_by ? `, by ${report.first_acknowledged_by}` : ""}`,
    Paged: [...new Set(report.pages.filter((page) => page.delivered).map(({ to }) => to))].join(", ") || "Nobody",
    "Who came": report.attended_by ?? "Not recorded",
    Outcome: report.about_person && (OUTCOMES[report.outcome] ?? "Not recorded"),
    Cause: cause(report),
    "Raised by": report.raised_by && `radard ${report.raised_by.version}, model ${report.raised_by.model}`,
  };
}

function facts(report) {
  const rows = {
    Room: report.name === report.site ? report.site : `${report.name} (${report.site})`,
    ...(report.type === "MISSED_FALL" ? missedFallFacts : alarmFacts)(report),
    Note: report.note ?? "None",
  };
  const pairs = Object.entries(rows).filter(([, value]) => value);
  return el(
    "dl",
    { className: "facts" },
    pairs.flatMap(([term, value]) => [el("dt", {}, term), el("dd", {}, value)]),
  );
}

function course(report) {
  const end = report.type === "LYD" && report.end_seen ? "Seen to get up" : "Alarm ended";
  const wasMissed = report.type === "MISSED_FALL";
  const events = [
    { at: report.since, what: wasMissed ? "Fell, with no alarm" : "Alarm raised" },
    ...report.pages.map(({ at, to, kind, delivered }) => ({
      at,
      what: `${PAGES[kind] ?? kind}${delivered ? "" : ": not delivered"}`,
      who: to,
    })),
    ...report.actions.map((entry) => ({
      at: entry.at,
      what: ACTIONS[entry.action] ?? entry.action,
      who: entry.via === "mqtt" ? `${entry.by ?? "Somebody"}, over MQTT` : entry.by,
      words: finding(entry),
    })),
    ...(report.ended && !wasMissed ? [{ at: report.ended, what: end }] : []),
  ].sort((a, b) => secondsBetween(b.at, a.at));
  const isSameDay = (at) => fullDate(at) === fullDate(report.since);
  const columns = {
    Time: ({ at }) => (isSameDay(at) ? exactTime(at) : dateAndTime(at)),
    What: ({ what, words }) => [el("b", {}, what), ...(words ?? [])],
    Who: ({ who }) => who,
    [wasMissed ? "After the fall" : "After the alarm"]: ({ at }) => at !== report.since && exactDuration(secondsBetween(report.since, at)),
  };
  return table(columns, events);
}

const body = memo((report) => {
  const seen = evidence(report.evidence, report.outline, report.incident);
  const zone = el("p", { className: "muted" }, `Times are ${home.timeZone} time.`);
  return [
    el("section", { className: "panel" }, facts(report)),
    seen && panel("What the sensor saw", seen),
    panel("What happened", course(report), zone),
  ].filter(Boolean);
});

export const reportView = {
  draw({ room: site, incident }) {
    const room = live.rooms.get(site);
    const open = room?.incidents.find((each) => each.incident === incident);
    const { data: report, error } = readIncident({ site, incident }, JSON.stringify([open, answers]), room?.erased);
    find("#report .back").href = linkTo({ room: site });
    setText("#report .back", `← ${nameOf(site)}`);
    setText("#report h1", `Incident report${report ? `: ${incidentTitle(report)}` : ""}`);
    showError("#report > .error", error);
    arrange(find("#report .tiles"), open ? [tile(room)] : []);
    arrange(find("#report-body"), report ? body("shown", report) : []);
    find("#print").hidden = !report;
    find("#record-outcome").hidden = !report?.closed || !report.about_person;
    setText("#record-outcome", report?.findings ? "Change the outcome…" : "Record the outcome…");
    find("#record-outcome").onclick = () => askToResolve(site, report, () => (answers += 1));
    return report !== null;
  },
  leave: readIncident.forget,
};

find("#print").onclick = () => print();
