// Chooses the floor that the map shows: the robot's own, unless the user picks another.

import { byId, field, fill, html, refresh, set } from "./dom.js";

export class FloorChoice {
  #floors;
  #own = html("option", { value: "" });

  /**
   * @param {Scene} scene
   * @param {() => void} onChange
   */
  constructor({ floors = [] }, onChange) {
    this.#floors = floors;
    const options = floors.map(({ name }) => html("option", { value: name }, name)).reverse();
    set(fill(byId("level"), this.#own, ...options), { change: onChange });
    byId("levels").hidden = floors.length < 2;
  }

  /** Makes the map follow the robot again. */
  follow() {
    field("level").value = "";
  }

  /**
   * Returns the floor to show, or nothing for a site that has no floors.
   * @param {RobotFrame} [robot] The robot that is picked.
   * @returns {Floor | undefined}
   */
  choose(robot) {
    const named = (/** @type {string | undefined} */ name) => this.#floors.find((f) => f.name === name);
    const own = named(robot?.floor) ?? this.#floors.at(0);
    refresh(this.#own, own?.name, () => [`the robot's (${own?.name})`]);
    return named(field("level").value) ?? own;
  }
}
