// Shows the open step and the notices that hold for every step.

import { showAim } from "./aim.js";
import { showCalibration, showPrompt, showPromptIsStale } from "./calibrate.js";
import { arrange, el, find, findAll, memo, setText } from "./dom.js";
import { showTest } from "./finish.js";
import { act, follow, hangUp, sentence } from "./link.js";
import { showRoom } from "./room.js";

const STEPS = { aim: showAim, calibrate: showCalibration, room: showRoom, test: showTest };
const IDLE_WARNING_S = 60;
const FAULTS = ["SENSOR_FAULT", "MOUNTING"]; // the problems say more of these

const banner = memo((tone, words) => el("p", { className: `banner ${tone}` }, words));
let step = "aim";
let latest;

function notices(view) {
  const alarms = view.alarms.filter((type) => !FAULTS.includes(type));
  const practice = view.practice_left_s ? `, for ${Math.ceil(view.practice_left_s / 60)} min` : "";
  return [
    alarms.length && ["high unanswered", alarms.includes("LYD") ? "A real alarm is open: somebody is down." : `A real alarm is open: ${alarms.join(", ")}.`],
    view.is_staged && ["medium unanswered", `Falls page nobody now${practice}.`],
    view.is_in_shadow && ["medium", "Shadow mode is on: a fall pages nobody, though a test alarm does."],
    view.outage && ["high", sentence(view.outage)],
    !view.is_plan_in_force && ["medium", "The service does not use this plan yet. Save it again."],
    ...view.problems.map((problem) => ["medium", sentence(problem)]),
    view.idle_left_s <= IDLE_WARNING_S && ["low", "Set-up stops within a minute, unless you touch the page."],
  ].filter(Boolean);
}

function show(view) {
  latest = view;
  find("#page").hidden = false;
  setText("#site", `Set up ${view.site}`);
  find("#simulated").hidden = !view.is_simulated;
  for (const name of Object.keys(STEPS)) find(`#${name}`).hidden = name !== step;
  for (const tab of findAll("nav button")) tab.ariaCurrent = tab.dataset.step === step ? "step" : null;
  arrange(find("#notices"), notices(view).map(([tone, words]) => banner(words, tone, words)));
  STEPS[step](view);
  showPrompt(view);
}

// A picture that stood still would pass for a person who does.
function showSilence() {
  const outage = "The device does not answer. If set-up has stopped, run sudo radard setup again.";
  if (latest) show({ ...latest, seen: null, outage, alarms: [], problems: [], is_staged: false, idle_left_s: Infinity });
  showPromptIsStale();
}

function end(words) {
  hangUp();
  find("#routine").close();
  find("#page").remove();
  find("#ended").hidden = false;
  setText("#ended", words);
}

for (const tab of findAll("nav button")) {
  tab.onclick = () => {
    step = tab.dataset.step;
    setText("#toast", "");
    if (latest.practice_left_s) act("practise", { is_on: false });
    show(latest);
    scrollTo(0, 0);
  };
}
find("#finish").onclick = async () => (await act("finish")) && end("Set-up is finished. You can close this page.");

// Hands are busy, and a sleeping phone shows no prompts.
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});
addEventListener("click", stayAwake, { once: true });
document.addEventListener("visibilitychange", stayAwake);

addEventListener("hashchange", () => location.reload()); // a new link, in the old tab

follow(show, showSilence, end);
