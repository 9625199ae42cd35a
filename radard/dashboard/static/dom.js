// Elements are built from nodes and text, never from markup, so whatever a room sends stays text.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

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
  paused: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18zM10 9v6m4-6v6",
  muted: "M11 5 6 9H3v6h3l5 4zM16 9l6 6m0-6-6 6",
};

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", class: "icon", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

// `columns` maps each title to what a row shows under it. On a phone, each row becomes a card.
export function table(columns, rows) {
  const titles = Object.keys(columns).map((title) => el("th", { scope: "col" }, title));
  const cells = (row) =>
    Object.entries(columns).map(([title, cell]) => el("td", { data: { title } }, cell(row)));
  const body = rows.map((row) => el("tr", {}, cells(row)));
  return el("table", {}, el("thead", {}, el("tr", {}, titles)), el("tbody", {}, body));
}

export const panel = (title, ...parts) => el("section", { className: "panel" }, el("h2", {}, title), ...parts);

export const small = (words) => words && el("span", { className: "muted small" }, words);

export function setText(selector, text) {
  if (find(selector).textContent !== text) find(selector).textContent = text; // or a selection would be lost
}

export function showError(selector, text) {
  setText(selector, text);
  find(selector).hidden = !text;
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
