// What came of a carer's press. It goes by itself, or with the next press, so it is never out of date.
import { find } from "./dom.js";

const SHOWN_MS = 12_000;
let clearing = null;

export function say(text) {
  find("#toast").textContent = text;
  clearTimeout(clearing);
  if (text) clearing = setTimeout(say, SHOWN_MS, "");
}
