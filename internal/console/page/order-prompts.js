// Shows the prompts of the robots that wait at this place, above everything else.

import { call, isFinal } from "./api.js";
import { byId, html, notify, refresh } from "./dom.js";
import { sentence } from "./format.js";
import { describe } from "./source.js";

/** The time between two chimes while a robot waits, in milliseconds. */
const chimePeriod = 15_000;

/** A new prompt takes no answer for this many milliseconds, since it may appear under a finger. */
const readingTime = 600;

let chimedAt = -Infinity;

/** @type {AudioContext | undefined} */
let audio;

/** Sounds two notes, and vibrates. A browser allows neither until the page has been touched. */
function chime() {
  if (!navigator.userActivation?.hasBeenActive) return;
  navigator.vibrate?.([200, 100, 200]);
  audio ??= new AudioContext();
  for (const [frequency, delay] of [
    [880, 0],
    [660, 0.3],
  ]) {
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0.3 })];
    const start = audio.currentTime + delay;
    volume.gain.setTargetAtTime(0, start, 0.15);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 1);
  }
}

/**
 * @param {OrderDesk} desk
 * @param {OpenPrompt[]} prompts
 * @param {() => void} answered
 */
export function showPrompts({ place, by, mayOrder }, prompts, answered) {
  const answer = async (/** @type {string} */ id, /** @type {string} */ choice) => {
    try {
      await call("POST", `prompts/${encodeURIComponent(id)}/answer`, { by }, { choice });
      notify(`You answered “${choice}”.`);
    } catch (error) {
      notify(`${sentence(describe(error))}.` + (isFinal(error) ? "" : " Please answer again."), true);
    }
    answered();
  };
  const card = (/** @type {OpenPrompt} */ { id, robot, text, choices }) => {
    const buttons = choices.map((choice, i) =>
      html(
        "button",
        { class: i === 0 && "primary", disabled: true, click: () => answer(id, choice) },
        choice,
      ),
    );
    if (mayOrder) setTimeout(() => buttons.forEach((button) => (button.disabled = false)), readingTime);
    const heading = html("p", {}, `${robot} is here, and waits for you`);
    return html("div", { class: "prompt" }, heading, html("b", {}, text), html("div", {}, ...buttons));
  };

  refresh(
    byId("prompts"),
    prompts.map(({ id }) => id),
    () => prompts.map(card),
  );
  document.title = prompts.length ? `(!) A robot waits at ${place}` : `${place} · Milou`;
  if (prompts.length === 0) {
    chimedAt = -Infinity;
  } else if (performance.now() - chimedAt > chimePeriod) {
    chimedAt = performance.now();
    chime();
  }
}
