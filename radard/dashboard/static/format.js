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
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const [minutes, hours] = [Math.floor(whole / 60), Math.floor(whole / 3600)];
  if (whole < 60) return `${whole} s`;
  if (minutes < 60) return `${minutes} min`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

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
export const dayName = (isoDate) => format(isoDate, { ...DAY, timeZone: "UTC" });

const since = (moment) => duration((Date.now() + home.clockAheadMs - Date.parse(moment)) / 1000);

export const elapsed = (moment) => el("span", { data: { since: moment } }, since(moment));

export function refreshElapsed() {
  for (const span of document.querySelectorAll("[data-since]")) {
    const text = since(span.dataset.since);
    if (span.textContent !== text) span.textContent = text;
  }
}
