// The page redraws under people's hands. This keeps a press, and the keyboard's focus, on what they meant.
import { find, findAll } from "./dom.js";
import { say } from "./toast.js";

const SETTLE_MS = 1000; // longer than it takes to see a change and stop a finger
const NUDGE_PX = 8;
const DOUBLE_TAP_MS = 700;
const FINGER_PX = 24;

let places = new Map(); // of each guarded button on show, by its key
let settling = null;
let lastTap = null;
let cover = { dialog: null, since: 0 }; // what takes the taps, and since when

const isShown = (element) => element.getClientRects().length > 0;

// A guarded button takes no tap until it has stood still for a moment.
function guardMoved() {
  const [dialog, now, before] = [find("dialog[open]"), performance.now(), places];
  places = new Map();
  if (cover.dialog !== dialog) cover = { dialog, since: now };
  for (const button of findAll("[data-guarded]", dialog ?? document).filter(isShown)) {
    const box = button.getBoundingClientRect();
    const [x, y] = [box.x, box.y + (dialog ? 0 : scrollY)];
    const last = before.get(button.dataset.key);
    const place = last && Math.hypot(x - last.x, y - last.y) < NUDGE_PX ? last : { x, y, since: now };
    places.set(button.dataset.key, place);
    button.ariaDisabled = String(now - place.since < SETTLE_MS);
  }
  const waitsMs = [...places.values()].map(({ since }) => since + SETTLE_MS - now).filter((ms) => ms > 0);
  clearTimeout(settling);
  if (waitsMs.length) settling = setTimeout(guardMoved, Math.min(...waitsMs));
}

// For when the page, and not the carer, scrolls.
export function allMoved() {
  places.clear();
  guardMoved();
}

export function focusOn(...keys) {
  const controls = findAll("[data-key]");
  const withKey = (key) => controls.find((each) => each.dataset.key === key && isShown(each));
  const control = keys.map(withKey).find(Boolean) ?? findAll("main h1").find(isShown);
  control?.focus({ preventScroll: true });
}

// Where focus should go if its control is rebuilt or gone: the same control, then its room's link, then the
// heading. Never another room's button.
export function focusKeys() {
  const focused = document.activeElement;
  const link = focused.closest("[data-site]")?.querySelector("h3 a");
  return [focused.dataset.key, link?.dataset.key].filter(Boolean);
}

export function steadily(redraw) {
  const [focused, keys] = [document.activeElement, focusKeys()];
  redraw();
  if (focused !== document.body && (document.activeElement === document.body || !isShown(focused)))
    focusOn(...keys);
  guardMoved();
}

// The first tap opened or closed a dialog, so the second lands on something that nobody aimed at.
function isSecondTap({ clientX: x, clientY: y }) {
  const isAfterChange = lastTap && lastTap.dialog !== cover.dialog && performance.now() - cover.since < DOUBLE_TAP_MS;
  if (isAfterChange && Math.hypot(x - lastTap.x, y - lastTap.y) < FINGER_PX) return true;
  lastTap = { x, y, dialog: cover.dialog };
  return false;
}

addEventListener(
  "click",
  (event) => {
    if (event.detail === 0) return; // by keyboard
    const isStray = isSecondTap(event);
    if (!isStray && !event.target.closest("[data-guarded][aria-disabled=true]")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!isStray) say("That button had just moved, so the press did nothing. Check the room’s name, and press again.");
  },
  { capture: true },
);
