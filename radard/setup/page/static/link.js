// The way to the device: trades the link for a key, polls the view, and sends actions.

import { setText } from "./dom.js";

const POLL_MS = 200;
const PATIENCE_MS = 15_000;
const TOAST_MS = 8000;

let onView, toastTimer;
let wasTouched = false;
let actions = 0;
let isOver = false;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

export function toast(text) {
  setText("#toast", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText("#toast", ""), TOAST_MS);
}

async function ask(path, body, patienceMs = PATIENCE_MS) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { "X-Setup-Key": localStorage.key_of_setup ?? "" },
    signal: AbortSignal.timeout(patienceMs),
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

// True if it was done. Otherwise the reason is shown.
export async function act(action, wish = {}) {
  setText("#toast", "");
  try {
    const view = await ask(action, wish);
    actions += 1;
    onView(view);
    return true;
  } catch (error) {
    toast(error.status ? sentence(error.message) : "The device did not answer.");
    return false;
  }
}

export const hangUp = () => (isOver = true);

export async function follow(show, onSilence, onRefusal) {
  onView = show;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (wasTouched = true));
  let token = location.hash.slice(1);
  while (!isOver) {
    try {
      if (token) {
        // A link that this browser has spent itself is no fault: it still has the key.
        const entry = await ask("enter", { token }).catch((error) => {
          if (error.status !== 401) throw error;
        });
        if (entry) localStorage.key_of_setup = entry.key;
        history.replaceState(null, "", location.pathname);
        token = "";
      }
      const [path, before] = [wasTouched ? "view?touched" : "view", actions];
      wasTouched = false;
      const view = await ask(path, undefined, 3000);
      if (actions === before && !isOver) onView(view); // or it is older than an action's answer
    } catch (error) {
      if (error.status === 401) return onRefusal(error.message);
      if (!isOver) onSilence();
      console.error(error);
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}
