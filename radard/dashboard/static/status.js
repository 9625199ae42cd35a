// What goes with every view: the summary, the banners, the sound, and a pointer to what sounds out of sight.
import { concernBlock, isSending, loudestFirst, priorityNow, tone } from "./concern.js";
import { arrange, el, find, findAll, icon, memo, setText } from "./dom.js";
import { clockTime, plural } from "./format.js";
import { concernKey } from "./hold.js";
import { concerns, live, nameOf, needsAnswer, setAttended } from "./live.js";
import { linkTo } from "./place.js";
import * as sound from "./sound.js";
import { allMoved, focusOn } from "./steady.js";

const POINTER_PX = 110; // the foot of the screen, which the pointer itself may cover

let causes = []; // of the sound, the loudest first
let pointedAt = null; // the call that is out of sight
let tabbedTo = null;

const banner = memo((className, symbol, headline, text, key) =>
  el(
    "div",
    { className: `banner ${className}` },
    icon(symbol),
    el("p", { data: key ? { cause: key } : {} }, el("b", {}, headline), " ", text),
    symbol === "muted" && el("button", { className: "primary", data: { key: "sound" } }, "Turn sound on"),
  ),
);

const problemBanner = memo((problem, _isSending) =>
  el("div", { className: `banner ${tone(problem)}` }, concernBlock("", problem)),
);

function findCauses() {
  const open = [{ site: "", incidents: [], problems: live.problems }, ...live.rooms.values()].flatMap((room) =>
    concerns(room)
      .filter(needsAnswer)
      .map((concern) => ({ ...concern, site: room.site })),
  );
  const lost = { key: "lost", call: live.lostAt, site: "", priority: "high", words: "Not connected." };
  if (live.link === "logged-out") lost.words = "Logged out.";
  return [
    ...(live.lostAt ? [lost] : []),
    ...open.sort(loudestFirst).map((concern) => ({
      key: concernKey(concern.site, concern),
      call: JSON.stringify([concern.site, concern.incident, concern.asks, concern.long_lie]),
      site: concern.site,
      priority: priorityNow(concern),
      words: `${concern.site && `${nameOf(concern.site)}: `}${concern.headline}.`,
    })),
  ];
}

export function soundAlarms() {
  const before = new Set(causes.map(({ call }) => call));
  causes = findCauses();
  sound.soundFor(causes);
  setAttended(!document.hidden && !sound.isBlocked()); // a forgotten tab must hold back no page
  const fresh = causes.filter(({ call }) => !before.has(call));
  if (fresh.length || causes.length < before.size)
    find("#announcer").textContent = fresh.map(({ words }) => words).join(" ");
  document.title = causes.length ? `(${causes.length}) Alarm · Bathrooms` : "Bathrooms";
}

function banners() {
  const { lostAt, notify } = live;
  const lost =
    live.link === "logged-out"
      ? ["This screen is logged out.", "It shows no alarms until somebody logs in."]
      : [
          "This screen has lost its connection.",
          lostAt && `Alarms cannot reach it, and what it shows is from ${clockTime(lostAt)}. Trying again…`,
        ];
  const blocked = "This browser blocks it until you press something.";
  const failed = notify?.failing > 0 && `The last message failed at ${notify.failing} of ${notify.targets}.`;
  return [
    lostAt && banner("lost", "high unanswered", "alarm", ...lost, "lost"),
    ...live.problems.map((problem) => problemBanner(problem.type, problem, isSending("", problem))),
    sound.isBlocked() && banner("sound", "medium unanswered", "muted", "Sound is off.", blocked),
    failed && banner("failing", "medium", "fault", "Phones are not being reached.", failed),
    notify?.targets === 0 &&
      banner("nobody", "plain", "unknown", "No phone or webhook is set.", "Alarms reach only this screen."),
    ...(notify?.targets ? pagingBanners(notify) : []),
  ].filter(Boolean);
}

function pagingBanners({ deaf, unknown_rooms, guessable, heartbeat }) {
  const strays = `dashboard.notify names ${unknown_rooms.join(", ")}. Check the spelling.`;
  const rename = `Give ${guessable.join(", ")} a long, random ntfy topic. Until then, acknowledge here.`;
  const unwatched = {
    none: ["plain", "unknown", "A power cut here would page nobody.", "Set dashboard.heartbeat_url."],
    failing: ["medium", "fault", "The heartbeat is not getting through.", "Check dashboard.heartbeat_url."],
  }[heartbeat];
  return [
    deaf && banner("deaf", "medium", "fault", "Answers from phones are not being heard.", "Acknowledge here."),
    unknown_rooms.length && banner("strays", "medium", "fault", "Paging is set for an unknown room.", strays),
    guessable.length && banner("guessable", "medium", "fault", "Strangers could read the pages.", rename),
    unwatched && banner("heartbeat", ...unwatched),
  ];
}

function summary() {
  if (live.link !== "up") return live.link === "lost" ? "Not connected" : "";
  const rooms = [...live.rooms.values()];
  const count = (holds) => rooms.filter(holds).length;
  const [attention, unwatched] = [count((room) => concerns(room).length), count((room) => !room.watched)];
  const paused = count((room) => room.maintenance);
  const parts = [
    plural(rooms.length, "room"),
    unwatched < rooms.length && `${count((room) => room.present)} occupied`,
    unwatched && `${unwatched} unwatched`,
    paused && `${paused} paused`,
    attention && `${attention} ${attention === 1 ? "needs" : "need"} attention`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function drawStatus() {
  arrange(find("#banners"), banners());
  setText("#summary", summary());
  const idle = sound.isMuted() ? "Muted: sound again" : "Test sound";
  setText("#sound", sound.isSounding() ? "Mute for 2 min" : idle);
}

function show(cause, element) {
  find("dialog[open]")?.close("elsewhere");
  if (!element) return void (location.hash = cause.site ? linkTo({ room: cause.site }) : "");
  element.scrollIntoView({ block: "center" });
  allMoved();
  focusOn(`acknowledge ${cause.key}`);
}

// The page never scrolls by itself, since that moves every button. This names what sounds, and leads there.
export function drawOutOfSight() {
  const dialog = find("dialog[open]");
  const [floating, host] = [find("#floating"), dialog ?? document.body];
  if (floating.parentElement !== host) host.prepend(floating); // a modal dialog covers all but its own children

  const drawn = findAll("[data-cause]").filter((element) => !element.closest("[hidden]"));
  const elements = new Map(drawn.map((element) => [element.dataset.cause, element]));
  const isInSight = ({ key }) => {
    if (dialog) return key === dialog.dataset.about;
    const box = elements.get(key)?.getBoundingClientRect();
    return box && box.top >= 0 && box.bottom <= innerHeight - POINTER_PX;
  };
  const [first, ...others] = causes.filter((cause) => !isInSight(cause));
  find("#out-of-sight").hidden = !first;
  pointedAt = first && !dialog ? first.call : null;
  if (!first) return;
  find("#out-of-sight").className = `banner ${first.priority} unanswered`;
  setText("#out-of-sight b", first.words);
  setText("#out-of-sight span", others.length ? `And ${others.length} more.` : "");
  find("#out-of-sight button").onclick = () => show(first, elements.get(first.key));
}

// Once for each alarm that is out of sight, the next Tab goes straight to it.
addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || event.shiftKey || pointedAt === null || pointedAt === tabbedTo) return;
  event.preventDefault();
  tabbedTo = pointedAt;
  find("#out-of-sight button").focus();
});
