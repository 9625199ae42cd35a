// One room at a glance. It may hang in a corridor, so it says nothing of what anybody is doing.
import { compareRanks, concernBlock, isSending, tone } from "./concern.js";
import { el, icon, memo } from "./dom.js";
import { clockTime, elapsed } from "./format.js";
import { concerns, live, needsAnswer } from "./live.js";
import { endPause } from "./pause.js";
import { linkTo } from "./place.js";

const MAX_CONCERNS_SHOWN = 5;
export const STATUSES = {
  watching: "Watching",
  starting: "Starting up",
  unknown: "Not known",
  blind: "Cannot see",
  offline: "Offline",
};

function presence(room, isCurrent) {
  if (!isCurrent || room.present === null) {
    const words = isCurrent && !room.watched ? STATUSES[room.status] : STATUSES.unknown;
    return { symbol: "unknown", words: [words] };
  }
  const [symbol, word] = room.present ? ["person", "Occupied"] : ["empty", "Empty"];
  const howLong =
    room.present_since && el("span", { className: "long" }, " for ", elapsed(room.present_since));
  return { symbol, words: [el("b", {}, word), howLong] };
}

function pauseBlock({ site, name, maintenance_until: until, maintenance_by: by }) {
  const words = `Alarms paused${until ? ` until ${clockTime(until)}` : ""}${by ? `, by ${by}` : ""}`;
  const button = { type: "button", ariaLabel: `End pause: ${name}`, data: { key: `end pause ${site}` } };
  return el(
    "div",
    { className: "pause" },
    el("p", { className: "presence" }, icon("paused"), el("span", {}, words)),
    el("button", { ...button, onclick: () => endPause(site) }, "End pause"),
  );
}

function buildTile(room, isCurrent, _sending) {
  const open = concerns(room).sort(compareRanks);
  const { symbol, words } = presence(room, isCurrent);
  // What sounds must be among those shown, or nobody could quieten it.
  const shown = [...new Set([open[0], ...open.filter(needsAnswer), ...open])].slice(0, MAX_CONCERNS_SHOWN);
  const blocks = open.filter((each) => shown.includes(each)).map((each) => concernBlock(room.site, each));
  const notes = [
    open.length > blocks.length && `${open.length - blocks.length} more open`,
    !open.length && isCurrent && room.status_detail,
    room.refusal,
    room.clock_wrong && "Its clock is wrong",
  ];
  const calm = `${symbol}${room.status === "blind" ? " medium" : ""}${room.maintenance ? " paused" : ""}`;
  const link = { href: linkTo({ room: room.site }), data: { key: `room ${room.site}` } };
  return el(
    "article",
    { className: `tile ${open.length ? `open ${tone(...open)}` : calm}`, data: { site: room.site } },
    el(
      "header",
      {},
      el("h3", {}, el("a", link, room.name)),
      !(open.length && symbol === "unknown") &&
        el("p", { className: "presence" }, icon(symbol), el("span", {}, words)),
    ),
    blocks,
    room.maintenance && pauseBlock(room),
    notes.filter(Boolean).map((note) => el("p", { className: "note" }, note)),
  );
}

const remembered = memo(buildTile);

export function tile(room) {
  const sending = concerns(room).map((concern) => isSending(room.site, concern));
  return remembered(room.site, room, live.link === "up", sending);
}
