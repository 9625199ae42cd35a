// The pilot's report, laid out to be printed.
import { reportLink } from "./concern.js";
import { arrange, el, find, memo, panel, setText, showError, small, table } from "./dom.js";
import { dateAndTime, exactDuration, fullDate, home, plural } from "./format.js";
import { byName, live, redraw } from "./live.js";
import { changeRoute } from "./place.js";
import { remote } from "./remote.js";

const readPilot = remote("pilot", 60_000);

const amiss = (words) => words && el("span", { className: "amiss small" }, `▲ ${words}`);
const unbroken = (words) => words.replaceAll(" ", "\u00a0");
const hours = (value) => unbroken(`${value.toLocaleString("en-GB", { maximumFractionDigits: value < 10 ? 1 : 0 })} h`);
const wait = (seconds) => unbroken(exactDuration(seconds));
const weekly = (value) => value.toLocaleString("en-GB", { maximumSignificantDigits: 2 });
const percent = (value) => `${(100 * value).toLocaleString("en-GB", { maximumFractionDigits: 1 })}%`;
const shown = ({ value }, format) => (value === null ? "Not known" : format(value));

function interval({ low, high }, format) {
  if (low === null) return "";
  return high === null ? `${format(low)} or more` : `${format(low)} to ${format(high)}`;
}

const estimate = (each, format) => [shown(each, format), small(interval(each, format))];
const fallCount = (each) => each.falls_caught + each.falls_missed;
const caught = (each) => (fallCount(each) ? `${each.falls_caught} of ${fallCount(each)}` : "No falls");

function headline(title, figure, each, format, basis) {
  const range = interval(each, format);
  return el(
    "div",
    {},
    el("h3", { className: "label" }, title),
    el("p", { className: "figure" }, figure ?? shown(each, format)),
    el("p", {}, range || "Too few for an interval"),
    el("p", { className: "muted" }, basis),
  );
}

function caveats(all) {
  const worst = all.false_or_no_outcome_a_week;
  return [
    all.no_outcome &&
      `No outcome is recorded for ${plural(all.no_outcome, "alarm")}.` +
        (worst.value === null
          ? ""
          : ` Counted as false, they make it ${weekly(worst.value)} a room-week (${interval(worst, weekly)}).`),
    all.falls_to_check && `An alarm came near the time of ${plural(all.falls_to_check, "missed fall")}: see Falls.`,
    all.calls_unanswered && `Nobody has answered ${plural(all.calls_unanswered, "call")}.`,
    all.changes && `These figures span ${plural(all.changes, "change")} of version, model or settings.`,
  ].filter(Boolean);
}

function summary({ all, rooms }) {
  const span = all.first_watched && ` from ${fullDate(all.first_watched)} to ${fullDate(all.last_watched)}`;
  const time = `watched for ${hours(all.watched_h)}${span ?? ""}, and occupied for ${hours(all.occupied_h)}`;
  const alarms = `${all.in_shadow} in shadow mode, and ${all.tests} resolved as a test`;
  return panel(
    "In all",
    el("p", {}, `${plural(rooms.length, "room")}, ${time}. ${plural(all.alarms, "alarm")}: ${alarms}.`),
    el(
      "div",
      { className: "headlines" },
      headline("Falls caught", caught(all), all.sensitivity, percent, `${all.falls_missed} missed`),
      headline("False alarms", null, all.false_alarms_a_week, weekly, `A room-week (${all.false_alarms} in all)`),
      headline("Time to alarm", null, all.time_to_alarm_s, wait, `Median of ${plural(all.falls_caught, "fall")}`),
      headline("Time to answer", null, all.time_to_answer_s, wait, `Median of ${plural(all.calls, "call")}`),
    ),
    el("p", { className: "muted" }, "Under each figure is its exact 95% interval."),
    el("ul", {}, caveats(all).map((words) => el("li", { className: "amiss" }, `▲ ${words}`))),
  );
}

const ROOM_COLUMNS = {
  Room: ({ name }) => el("b", {}, name),
  Watched: (each) => [hours(each.watched_h), small(`${hours(each.occupied_h)} occupied`)],
  "Falls caught": (each) => [caught(each), small(interval(each.sensitivity, percent))],
  "To alarm": (each) => each.falls_caught && estimate(each.time_to_alarm_s, wait),
  "To answer": (each) => each.calls && estimate(each.time_to_answer_s, wait),
  "False alarms": (each) => String(each.false_alarms),
  "A week": (each) => estimate(each.false_alarms_a_week, weekly),
  "No outcome": (each) => String(each.no_outcome),
};

function verdict({ caught: isCaught, time_to_alarm_s: waitS, watched, needs_checking: needsChecking }) {
  if (isCaught) return waitS === null ? "Caught, after an unknown time" : `Caught after ${wait(waitS)}`;
  return [
    el("b", {}, "Missed"),
    small(!watched && "The room was paused or unwatched"),
    amiss(needsChecking && "An alarm came within 15 minutes: check whether it was this fall"),
  ];
}

const FALL_COLUMNS = {
  Room: ({ name }) => name,
  When: ({ at }) => dateAndTime(at),
  Result: verdict,
  "Known from": (each) => reportLink(each.site, each, each.type === "MISSED_FALL" ? "A carer’s report" : `Alarm: ${each.title}`),
};

const setting = (value) => (value === null ? "none" : JSON.stringify(value));
const SETUP_COLUMNS = {
  Room: ({ name }) => name,
  "First seen": ({ since }) => dateAndTime(since),
  Version: ({ version }) => version,
  Model: ({ model }) => model,
  "Settings changed": ({ changed }) => changed.map(({ key, from, to }) => small(`${key}: ${setting(from)} → ${setting(to)}`)),
  "False alarms": (each) => `${each.false_alarms} of ${each.alarms}`,
};

const body = memo((report) => {
  const rooms = [...report.rooms].sort(byName);
  const listed = (columns, key) => {
    const rows = rooms.flatMap(({ site, name, [key]: own }) => own.map((each) => ({ site, name, ...each })));
    return rows.length ? table(columns, rows) : el("p", { className: "muted" }, "None on record.");
  };
  return [
    summary(report),
    panel("Each room", table(ROOM_COLUMNS, rooms)),
    panel("Falls", listed(FALL_COLUMNS, "falls")),
    panel("What raised the alarms", listed(SETUP_COLUMNS, "setups")),
  ];
});

const DAYS = ["first_day", "last_day"];

export const pilotView = {
  draw(route) {
    const period = Object.fromEntries(DAYS.filter((name) => route[name]).map((name) => [name, route[name]]));
    const erasures = [...live.rooms.values()].map(({ erased }) => erased).filter(Boolean);
    const { data: report, error } = readPilot(period, null, erasures);
    for (const input of find("#pilot-period").elements)
      if (input !== document.activeElement) input.value = period[input.name] ?? "";
    find("#pilot-csv").href = `api/export?${new URLSearchParams({ table: "pilot", ...period })}`;
    setText("#pilot-history", `Days follow ${home.timeZone} time. History is kept for ${live.session.history_days} days.`);
    showError("#pilot > .error", error);
    arrange(find("#pilot-body"), report ? body("shown", report) : []);
    return report !== null;
  },
  leave: readPilot.forget,
};

find("#pilot-period").onsubmit = (event) => event.preventDefault();
find("#pilot-period").onchange = ({ target }) => {
  if (!target.validity.valid) return; // as while the year is half typed
  changeRoute({ [target.name]: target.value });
  redraw();
};
find("#print-pilot").onclick = () => print();
