// One room at a glance. It may hang in a corridor, so it says nothing of what anybody is doing.
import { compareRanks, concernBlock, isSending, tone } from "./concern.js";
import { el, icon, memo } from "./dom.js";
import { clockTime, dateAndTime, elapsed, incidentTitle } from "./format.js";
import { concernKey, heldOrder } from "./hold.js";
import { concerns, live, needsAnswer } from "./live.js";
import { endPause } from "./pause.js";
import { linkTo } from "./place.js";
import { askToResolve } from "./resolve.js";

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

function shadowBlock({ shadow_until: until }) {
  const words = [el("b", {}, "Not protected."), ` Shadow mode until ${dateAndTime(until)}`];
  return el("p", { className: "presence unprotected" }, icon("muted"), el("span", {}, words));
}

function pauseProgress({ maintenance_request: request }) {
  if (!request) return null;
  if (request.stage === "sent") return "Waiting for the room to confirm…";
  return `▲ ${request.minutes ? "Not paused" : "Still paused"}: the room has not confirmed.`;
}

// An alarm that ended by itself is written up once the carer has a hand free. It makes no sound.
function outcomeBlock({ site, name, lacking_outcome: [latest], lacking_outcome_count: count }) {
  const words = `${incidentTitle(latest)}, ${dateAndTime(latest.since)}${count > 1 ? `, and ${count - 1} more` : ""}`;
  const button = { type: "button", ariaLabel: `What happened? ${name}`, data: { key: `outcome ${site}` } };
  return el(
    "div",
    { className: "outcome" },
    el("p", {}, words),
    el("button", { ...button, onclick: () => askToResolve(site, latest) }, "What happened?"),
  );
}

function concernBlocks(site, shown, heldKeys) {
  const blocks = new Map(shown.map((each) => [concernKey(site, each), concernBlock(site, each)]));
  const gone = (key) => el("div", { className: "concern", data: { held: key } }, el("p", {}, "✓ Closed"));
  return [...new Set([...heldKeys, ...blocks.keys()])].map((key) => blocks.get(key) ?? gone(key));
}

function buildTile(room, isCurrent, heldKeys, _sending) {
  const open = concerns(room).sort(compareRanks);
  const { symbol, words } = presence(room, isCurrent);
  // What sounds must be among those shown, or nobody could quieten it.
  const shown = [...new Set([open[0], ...open.filter(needsAnswer), ...open])].slice(0, MAX_CONCERNS_SHOWN);
  const chosen = open.filter((each) => shown.includes(each));
  const progress = room.refusal ?? pauseProgress(room);
  const notes = [
    open.length > chosen.length && `${open.length - chosen.length} more open`,
    !open.length && isCurrent && room.status_detail,
    room.clock_wrong && "Its clock is wrong",
  ];
  const marks = [room.status === "blind" && "medium", room.maintenance && "paused", room.shadow_until && "shadow"];
  const calm = [symbol, ...marks].filter(Boolean).join(" ");
  const link = { href: linkTo({ room: room.site }), data: { key: `room ${room.site}` } };
  return el(
    "article",
    {
      className: `tile ${open.length ? `open ${tone(...open)}` : calm}`,
      data: { site: room.site, held: `tile ${room.site}` },
    },
    el(
      "header",
      {},
      el("h3", {}, el("a", link, room.name)),
      !(open.length && symbol === "unknown") &&
        el("p", { className: "presence" }, icon(symbol), el("span", {}, words)),
    ),
    open.length > 0 && concernBlocks(room.site, chosen, heldKeys),
    room.shadow_until && shadowBlock(room),
    room.maintenance && pauseBlock(room),
    progress && el("p", { className: "status", role: "status" }, progress),
    !open.length && room.lacking_outcome.length > 0 && outcomeBlock(room),
    notes.filter(Boolean).map((note) => el("p", { className: "note" }, note)),
  );
}

const remembered = memo(buildTile);

export function tile(room) {
  const sending = concerns(room).map((concern) => isSending(room.site, concern));
  return remembered(room.site, room, live.link === "up", heldOrder(room.site), sending);
}
