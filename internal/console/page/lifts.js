// Draws the lifts that stop on a floor, and says what each is doing.

import { svg } from "./dom.js";
import { outline, pinned } from "./map.js";

/**
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {string | undefined} floor
 */
export function drawLifts(scene, frame, floor) {
  return (scene.lifts ?? []).map(({ name, stops }) => {
    const stop = stops.find((s) => s.floor === floor);
    if (!stop) return undefined;

    const state = frame.lifts?.find((lift) => lift.name === name);
    const trouble = troubleOf(state);
    const here = state && !state.silent && state.floor === floor;
    const [xs, ys] = [0, 1].map((axis) => stop.cabin.map((corner) => corner[axis]));
    const middle = (Math.min(...xs) + Math.max(...xs)) / 2;
    const whereabouts = state && (here ? (state.open ? "here, open" : "here") : `at ${state.floor}`);
    const lines = [!state?.silent && whereabouts, trouble, state?.holder && `for ${state.holder}`];

    return svg(
      "g",
      {
        class: ["lift", here && "here", here && state.open && "open", trouble && "out"]
          .filter(Boolean)
          .join(" "),
      },
      svg("polygon", { points: outline(stop.cabin) }),
      svg("polyline", { class: "leaf", points: outline(stop.door) }),
      pinned([middle, Math.max(...ys)], svg("text", { y: -7 }, name)),
      pinned(
        [middle, Math.min(...ys)],
        ...lines.filter(Boolean).map((line, i) => svg("text", { y: 16 + 14 * i }, line)),
      ),
    );
  });
}

/** @param {LiftState | undefined} state */
function troubleOf(state) {
  if (!state || state.silent) return "not heard";
  if (state.service === "fire") return "fire mode";
  return state.service === "working" ? "" : "out of service";
}
