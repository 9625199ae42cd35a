// What the server last said, and whether it is still speaking.
import { get } from "./api.js";
import { home } from "./format.js";

const SILENCE_MS = 6000; // three heartbeats
const RETRY_MS = 1000;

export const live = {
  link: "starting", // then "up", "lost" or "logged-out"
  lostAt: null, // set only once the page has had, or should have had, a connection
  session: null,
  hasRooms: false, // the first list has come
  rooms: new Map(),
  problems: [],
  notify: null,
};

export const concerns = (room) => [...room.incidents, ...room.problems];
export const needsAnswer = (concern) => !concern.acknowledged && !concern.staged;
export const nameOf = (site) => live.rooms.get(site)?.name ?? site;

const collate = new Intl.Collator("en", { numeric: true }).compare;
export const byName = (a, b) => collate(a.name, b.name);

let feed = null; // {socket, attended}

// A screen that can neither be seen nor sound must not hold back the phones.
export function setAttended(attended) {
  if (feed?.socket.readyState !== WebSocket.OPEN || feed.attended === attended) return;
  feed.attended = attended;
  feed.socket.send(JSON.stringify({ attended }));
}

const changes = new EventTarget();
export const onChange = (listener) => changes.addEventListener("change", listener);
export const redraw = () => changes.dispatchEvent(new Event("change"));

export async function connect() {
  const retry = (link) => {
    if (link === "lost" || live.link === "up")
      live.lostAt ??= new Date(Date.now() + home.clockAheadMs).toISOString();
    live.link = link;
    if (link === "logged-out") Object.assign(live, { hasRooms: false, rooms: new Map(), problems: [], notify: null });
    redraw();
    setTimeout(connect, RETRY_MS);
  };
  try {
    live.session = await get("session");
  } catch (error) {
    return retry(error.status === 401 ? "logged-out" : "lost");
  }
  home.timeZone = live.session.timezone;
  await listen();
  retry("lost");
}

// Resolves when the socket closes or goes silent.
function listen() {
  return new Promise((resolve) => {
    const socket = new WebSocket(new URL("api/feed", location).href.replace(/^http/, "ws"));
    feed = { socket, attended: true };
    const end = () => {
      clearTimeout(watchdog);
      socket.onmessage = socket.onclose = null;
      socket.close();
      resolve();
    };
    let watchdog = setTimeout(end, SILENCE_MS);
    socket.onclose = end;
    socket.onmessage = ({ data }) => {
      take(JSON.parse(data));
      redraw();
      clearTimeout(watchdog); // last, so that a page which cannot take what it is sent counts as lost
      watchdog = setTimeout(end, SILENCE_MS);
    };
  });
}

function take({ now, rooms, removed, problems, notify }) {
  if (live.link !== "up") live.rooms.clear();
  home.clockAheadMs = Date.parse(now) - Date.now();
  for (const room of rooms) live.rooms.set(room.site, room);
  for (const site of removed) live.rooms.delete(site);
  Object.assign(live, { link: "up", hasRooms: true, lostAt: null, problems, notify });
}
