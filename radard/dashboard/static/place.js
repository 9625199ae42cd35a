// Where the carer is. The address says which view, and how far down each was is kept for Back and reload.
import { allMoved } from "./steady.js";

const scrolled = new Map(history.state ?? []); // by address
let shownHash = location.hash;
let isRestored = false;
let saving = null;

export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const linkTo = (parts) => `#${new URLSearchParams(parts)}`;

function save() {
  if (location.hash !== shownHash) return;
  if (isRestored) scrolled.set(shownHash, scrollY);
  history.replaceState([...scrolled], "");
}

// For a choice within a view, which is no step for Back.
export function changeRoute(parts) {
  shownHash = linkTo({ ...route(), ...parts });
  history.replaceState(null, "", shownHash);
  save();
}

// Call it when the view has its full height. It acts once for each arrival.
export function restoreScroll() {
  if (isRestored) return;
  isRestored = true;
  const wantedY = scrolled.get(shownHash) ?? 0;
  if (wantedY === 0) return; // the carer may have scrolled already
  scrollTo(0, wantedY);
  allMoved();
}

export function watchPlace(onArrival) {
  history.scrollRestoration = "manual";
  addEventListener("beforeunload", save);
  addEventListener("scroll", () => {
    clearTimeout(saving);
    saving = setTimeout(save, 200); // a phone may drop the tab with no warning
  });
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']:not(.back)");
    if (link) scrolled.delete(link.hash); // going forward starts at the top, where the alarms are
  });
  addEventListener("hashchange", () => {
    const from = Object.fromEntries(new URLSearchParams(shownHash.slice(1)));
    if (isRestored) scrolled.set(shownHash, scrollY);
    [shownHash, isRestored] = [location.hash, false];
    save();
    scrollTo(0, 0);
    allMoved();
    onArrival(from);
  });
}
