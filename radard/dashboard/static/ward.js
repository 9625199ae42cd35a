// The ward view: the rooms that need attention, the most urgent first, then the others by name.
import { compareRanks } from "./concern.js";
import { arrange, find, showError } from "./dom.js";
import { plural } from "./format.js";
import { isHeld } from "./hold.js";
import { byName, concerns, live } from "./live.js";
import { askToPause } from "./pause.js";
import { tile } from "./tile.js";

let attention = []; // sites, as last drawn

// After a press every tile keeps its place for a while, and newcomers go behind them.
function needingAttention(rooms) {
  const open = rooms.filter((room) => concerns(room).length).sort(compareRanks);
  const held = isHeld() ? attention.filter((site) => live.rooms.has(site)) : [];
  return new Set([...held, ...open.map(({ site }) => site)]);
}

function drawTiles(id, rooms) {
  find(id).hidden = rooms.length === 0;
  arrange(find(`${id} .tiles`), rooms.map(tile));
}

function shadowWarning(rooms) {
  const count = rooms.filter((room) => room.shadow_until).length;
  const which = `${plural(count, "room")} ${count === 1 ? "is" : "are"}`;
  return count ? `${which} in shadow mode, and not protected: a fall there makes no sound and calls nobody.` : "";
}

export const wardView = {
  draw() {
    const rooms = [...live.rooms.values()].sort(byName);
    const sites = needingAttention(rooms);
    attention = [...sites];
    const calm = rooms.filter(({ site }) => !sites.has(site));
    drawTiles(
      "#attention",
      attention.map((site) => live.rooms.get(site)),
    );
    drawTiles("#calm", calm);
    showError("#unprotected", shadowWarning(rooms));
    find("#no-rooms").hidden = rooms.length > 0 || live.link !== "up";
    find("#pause-any").hidden = rooms.length === 0;
    return true;
  },
};

find("#pause-any").onclick = () => askToPause("");
