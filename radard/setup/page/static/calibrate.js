// The second step: the routine's prompts, and then its verdicts on the coverage map.

import { el, find, memo, arrange, setText, showError } from "./dom.js";
import { coverageLayer, drawPlan, extentOf, placeMark } from "./drawing.js";
import { act, sentence } from "./link.js";
import { beep, say } from "./voice.js";

const TICKS_FROM_S = 3;
const routine = find("#routine");
let shown = null;

function start(place) {
  say("Get ready"); // an iPhone speaks only if its first words follow a press
  act("calibrate", { place });
}

const checkRow = memo(({ name, passed, detail }, number, mayRetry) =>
  el(
    "li",
    { className: passed ? "" : "failed", data: { check: name } },
    el("strong", {}, `${passed ? "Passed" : "Failed"}: ${name}${number ? ` (${number})` : ""}`),
    el("span", { className: "muted" }, sentence(detail)),
    mayRetry && el("button", { type: "button", onclick: () => start(name) }, "Try this place again"),
  ),
);

function verdict(checks) {
  const failed = checks.filter((check) => !check.passed).length;
  return failed ? `${failed} of ${checks.length} checks failed` : "Every check passed";
}

export function showCalibration({ result, calibration, failure, routine_s }) {
  setText("#routine-minutes", `${Math.round(routine_s / 60)}`);
  showError("#failure", failure ? `Nothing was stored: ${failure}.` : "");
  const checks = (result ?? calibration)?.checks;
  find("#result").hidden = !checks;
  find("#coverage").hidden = !result;
  find("#start").className = checks ? "" : "primary";
  setText("#mounting-found", result?.mounting ?? "");
  if (!checks) return;
  setText("#verdict", verdict(checks) + (result ? "" : ` on ${calibration.date}`));
  const places = result ? checks.filter((check) => check.at_m) : [];
  const failedFirst = [...checks].sort((one, other) => one.passed - other.passed);
  const row = (check) => checkRow(check.name, check, places.indexOf(check) + 1, result?.retries.includes(check.name));
  arrange(find("#checks"), failedFirst.map(row));
  if (!result) return;
  drawPlan(find("#coverage-plan"), extentOf(result.coverage), {
    under: coverageLayer(result),
    over: places.map((check, index) => placeMark(check, index + 1)),
  });
  const blind = `An estimated ${Math.round(100 * result.blind_share)}% of the floor is blind. Only the places that passed are proven.`;
  const restart = result.needs_restart ? "Run sudo systemctl restart radard, so that it reaches the whole room." : "";
  setText("#found", `${blind} ${restart}`);
}

// Whichever step is open.
export function showPrompt({ prompt, result, failure }) {
  if (prompt && !routine.open) routine.showModal();
  if (!prompt && routine.open) routine.close();
  if (prompt && (prompt.step !== shown?.step || prompt.prompt !== shown.prompt)) {
    beep(prompt.is_measuring ? 880 : 587, 0.4);
    say(prompt.prompt);
  } else if (prompt?.left_s <= TICKS_FROM_S && prompt.left_s !== shown.left_s) {
    beep(440, 0.08);
  } else if (shown && !prompt) {
    beep(587, 0.8);
    say(failure ? "Stopped. Get up, or the alarm is raised." : `Finished. ${verdict(result.checks)}.`);
    scrollTo(0, 0);
  }
  shown = prompt;
  if (!prompt) return;
  routine.classList.toggle("measuring", Boolean(prompt.is_measuring));
  setText("#step", prompt.step ? `Step ${prompt.step} of ${prompt.steps}` : "");
  setText("#prompt", prompt.prompt);
  setText("#countdown", `${prompt.left_s ?? ""}`);
  setText("#then", prompt.then ? `Then: ${prompt.then}` : "");
}

export function showPromptIsStale() {
  setText("#then", "The device does not answer. Get up: falls may page carers again.");
  setText("#countdown", "?");
}

find("#start").onclick = () => start(null);
find("#stop").onclick = () => act("stop");
routine.oncancel = () => act("stop");
