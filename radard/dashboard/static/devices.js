// Every room's sensor on one page, for whoever looks after them.
import { arrange, el, find, memo, setText, showError, small, table } from "./dom.js";
import { dateAndTime, plural } from "./format.js";
import { byName } from "./live.js";
import { linkTo } from "./place.js";
import { remote } from "./remote.js";
import { STATUSES } from "./tile.js";

const CALIBRATIONS = { calibrated: "Calibrated", learnt: "Learnt from use", typed: "Not calibrated" };

const readDevices = remote("devices", 10_000);

const untold = () => el("span", { className: "muted" }, "Not reported");
const flagged = (words, isAmiss) => (isAmiss ? el("span", { className: "amiss" }, `▲ ${words}`) : words);
const number = (value, digits, unit) => (Number.isFinite(value) ? `${value.toFixed(digits)}${unit}` : null);
const isUncalibrated = ({ health }) => !["calibrated", "learnt"].includes(health?.mounting?.source);
const troubles = ({ status, faults, clock_wrong: isClockWrong }) => [
  ...new Set([status !== "watching" && STATUSES[status], ...faults, isClockWrong && "Its clock is wrong"].filter(Boolean)),
];

// 0 for a room that needs no work, and most for one that is not watched.
function need(device) {
  if (device.status !== "watching") return 3;
  return troubles(device).length || device.problems.length ? 2 : Number(isUncalibrated(device));
}

function state(device) {
  const { status, reported, problems } = device;
  const [first, ...others] = troubles(device);
  return [
    flagged(first ?? STATUSES[status], first),
    status !== "watching" && reported && small(`Last report ${dateAndTime(reported)}`),
    ...[...others, ...problems.map(({ detail }) => detail)].map((words) =>
      el("span", { className: "amiss small" }, `▲ ${words}`),
    ),
  ];
}

function mounting({ health }) {
  const { height_m: heightM, tilt_deg: tiltDeg, turn_deg: turnDeg } = health?.mounting ?? {};
  if (![heightM, tiltDeg, turnDeg].every(Number.isFinite)) return untold();
  return [number(heightM, 2, " m high"), small(`tilt ${Math.round(tiltDeg)}°, turn ${Math.round(turnDeg)}°`)];
}

const deviceTable = memo((devices) =>
  table(
    {
      Room: ({ site, name }) => [
        el("a", { href: linkTo({ room: site }), data: { key: `room ${site}` } }, name),
        name !== site && small(site),
      ],
      State: state,
      Version: ({ version }) => version ?? untold(),
      Model: ({ model }) => (model ? [model.id, small(model.trained_on && `${model.trained_on} data`)] : untold()),
      "Back end": ({ backend }) => backend ?? untold(),
      "Frame rate": ({ frame_rate_hz: rateHz }) => number(rateHz, 1, " Hz") ?? untold(),
      Noise: ({ health }) => number(health?.noise_counts, 1, " counts") ?? untold(),
      Mounting: mounting,
      Calibration: (device) =>
        flagged(CALIBRATIONS[device.health?.mounting?.source] ?? "Not known", isUncalibrated(device)),
      "False alarms, 30 days": ({ false_alarms_30d: wrong, alarms_30d: all }) => `${wrong} of ${all}`,
    },
    devices,
  ),
);

export const devicesView = {
  draw() {
    const { data, error } = readDevices();
    const devices = [...(data ?? [])].sort((a, b) => need(b) - need(a) || byName(a, b));
    const versions = new Set(devices.map(({ version }) => version).filter(Boolean));
    const toLookAt = devices.filter(need).length;
    const parts = [
      plural(devices.length, "device"),
      toLookAt && `${toLookAt} to look at`,
      versions.size > 1 && `${versions.size} different versions`,
    ];
    showError("#devices > .error", error);
    setText("#devices-summary", data ? parts.filter(Boolean).join(" · ") : "");
    arrange(find("#device-table"), devices.length ? [deviceTable("shown", devices)] : []);
    return data !== null;
  },
  leave: readDevices.forget,
};
