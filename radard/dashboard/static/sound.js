// Each tune is a looped buffer and not a timer, which a background tab would slow down.

const TUNES = {
  high: { hertz: 880, beepsAtS: [0, 0.2, 0.4, 0.8, 1.0], lengthS: 2.5 },
  medium: { hertz: 587, beepsAtS: [0, 0.3, 0.6], lengthS: 6 },
  low: { hertz: 494, beepsAtS: [0, 0.3], lengthS: 10 },
};
const BEEP_S = 0.15;
const MUTE_MS = 2 * 60_000;

const context = new AudioContext();
let playing = null;
let causes = [];
let muted = { calls: new Set(), until: 0 };

function play(priority, loop) {
  const { hertz, beepsAtS, lengthS } = TUNES[priority];
  const rate = context.sampleRate;
  const buffer = context.createBuffer(1, lengthS * rate, rate);
  const beep = Float32Array.from({ length: BEEP_S * rate }, (_, index) => {
    const phase = (2 * Math.PI * hertz * index) / rate;
    const envelope = Math.min(1, 6 * Math.sin((Math.PI * index) / (BEEP_S * rate)));
    return envelope * (0.5 * Math.sin(phase) + 0.25 * Math.sin(2 * phase) + 0.15 * Math.sin(3 * phase));
  });
  for (const atS of beepsAtS) buffer.copyToChannel(beep, 0, Math.round(atS * rate));
  const source = new AudioBufferSourceNode(context, { buffer, loop });
  source.connect(context.destination);
  source.start();
  return source;
}

export const isBlocked = () => context.state !== "running";
export const isSounding = () => playing !== null;
export const isMuted = () => causes.length > 0 && playing === null;
export const test = () => play("low", false);

// `now` is a list of {call, priority}. Muting covers the calls of that moment, never a later one.
export function soundFor(now) {
  causes = now;
  muted.calls = new Set(now.map(({ call }) => call).filter((call) => muted.calls.has(call)));
  const isQuiet = ({ call }) => performance.now() < muted.until && muted.calls.has(call);
  const loud = causes.filter((cause) => !isQuiet(cause));
  const priority = Object.keys(TUNES).find((each) => loud.some((cause) => cause.priority === each));
  if (priority === playing?.priority) return;
  playing?.source.stop();
  playing = priority ? { priority, source: play(priority, true) } : null;
}

export function toggleMute() {
  const calls = isMuted() ? [] : causes.map(({ call }) => call);
  muted = { calls: new Set(calls), until: performance.now() + MUTE_MS };
}

export function watchPermission(onChange) {
  context.onstatechange = onChange;
  for (const type of ["click", "keydown"]) addEventListener(type, () => context.resume());
}
