// Scrubs through a recorded run.

import { byId, field, fill, notify, set, shortcut, stale } from "./dom.js";
import { clock, sentence, start } from "./format.js";
import { Refusal, describe, frameAt, pause, wholePast } from "./source.js";
import { View } from "./view.js";

/** @param {Opening} opening */
export async function replay(opening) {
  const length = (opening.length ??= 0);
  start.reading = opening.began ?? 0;
  const view = new View(opening, await wholePast());
  const scrub = set(field("scrub"), { max: length });
  let t = opening.at ?? 0;
  let shown = -1; // the time of the frame that is drawn
  let playing = false;

  const play = (/** @type {boolean} */ on) => {
    playing = on;
    if (on) view.follow();
    if (on && t >= length) t = 0;
    fill(byId("pause"), on ? "Pause" : "Play");
  };
  view.seek = (to) => {
    t = Math.min(Math.max(to, 0), length);
    view.follow();
  };

  view.map.setTools([
    { name: "Look", hint: sentence(opening.flaw ?? "drag the slider, or pick a line of the log") + "." },
  ]);
  field("window").value = "0";
  byId("pace").hidden = false;
  set(byId("pause"), { click: () => play(!playing) });
  set(scrub, { input: () => view.seek(scrub.valueAsNumber) });
  scrub.addEventListener("keydown", (event) => {
    const way = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
    if (way < -1 || event.shiftKey) return;
    event.preventDefault();
    view.seek(t + way);
  });
  shortcut("p", () => play(!playing));
  play(false);
  if (opening.flaw) notify(`This is not the whole run: ${opening.flaw}.`, true);

  for (let last = performance.now(); ; await pause(40)) {
    if (playing) t = Math.min(t + (Number(field("speed").value) * (performance.now() - last)) / 1000, length);
    if (playing && t >= length) play(false);
    last = performance.now();

    const wanted = t;
    if (wanted === shown) continue;
    set(scrub, { "aria-valuetext": clock(wanted) }).valueAsNumber = wanted;
    try {
      const frame = await frameAt(wanted);
      if ((frame.run ?? "") !== opening.run) return location.reload();
      view.draw(frame);
      shown = wanted;
      stale("");
    } catch (error) {
      stale(`${describe(error)}. What is shown is of another time.`);
      if (error instanceof Refusal) shown = wanted;
      else await pause(1000);
    }
  }
}
