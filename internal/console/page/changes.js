// Draws what a robot has learned of the map: the things that are gone, and the things that have come to stay.

import { byId, fill, svg } from "./dom.js";
import { changesAt, pause } from "./source.js";

export class LearnedMap {
  #layer;

  /** Names the changes that are drawn or on their way. It is empty if there are none. */
  #wanted = "";

  /** @param {Element} layer */
  constructor(layer) {
    this.#layer = layer;
  }

  /**
   * Fetches and draws a robot's changes, unless they are those of the last call.
   * @param {Frame} frame
   * @param {number} robot
   * @param {string} [floor] The floor that is shown. The changes of any other are not.
   */
  async draw(frame, robot, floor) {
    const { learned } = frame.robots[robot];
    const wanted = learned === undefined ? "" : `${robot} ${learned} ${floor}`;
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    if (!wanted) return drawChanges(this.#layer);

    while (wanted === this.#wanted) {
      try {
        const changes = await changesAt(frame.t, robot);
        if (wanted === this.#wanted) drawChanges(this.#layer, changes?.floor === floor ? changes : undefined);
        return;
      } catch {
        await pause(2000); // the page reports a lost connection when it asks for a frame
      }
    }
  }
}

/**
 * @param {Element} layer
 * @param {Changes} [changes]
 */
export function drawChanges(layer, changes) {
  byId("learned").hidden = !changes?.gone && !changes?.added;
  fill(
    layer,
    changes &&
      svg(
        "g",
        { class: "changes", transform: `scale(${changes.cell_size})` },
        svg("path", { class: "gone", d: rectangles(changes.gone) }),
        svg("path", { class: "added", d: rectangles(changes.added) }),
      ),
  );
}

/** @param {Strip[]} strips */
const rectangles = (strips = []) =>
  strips.map(([i, j, cells]) => `M${i} ${j}h${cells}v1h${-cells}z`).join("");
