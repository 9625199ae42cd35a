// Something that a view fetches from the server, and keeps fresh while the view is drawn.
import { get } from "./api.js";
import { redraw } from "./live.js";

const RETRY_MS = 2000;

// Gives `read(query, version, erased)`, which returns {data, error} at once. It fetches when any of those changes,
// and after `everyMs`. Only a new version shows the old data meanwhile. An error lasts only until the next answer.
// `read.forget()` drops it all.
export function remote(path, everyMs) {
  let held = null;

  async function refresh(target, query) {
    target.dueAt = Infinity;
    try {
      Object.assign(target, { data: await get(path, query), error: "" });
    } catch (error) {
      target.error = error.message;
      if (error.status === 404) target.data = null; // it has been erased
    }
    target.dueAt = performance.now() + (target.error ? RETRY_MS : everyMs);
    redraw();
  }

  function read(query = {}, version = null, erased = null) {
    const key = JSON.stringify([query, erased]);
    if (held?.key !== key) held = { key, data: null, error: "", dueAt: 0 };
    const isBusy = held.dueAt === Infinity;
    if (!isBusy && (held.version !== version || performance.now() >= held.dueAt)) {
      held.version = version;
      refresh(held, query);
    }
    return held;
  }

  read.forget = () => (held = null);
  return read;
}
