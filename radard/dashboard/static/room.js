// The room view: now, today, trends, incidents and records.
import { post } from "./api.js";
import { reportLink } from "./concern.js";
import { ask } from "./dialog.js";
import { arrange, el, find, findAll, memo, setText, showError, table } from "./dom.js";
import { evidence } from "./evidence.js";
import { activityName, dateAndTime, dayName, exactDuration, incidentTitle, lasted, OUTCOMES } from "./format.js";
import { live, nameOf, redraw } from "./live.js";
import { askAboutMissedFall } from "./missed.js";
import { askToPause } from "./pause.js";
import { changeRoute, route } from "./place.js";
import { remote } from "./remote.js";
import { askToResolve } from "./resolve.js";
import { tile } from "./tile.js";
import { timeline } from "./timeline.js";
import { say } from "./toast.js";
import { trend } from "./trends.js";

const PERIODS_DAYS = [30, 90, 365];

const readHistory = remote("history", 30_000);
const readCloseUp = remote("room", 500);
let edits = 0; // of the history, from this screen
const onEdit = () => (edits += 1);
let lastHistory = null; // stands while another period loads, so that the page keeps its height

function provenance(trainedOn) {
  const unchecked = "Activities and trends are unchecked on real people.";
  if (trainedOn === null)
    return `This room does not say which model it runs. The one supplied was trained only on simulation. ${unchecked}`;
  if (trainedOn === "simulated") return `Labels come from a model trained only on simulation. ${unchecked}`;
  return `Labels come from a model trained on ${trainedOn.replace("+", " and ")} data.`;
}

function timeToAcknowledge({ type, shadow, acknowledged_after_s: waitS }) {
  if (waitS !== null) return exactDuration(waitS);
  return shadow || type === "MISSED_FALL" ? "Nobody was called" : "Not acknowledged";
}

function outcome(site, incident) {
  if (incident.outcome || !incident.closed) return OUTCOMES[incident.outcome] ?? "Not recorded";
  const onclick = () => askToResolve(site, incident, onEdit);
  const button = { type: "button", className: "quiet", onclick, data: { key: `outcome ${incident.incident}` } };
  return incident.findings ? "Not recorded" : el("button", button, "What happened?");
}

const incidentTable = memo((site, incidents, aboutPerson) => {
  if (!incidents.length) return el("p", { className: "muted" }, "None on record.");
  const columns = {
    What: (each) => reportLink(site, each, incidentTitle(each)),
    Raised: (each) => dateAndTime(each.since),
    Lasted: lasted,
    "Time to acknowledge": timeToAcknowledge,
    "Answered by": (each) => each.attended_by,
    ...(aboutPerson && { Outcome: (each) => outcome(site, each) }),
  };
  return table(columns, incidents);
});

const today = memo((history, isWatched) => timeline(history.today, history.incidents, isWatched));
const charts = memo((metrics, days) => metrics.map((metric) => trend(metric, days.map(dayName), onEdit)));
const notices = memo((texts) => texts.map((text) => el("li", {}, text)));
const seen = memo(evidence);
const options = memo((periods) => periods.map((days) => new Option(`${days} days`, days)));

function drawHistory(room, history) {
  arrange(find("#timeline"), history ? today("shown", history, room.watched) : []);
  arrange(find("#trends"), history ? charts("shown", history.metrics, history.days) : []);
  for (const [id, aboutPerson] of [
    ["#incidents", true],
    ["#faults", false],
  ]) {
    const listed = history?.incidents.filter((each) => each.about_person === aboutPerson);
    arrange(find(id), listed ? [incidentTable(id, room.site, listed, aboutPerson)] : []);
  }
}

function drawCloseUp(room, { data: closeUp, error }) {
  const activity = !error && live.link === "up" && room.watched && closeUp?.activity;
  setText("#activity", activity ? activityName(activity.label) : "Not known");
  setText("#provenance", closeUp ? provenance(closeUp.trained_on) : "");
  arrange(find("#notices"), notices("shown", closeUp?.notices ?? []));
  const fall = closeUp?.incidents.find((each) => each.type === "LYD");
  const figures = fall && seen("shown", fall.evidence, fall.outline, fall.incident);
  find("#room-evidence").hidden = !figures;
  arrange(find("#room-evidence div"), figures ? [figures] : []);
}

function drawPeriod(wantedDays) {
  const { history_days: keptDays, timezone } = live.session;
  const periods = [...new Set(PERIODS_DAYS.map((days) => Math.min(days, keptDays)))];
  const days = periods.find((each) => String(each) === wantedDays) ?? periods[0];
  arrange(find("#period"), options("shown", periods));
  if (find("#period").value !== String(days)) find("#period").value = days;
  setText("#retention", `Kept for ${keptDays} days. Days follow ${timezone} time.`);
  return days;
}

export const roomView = {
  draw({ room: site, days: wantedDays }) {
    const room = live.rooms.get(site);
    setText("#room h1", nameOf(site));
    find("#room-body").hidden = !room;
    find("#missed-fall").hidden = !room;
    find("#pause").hidden = !room || room.maintenance;
    if (!room) return void showError("#room > .error", "There is no such room.");
    const history = readHistory({ site, days: drawPeriod(wantedDays) }, JSON.stringify([room, edits]), room.erased);
    const closeUp = readCloseUp({ site }, null, room.erased);
    if (history.data || lastHistory?.site !== site || lastHistory.erased !== room.erased)
      lastHistory = { site, erased: room.erased, data: history.data };
    find("#erased-words").hidden = !room.holds_erased_words;
    showError("#room > .error", history.error);
    arrange(find("#room-tile"), [tile(room)]);
    drawCloseUp(room, closeUp);
    drawHistory(room, lastHistory.data);
    for (const link of findAll("#room [data-table]"))
      link.href = `api/export?${new URLSearchParams({ site, table: link.dataset.table })}`;
    return history.data !== null && closeUp.data !== null;
  },
  leave() {
    lastHistory = null;
    readHistory.forget();
    readCloseUp.forget();
  },
};

function askToErase() {
  const site = route().room;
  const prepare = () => {
    setText("#erase-title", `Erase the history of ${nameOf(site)}?`);
    find("#remove-room").hidden = !live.rooms.get(site).removable;
  };
  ask("#erase-dialog", prepare, async ({ remove }) => {
    const { left_on_broker: isLeft } = await post("erase", { site, remove_room: Boolean(remove) });
    if (isLeft) say("Erased here. The room is out of reach, so the broker still holds its last day’s notes.");
    if (remove) location.hash = "";
  });
}

find("#period").onchange = ({ target }) => {
  changeRoute({ days: target.value });
  redraw();
};
find("#missed-fall").onclick = () => askAboutMissedFall(route().room);
find("#erase").onclick = askToErase;
find("#pause").onclick = () => askToPause(route().room);
