import { post } from "./api.js";
import { changes } from "./concern.js";
import { find, keepingFocus } from "./dom.js";
import { refreshElapsed } from "./format.js";
import { connect, live } from "./live.js";
import { drawRoom, setUpRoomView } from "./room.js";
import * as sound from "./sound.js";
import { drawStatus } from "./status.js";
import { drawWard } from "./ward.js";

let frame = null;

const isLoggedIn = () => live.session !== null && live.link !== "logged-out";
const shownSite = () => (isLoggedIn() ? new URLSearchParams(location.hash.slice(1)).get("room") : null);

// The sound cannot wait for a frame, since a background tab gets none. The tiles can, and so never fall behind.
function draw() {
  drawStatus(shownSite());
  frame ??= requestAnimationFrame(drawView);
}

function drawView() {
  const [isIn, site] = [isLoggedIn(), shownSite()];
  frame = null;
  keepingFocus(() => {
    find("#login").hidden = live.link !== "logged-out";
    find("#ward").hidden = !isIn || site !== null;
    find("#room").hidden = site === null;
    find("#log-out").hidden = !isIn || !live.session.carer;
    if (isIn) find("#log-out").textContent = `Log out ${live.session.carer}`;
    if (site === null) drawWard();
    drawRoom(site);
  });
}

find("#login").onsubmit = async (event) => {
  event.preventDefault();
  try {
    await post("login", Object.fromEntries(new FormData(event.target)));
    event.target.reset();
    find("#login-error").textContent = "";
  } catch (error) {
    find("#login-error").textContent = error.message;
  }
};

find("#log-out").onclick = () => post("logout").then(() => location.reload());

find("#sound").onclick = () => {
  if (sound.isSounding() || sound.isMuted()) sound.toggleMute();
  else sound.test();
  draw();
};

addEventListener("hashchange", () => {
  drawStatus(shownSite());
  drawView();
  scrollTo(0, 0);
  find("main > :not([hidden]) > h1").focus({ preventScroll: true });
});

setInterval(() => {
  refreshElapsed();
  find("main").classList.toggle("beat");
  if (sound.isMuted()) draw();
}, 1000);

changes.addEventListener("change", draw);
sound.watchPermission(draw);
setUpRoomView();
connect(draw);
