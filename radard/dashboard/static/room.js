// The room view: now, today, trends, incidents and records.
import { get, post } from "./api.js";
import { arrange, el, find } from "./dom.js";
import { activityName, dateAndTime, dayName, duration } from "./format.js";
import { live } from "./live.js";
import { timeline } from "./timeline.js";
import { trend } from "./trends.js";
import { tile } from "./ward.js";

const HISTORY_EVERY_MS = 30_000;
const OUTAGES = ["OFFLINE", "SILENT", "NEVER_SEEN"];

let shown = null; // {site, signature, historyAt}

function provenance(trainedOn) {
  const unchecked = "Activities and trends are unchecked on real people.";
  if (trainedOn === null)
    return `This room does not say which model it runs. The one supplied was trained only on simulation. ${unchecked}`;
  if (trainedOn === "simulated") return `Labels come from a model trained only on simulation. ${unchecked}`;
  return `Labels come from a model trained on ${trainedOn.replace("+", " and ")} data.`;
}

function incidentTable(incidents) {
  if (!incidents.length) return el("p", { className: "muted" }, "None on record.");
  const columns = {
    Raised: (each) => dateAndTime(each.since),
    What: (each) => `${each.headline}${each.staged ? " (staged)" : ""}`,
    Lasted: (each) =>
      each.ended ? duration((Date.parse(each.ended) - Date.parse(each.since)) / 1000) : "Still going on",
    "Time to acknowledge": (each) =>
      each.acknowledged_after_s === null ? "Not acknowledged" : duration(each.acknowledged_after_s),
    "Acknowledged by": (each) => each.first_acknowledged_by,
    "Resolved by": (each) => each.resolved_by,
  };
  const row = (each) =>
    Object.entries(columns).map(([title, cell]) => el("td", { data: { title } }, cell(each)));
  return el(
    "table",
    {},
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        Object.keys(columns).map((title) => el("th", { scope: "col" }, title)),
      ),
    ),
    el(
      "tbody",
      {},
      incidents.map((each) => el("tr", {}, row(each))),
    ),
  );
}

function showError(message) {
  Object.assign(find("#room-error"), { textContent: message, hidden: !message });
}

async function loadHistory() {
  const [view, days] = [shown, find("#period").value];
  view.historyAt = performance.now();
  const history = await get("history", { site: view.site, days }).catch((error) => error);
  if (view !== shown || days !== find("#period").value) return;
  showError(history instanceof Error ? history.message : "");
  if (history instanceof Error) return;
  find("#timeline").replaceChildren(...timeline(history.today, history.incidents));
  const dayNames = history.days.map(dayName);
  find("#trends").replaceChildren(...history.metrics.map((metric) => trend(metric, dayNames)));
  find("#incidents").replaceChildren(incidentTable(history.incidents));
}

async function loadCloseUp() {
  const view = shown;
  const room = await get("room", { site: view.site }).catch(() => null);
  if (view !== shown) return;
  find("#activity").textContent =
    room?.watched && room.activity ? activityName(room.activity.label) : "Not known";
  if (!room) return;
  find("#provenance").textContent = provenance(room.trained_on);
  find("#notices").replaceChildren(...room.notices.map((notice) => el("li", {}, notice)));
}

function open(site) {
  shown = { site, signature: null, historyAt: 0 };
  const kept = live.session.history_days;
  const periods = [...new Set([30, 90, 365].map((days) => Math.min(days, kept)))];
  find("#period").replaceChildren(...periods.map((days) => new Option(`${days} days`, days)));
  find("#room h1").textContent = site;
  find("#retention").textContent = `Kept for ${kept} days. Days follow ${live.session.timezone} time.`;
  for (const id of ["#activity", "#provenance", "#notices", "#timeline", "#trends", "#incidents"])
    find(id).replaceChildren();
  for (const link of document.querySelectorAll("[data-table]")) {
    link.href = `api/export?${new URLSearchParams({ site, table: link.dataset.table })}`;
  }
  loadCloseUp();
}

export function drawRoom(site) {
  if (site === null) return void (shown = null);
  if (site !== shown?.site) open(site);
  const room = live.rooms.get(site);
  find("#room-body").hidden = !room;
  if (!room) return showError("There is no such room.");
  arrange(find("#room-tile"), [tile(room)]);
  const signature = JSON.stringify(room);
  if (signature !== shown.signature || performance.now() - shown.historyAt > HISTORY_EVERY_MS) {
    shown.signature = signature;
    loadHistory();
  }
}

function askToErase() {
  const [dialog, remove, { site }] = [find("#erase-dialog"), find("#remove-room input"), shown];
  find("#erase-title").textContent = `Erase the history of ${site}?`;
  find("#remove-room").hidden = !live.rooms.get(site).problems.some(({ type }) => OUTAGES.includes(type));
  remove.checked = false;
  dialog.returnValue = "";
  dialog.onclose = async () => {
    if (dialog.returnValue !== "erase") return;
    try {
      await post("erase", { site, remove_room: remove.checked });
      if (remove.checked) location.hash = "";
      else if (shown) loadHistory();
    } catch (error) {
      showError(error.message);
      find("#room-error").scrollIntoView({ block: "center" });
    }
  };
  dialog.showModal();
}

export function setUpRoomView() {
  find("#period").onchange = loadHistory;
  find("#erase").onclick = askToErase;
  setInterval(() => shown && live.link === "up" && loadCloseUp(), 1000);
}
