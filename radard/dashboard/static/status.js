// What stands above every view: the summary, the banners and the sound.
import { concernBlock, priorityNow, progress, tone } from "./concern.js";
import { arrange, el, find, icon, memo } from "./dom.js";
import { clockTime, plural } from "./format.js";
import { concerns, live, needsAnswer } from "./live.js";
import * as sound from "./sound.js";
import { byUrgency } from "./ward.js";

const announced = new Set();

const banner = memo((className, symbol, headline, text, action) =>
  el(
    "div",
    { className: `banner ${className}` },
    icon(symbol),
    el("p", {}, el("b", {}, headline), " ", text),
    action && el(action.href ? "a" : "button", { className: "button primary", ...action }),
  ),
);

const problemBanner = memo((problem, progressText) =>
  el("div", { className: `banner ${tone(problem)}` }, concernBlock("", problem, { progressText })),
);

function unanswered() {
  const rooms = [...live.rooms.values()].filter((room) => concerns(room).some(needsAnswer)).sort(byUrgency);
  const inRooms = rooms.flatMap((room) => concerns(room).map((concern) => ({ ...concern, site: room.site })));
  return [...live.problems.map((problem) => ({ ...problem, site: "" })), ...inRooms].filter(needsAnswer);
}

function banners(elsewhere) {
  const { lostAt, notify } = live;
  const lost =
    lostAt && `Alarms cannot reach it, and what it shows is from ${clockTime(lostAt)}. Trying again…`;
  const [first] = elsewhere;
  const more = elsewhere.length > 1 ? `${elsewhere.length - 1} more not acknowledged.` : "";
  const show = { href: "#", textContent: "Show all bathrooms" };
  return [
    lost && banner("lost", "high unanswered", "alarm", "This screen has lost its connection.", lost),
    ...live.problems.map((problem) => problemBanner(problem.type, problem, progress("", problem))),
    first && banner("elsewhere", tone(first), "alarm", `${first.site}: ${first.headline}.`, more, show),
    sound.isBlocked() &&
      banner(
        "sound",
        "medium unanswered",
        "muted",
        "Sound is off.",
        "This browser blocks it until you press something.",
        {
          textContent: "Turn sound on",
        },
      ),
    notify?.failing > 0 &&
      banner(
        "failing",
        "medium",
        "fault",
        "Phones are not being reached.",
        `The last message failed at ${notify.failing} of ${notify.targets}.`,
      ),
    notify?.targets === 0 &&
      banner("nobody", "plain", "unknown", "No phone or webhook is set.", "Alarms reach only this screen."),
  ].filter(Boolean);
}

function summary() {
  if (live.link !== "up") return live.link === "lost" ? "Not connected" : "";
  const rooms = [...live.rooms.values()];
  const count = (holds) => rooms.filter(holds).length;
  const [attention, unwatched] = [count((room) => concerns(room).length), count((room) => !room.watched)];
  const parts = [
    plural(rooms.length, "room"),
    unwatched < rooms.length && `${count((room) => room.present)} occupied`,
    unwatched && `${unwatched} unwatched`,
    attention && `${attention} ${attention === 1 ? "needs" : "need"} attention`,
  ];
  return parts.filter(Boolean).join(" · ");
}

// True if any of the causes is new.
function announce(causes) {
  const fresh = causes.filter(({ key }) => !announced.has(key));
  announced.clear();
  for (const { key } of causes) announced.add(key);
  if (fresh.length) find("#announcer").textContent = fresh.map(({ words }) => words).join(" ");
  if (!causes.length) find("#announcer").textContent = "";
  return fresh.length > 0;
}

// `shownSite` is the room whose own view is open, if one is.
export function drawStatus(shownSite) {
  const open = unanswered();
  const causes = open.map((concern) => ({
    key: JSON.stringify([concern.site, concern.incident, concern.type]),
    priority: priorityNow(concern),
    words: `${concern.site} ${concern.headline}.`,
  }));
  if (live.lostAt) causes.push({ key: live.lostAt, priority: "high", words: "Not connected." });
  sound.soundFor(causes);
  if (announce(causes) && shownSite === null) requestAnimationFrame(() => scrollTo(0, 0)); // where its tile is

  const elsewhere = shownSite === null ? [] : open.filter(({ site }) => site && site !== shownSite);
  arrange(find("#banners"), banners(elsewhere));
  find("#banners").classList.toggle("pinned", elsewhere.length > 0 || live.lostAt !== null);
  document.title = causes.length ? `(${causes.length}) Alarm · Bathrooms` : "Bathrooms";
  find("#summary").textContent = summary();
  const soundButton = sound.isMuted()
    ? "Muted: sound again"
    : sound.isSounding()
      ? "Mute for 2 min"
      : "Test sound";
  if (find("#sound").textContent !== soundButton) find("#sound").textContent = soundButton;
}
