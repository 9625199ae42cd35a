// Chooses the view, and draws it whenever anything changes.
import { post } from "./api.js";
import { devicesView } from "./devices.js";
import { find, findAll, setText } from "./dom.js";
import { refreshElapsed } from "./format.js";
import { keepHeights } from "./hold.js";
import { connect, live, onChange } from "./live.js";
import { pilotView } from "./pilot.js";
import { restoreScroll, route, watchPlace } from "./place.js";
import { reportView } from "./report.js";
import { forgetErasedDrafts } from "./resolve.js";
import { roomView } from "./room.js";
import * as sound from "./sound.js";
import { drawOutOfSight, drawStatus, soundAlarms } from "./status.js";
import { focusOn, steadily } from "./steady.js";
import { say } from "./toast.js";
import { wardView } from "./ward.js";

// Each view has `draw(route)`, which is true once it is complete, and may have `leave()`.
const VIEWS = { ward: wardView, room: roomView, report: reportView, devices: devicesView, pilot: pilotView };
// All that the server says is drawn into elements that are empty at first.
const SLOTS = findAll(":is(main, dialog, #floating) :empty");
let frame = null;
let showsRooms = false;

function viewName({ room, incident, view }) {
  if (live.link === "logged-out" || !live.hasRooms) return null;
  if (room !== undefined) return incident === undefined ? "room" : "report";
  return ["devices", "pilot"].includes(view) ? view : "ward";
}

// Whoever stands at a screen that was logged out must find nothing of the residents on it.
function wipe() {
  for (const slot of SLOTS) slot.replaceChildren();
  location.replace("#");
}

// The sound cannot wait for a frame, since a background tab gets none. The rest can, and so never falls behind.
function draw() {
  soundAlarms();
  frame ??= requestAnimationFrame(drawPage);
}

function drawPage() {
  const shown = viewName(route());
  frame = null;
  let isComplete = false;
  steadily(() => {
    if (shown === null) find("dialog[open]")?.close();
    if (showsRooms && !live.hasRooms) wipe();
    showsRooms = live.hasRooms;
    forgetErasedDrafts();
    find("#login").hidden = live.link !== "logged-out";
    find("#log-out").hidden = shown === null || !live.session.carer;
    setText("#log-out", `Log out ${live.session?.carer}`);
    drawStatus();
    for (const [name, view] of Object.entries(VIEWS)) {
      find(`#${name}`).hidden = name !== shown;
      if (name !== shown) view.leave?.();
    }
    isComplete = VIEWS[shown]?.draw(route());
    refreshElapsed();
    keepHeights();
  });
  if (isComplete) restoreScroll();
  steadily(drawOutOfSight);
}

find("#login").onsubmit = async (event) => {
  event.preventDefault();
  try {
    await post("login", Object.fromEntries(new FormData(event.target)));
    event.target.reset();
  } catch (error) {
    find("#login .error").textContent = error.message;
  }
};
find("#login").oninput = find("#login").onreset = () => (find("#login .error").textContent = "");

find("#log-out").onclick = async () => {
  try {
    await post("logout");
  } catch (error) {
    if (error.status !== 401) return say(`You are still logged in. ${error.message}`);
  }
  location.reload();
};

find("#sound").onclick = () => {
  if (sound.isSounding() || sound.isMuted()) sound.toggleMute();
  else sound.test();
  draw();
};

watchPlace((from) => {
  drawPage();
  focusOn(`incident ${from.incident}`, `room ${from.room}`); // the link that led there, if it is on show
});

setInterval(() => {
  find("main").classList.toggle("beat");
  draw();
}, 1000);

for (const type of ["scroll", "resize"]) addEventListener(type, () => steadily(drawOutOfSight));
document.addEventListener("visibilitychange", draw);
onChange(draw);
sound.watchPermission(draw);
connect();
