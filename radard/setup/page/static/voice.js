// Sound for somebody who lies on the floor and can't see the screen.

let context;

// A browser allows sound only from a press onwards.
for (const type of ["click", "keydown"]) addEventListener(type, () => (context ??= new AudioContext()).resume(), true);

export function beep(hertz, lengthS) {
  if (!context) return;
  const [tone, volume] = [new OscillatorNode(context, { frequency: hertz }), new GainNode(context, { gain: 0.5 })];
  volume.gain.setTargetAtTime(0, context.currentTime + lengthS / 2, lengthS / 8);
  tone.connect(volume).connect(context.destination);
  tone.start();
  tone.stop(context.currentTime + lengthS);
}

export function say(words) {
  window.speechSynthesis?.cancel();
  // Capitals would be spelt out.
  window.speechSynthesis?.speak(Object.assign(new SpeechSynthesisUtterance(words.toLowerCase()), { lang: "en" }));
}
