// The ward view: a tile for each room, the most urgent first.
import { concernBlock, progress, tone } from "./concern.js";
import { arrange, el, find, icon, memo } from "./dom.js";
import { elapsed } from "./format.js";
import { concerns, live } from "./live.js";

const MAX_CONCERNS_SHOWN = 5;
const byName = new Intl.Collator("en", { numeric: true }).compare;

function compareRanks(a, b) {
  const differing = a.rank.findIndex((value, index) => value !== b.rank[index]);
  return differing < 0 ? 0 : a.rank[differing] - b.rank[differing];
}

export const roomLink = (site) => `#${new URLSearchParams({ room: site })}`;
export const byUrgency = (a, b) => compareRanks(a, b) || byName(a.site, b.site);

function presence(room, isCurrent) {
  if (!isCurrent || room.present === null) return { symbol: "unknown", words: ["Not known"] };
  const [symbol, word] = room.present ? ["person", "Occupied"] : ["empty", "Empty"];
  const howLong =
    room.present_since && el("span", { className: "long" }, " for ", elapsed(room.present_since));
  return { symbol, words: [el("b", {}, word), howLong] };
}

function buildTile(room, isCurrent, progressTexts) {
  const open = concerns(room).sort(compareRanks);
  const { symbol, words } = presence(room, isCurrent);
  const blocks = open.slice(0, MAX_CONCERNS_SHOWN).map((concern) =>
    concernBlock(room.site, concern, {
      resolvable: concern.active && room.incidents.includes(concern),
      progressText: progressTexts[concerns(room).indexOf(concern)],
    }),
  );
  const notes = [
    open.length > blocks.length && `${open.length - blocks.length} more open`,
    room.maintenance && "Under maintenance: new alarms are staged",
    room.clock_wrong && "Its clock is wrong",
  ];
  return el(
    "article",
    { className: `tile ${open.length ? `open ${tone(open[0])}` : symbol}`, data: { site: room.site } },
    el(
      "header",
      {},
      el("h3", {}, el("a", { href: roomLink(room.site) }, room.site)),
      !(open.length && symbol === "unknown") &&
        el("p", { className: "presence" }, icon(symbol), el("span", {}, words)),
    ),
    blocks,
    notes.filter(Boolean).map((note) => el("p", { className: "note" }, note)),
  );
}

const remembered = memo(buildTile);

export function tile(room) {
  const progressTexts = concerns(room).map((concern) => progress(room.site, concern));
  return remembered(room.site, room, live.link === "up", progressTexts);
}

export function drawWard() {
  const rooms = [...live.rooms.values()].sort(byUrgency);
  for (const [id, hasConcerns] of [
    ["#attention", true],
    ["#calm", false],
  ]) {
    const shown = rooms.filter((room) => concerns(room).length > 0 === hasConcerns);
    find(id).hidden = shown.length === 0;
    arrange(find(`${id} .tiles`), shown.map(tile));
  }
  find("#no-rooms").hidden = rooms.length > 0 || live.link !== "up";
}
