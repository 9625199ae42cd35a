// The last step: a test alarm that somebody else must answer.

import { arrange, el, find, memo, setText } from "./dom.js";
import { act } from "./link.js";
import { hasUnsavedRoom } from "./room.js";

const SLOW_ANSWER_S = 60;
const banner = memo((words) => el("li", { className: "banner medium" }, words));

function unproven({ calibration }) {
  const failed = calibration?.checks.filter((check) => !check.passed).map((check) => check.name);
  return [
    !calibration && "The room is not calibrated, so nothing proves that a fall is seen.",
    failed?.length && `These checks failed: ${failed.join(", ")}.`,
    hasUnsavedRoom() && "Your changes to the walls and zones are not saved.",
  ].filter(Boolean);
}

function state(test) {
  if (!test) return "";
  if (!test.answer) return `Waiting for an answer: ${test.waited_s} s`;
  return test.answer.by ? `Answered by ${test.answer.by}` : "Answered";
}

export function showTest(view) {
  const { test } = view;
  setText("#test-state", state(test));
  const isSlow = test && !test.answer && test.waited_s >= SLOW_ANSWER_S;
  setText("#test-advice", isSlow ? "If no page came, a fall would page nobody either. Run sudo radard doctor." : "");
  find("#send-test").className = test ? "" : "primary";
  find("#finish").disabled = !test?.answer;
  arrange(find("#unproven"), unproven(view).map((words) => banner(words, words)));
}

find("#send-test").onclick = () => act("test");
