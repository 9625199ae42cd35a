// Times are the home's and the server's, whatever the browser's own clock says.
import { el } from "./dom.js";

export const home = { timeZone: "UTC", clockAheadMs: 0 };

const LABELS = {
  DRESS: "Dressing",
  FACE: "Washing",
  HAIR: "Brushing hair",
  TEETH: "Brushing teeth",
  SIT: "Sitting down",
  STAND: "Standing up",
  REST: "Seated",
  WALK: "Walking",
  LYD: "Going down to the floor",
  GTU: "Getting up from the floor",
  EMPTY: "Nobody there",
  FLOOR: "On the floor",
  OTHER: "Other movement",
};

export const activityName = (label) => (Object.hasOwn(LABELS, label) ? LABELS[label] : label);
export const OUTCOMES = { fall: "A real fall", no_fall: "No fall", test: "A test" };
export const incidentTitle = ({ title, staged, shadow }) => `${title}${shadow ? " (shadow)" : staged ? " (staged)" : ""}`;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const [minutes, hours] = [Math.floor(whole / 60), Math.floor(whole / 3600)];
  if (whole < 60) return `${whole} s`;
  if (minutes < 60) return `${minutes} min`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

// For the record, where "1 min" must not stand for 119 s.
export function exactDuration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const parts = { h: Math.floor(whole / 3600), min: Math.floor(whole / 60) % 60, s: whole % 60 };
  const told = Object.entries(parts).filter(([, count]) => count > 0);
  return told.map(([unit, count]) => `${count} ${unit}`).join(" ") || "0 s";
}

// An alarm that a carer closed says nothing of how long its cause lasted.
export function lasted({ duration_s: seconds, about_person: aboutPerson, end_seen: isSeen }) {
  if (seconds === null) return "Still going on";
  return aboutPerson && !isSeen ? "Not known" : exactDuration(seconds);
}

export const secondsBetween = (from, until) => (Date.parse(until) - Date.parse(from)) / 1000;

const formats = new Map();
function format(moment, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat("en-GB", options));
  return formats.get(key).format(new Date(moment));
}

const CLOCK = { hour: "2-digit", minute: "2-digit" };
const DAY = { day: "numeric", month: "short" };
export const clockTime = (moment) => format(moment, { ...CLOCK, timeZone: home.timeZone });
export const dateAndTime = (moment) => format(moment, { ...DAY, ...CLOCK, timeZone: home.timeZone });
export const exactTime = (moment) => format(moment, { ...CLOCK, second: "2-digit", timeZone: home.timeZone });
export const fullDate = (moment) => format(moment, { dateStyle: "full", timeZone: home.timeZone });
export const dayName = (isoDate) => format(isoDate, { ...DAY, timeZone: "UTC" });

// Swedish dates are written as an input wants them.
export const nowForInput = () =>
  new Date(Date.now() + home.clockAheadMs).toLocaleString("sv", { timeZone: home.timeZone }).slice(0, 16).replace(" ", "T");

const since = (moment) => duration((Date.now() + home.clockAheadMs - Date.parse(moment)) / 1000);

export const elapsed = (moment) => el("span", { data: { since: moment } }, since(moment));

export function refreshElapsed() {
  for (const span of document.querySelectorAll("[data-since]")) {
    const text = since(span.dataset.since);
    if (span.textContent !== text) span.textContent = text;
  }
}
