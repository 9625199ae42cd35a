// Elements are built from nodes and text, never from markup, so whatever a room sends stays text.

export const find = (selector) => document.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const { data = {}, style = {}, ...plain } = properties;
  const element = Object.assign(document.createElement(tag), plain);
  Object.assign(element.dataset, data);
  Object.assign(element.style, style);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const ICONS = {
  alarm: "M12 3 2 20.5h20zM12 10v5m0 2.8v.1",
  fault: "M8 3h8l5 5v8l-5 5H8l-5-5V8zM12 7.5v6m0 3v.1",
  staged: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  person: "M12 11a3.8 3.8 0 1 0 0-7.6 3.8 3.8 0 0 0 0 7.6zM4.5 21a7.5 7 0 0 1 15 0z",
  empty: "M6 21V3h12v18M3 21h18M14.5 12v.5",
  unknown: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18zM9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1.5m0 3v.1",
  muted: "M11 5 6 9H3v6h3l5 4zM16 9l6 6m0-6-6 6",
};

export function icon(name) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [create("svg"), create("path")];
  path.setAttribute("d", ICONS[name]);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.append(path);
  return svg;
}

// Puts `children` in order, touching as few as it can: a button that moves loses a press in progress.
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

// Remembers the element built for each key, and builds it again only when its inputs change.
export function memo(build) {
  const built = new Map();
  return (key, ...inputs) => {
    const last = built.get(key);
    const isSame = (input, n) =>
      input === last.inputs[n] || JSON.stringify(input) === JSON.stringify(last.inputs[n]);
    const element = last && inputs.every(isSame) ? last.element : build(...inputs);
    built.set(key, { inputs, element });
    return element;
  };
}

// Focus stays on the same control, or falls back to its room's link: never on another room's button.
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const site = focused.closest("[data-site]")?.dataset.site;
  redraw();
  if (document.activeElement === focused || site === undefined) return;
  const tile = [...document.querySelectorAll("[data-site]")].find(
    (each) => each.dataset.site === site && !each.closest("[hidden]"),
  );
  const same = [...(tile?.querySelectorAll("button") ?? [])].find(
    (b) => b.dataset.key === focused.dataset.key,
  );
  (same ?? tile?.querySelector("a"))?.focus({ preventScroll: true });
}
