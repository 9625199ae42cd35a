// Lets a finger, a mouse or the arrow keys read a chart's values, which show in words below it.
import { el } from "./dom.js";

const chosen = new Map(); // by chart, so that a reading outlasts a redraw

// `points` are {at, words}, with `at` from 0 at the chart's left to 1 at its right. Gives the line of words.
export function probe(chart, key, points, hint) {
  const cursor = el("i", { className: "cursor", hidden: true });
  const readout = el("p", { className: "readout" }, hint);
  let index = points.length;

  function choose(wanted) {
    index = Math.max(0, Math.min(points.length - 1, wanted));
    const { at, words } = points[index];
    chosen.set(key, at);
    cursor.hidden = false;
    cursor.style.left = `${100 * at}%`;
    readout.textContent = chart.ariaValueText = words;
    readout.classList.add("chosen");
    chart.ariaValueNow = index;
  }

  function nearest(at) {
    const distances = points.map((point) => Math.max(0, Math.abs(point.at - at) - (point.width ?? 0) / 2));
    return distances.indexOf(Math.min(...distances));
  }

  if (!points.length) return null;
  chart.onpointerdown = chart.onpointermove = ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    choose(nearest((clientX - left) / width));
  };
  chart.onkeydown = (event) => {
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: Infinity }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    choose(wanted);
  };
  const last = points.length - 1;
  Object.assign(chart, { tabIndex: 0, role: "slider", ariaValueMin: 0, ariaValueMax: last });
  Object.assign(chart, { ariaValueNow: last, ariaValueText: points[last].words });
  chart.dataset.key = key;
  chart.append(cursor);
  if (chosen.has(key)) choose(nearest(chosen.get(key)));
  return readout;
}

addEventListener("hashchange", () => chosen.clear());
