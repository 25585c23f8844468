// Shows the team's mode, and lets an operator change it.

import { byId, field, set } from "./dom.js";

/** The modes, from the one that overrides the others. */
const modes = ["evacuate", "pause", "work"];

/** How long a choice is shown before the robots' own word replaces it, in milliseconds. */
const settling = 1500;

let chosenAt = -Infinity;

/** @param {(order: object) => unknown} sendOrder */
export function offerModes(sendOrder) {
  set(byId("mode"), {
    change: () => {
      chosenAt = performance.now();
      sendOrder({ do: "mode", mode: field("mode").value });
    },
  });
}

/** @param {LiveFrame} frame */
export function showMode(frame) {
  const mode = modes.find((name) => frame.robots.some((robot) => robot.mode === name)) ?? "work";
  if (field("mode").value !== mode && performance.now() - chosenAt > settling) field("mode").value = mode;
}
