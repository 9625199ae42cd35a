// After a press on an alarm, the others keep their order and their room, so that the next button is where it was.
import { findAll } from "./dom.js";
import { concerns, live, needsAnswer } from "./live.js";

const SHORTEST_MS = 3000;
const LONGEST_MS = 20_000; // while another alarm that was on show still waits

let held = null; // what was on show at the press

export const concernKey = (site, concern) => JSON.stringify([site, concern.incident]);

const openConcerns = () =>
  [...live.rooms.values()].flatMap((room) => concerns(room).map((each) => [concernKey(room.site, each), each]));

function release() {
  if (!held) return;
  const ageMs = performance.now() - held.sinceMs;
  const waiting = openConcerns().filter(([, concern]) => needsAnswer(concern));
  const isBeingAnswered = waiting.length > 0 && waiting.every(([key]) => held.waiting.has(key));
  if (ageMs >= (isBeingAnswered ? LONGEST_MS : SHORTEST_MS) || innerWidth !== held.width) held = null;
}

export function isHeld() {
  release();
  return held !== null;
}

// The keys of a room's concerns as they stood at the press, also of those that have gone since.
export const heldOrder = (site) => (isHeld() && held.orders.get(site)) || [];

export function keepHeights() {
  const heightsPx = isHeld() ? held.heightsPx : new Map();
  for (const { style, dataset } of findAll("[data-held]"))
    style.minHeight = heightsPx.get(dataset.held) ? `${heightsPx.get(dataset.held)}px` : "";
}

function hold({ target }) {
  if (!target.closest(".concern button")) return;
  const shown = (selector) => findAll(selector).filter((each) => each.offsetHeight && !each.closest("#calm"));
  const keysIn = (tile) => findAll(".concern", tile).map(({ dataset }) => dataset.held);
  held = {
    sinceMs: performance.now(),
    width: innerWidth,
    waiting: new Set(openConcerns().flatMap(([key, concern]) => (needsAnswer(concern) ? [key] : []))),
    orders: new Map(shown(".tile.open").map((tile) => [tile.dataset.site, keysIn(tile)])),
    heightsPx: new Map(shown("[data-held]").map((each) => [each.dataset.held, each.getBoundingClientRect().height])),
  };
}

addEventListener("pointerdown", hold, { capture: true });
addEventListener("hashchange", () => (held = null));
