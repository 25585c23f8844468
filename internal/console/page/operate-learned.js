// Lists what the robots have learned of the map. It is drawn for review, and can then be accepted.

import { call } from "./api.js";
import { drawChanges } from "./changes.js";
import { byId, field, fill, notify, set } from "./dom.js";
import { sentence } from "./format.js";
import { command } from "./operate-feed.js";
import { Rows, action, clauses, row } from "./operate-rows.js";
import { describe } from "./source.js";

/** How long accepting may take, in milliseconds. The reload waits for a ride or a prompt, and reads the maps. */
const acceptTimeout = 100_000;

/** @param {number} area */
const squareMetres = (area) => `${area < 0.1 ? area.toFixed(2) : area.toFixed(1)} m²`;

/**
 * Turns cells that are listed as i, j, i, j and so on into strips of one.
 * @param {number[]} cells
 * @returns {Strip[]}
 */
const strips = (cells = []) => cells.flatMap((i, n) => (n % 2 ? [] : [[i, cells[n + 1], 1]]));

/** @param {Learned} learned */
const summary = ({ gone, added, robots }) =>
  clauses(
    gone > 0 && `${squareMetres(gone)} gone`,
    added > 0 && `${squareMetres(added)} added`,
    `as found by ${new Intl.ListFormat("en-GB").format(robots)}`,
  );

export class Lessons {
  /** @type {{learned: Learned, changes: Changes} | undefined} What is under review. */
  #shown;
  #map;

  #rows = new Rows(
    byId("lessons"),
    (/** @type {Learned} */ { floor }) => floor ?? "",
    (latest) => {
      const title = latest.floor ?? "The map";
      const review = action("watch", "Review", title, () => this.#review(latest));
      const { element, say } = row([title], review);
      return { element, draw: (learned) => say(summary((latest = learned))) };
    },
  );

  /** @param {import("./operate-map.js").TeamMap} map */
  constructor(map) {
    this.#map = map;
    set(byId("accept"), { click: () => this.#accept() });
    set(byId("review-close"), { click: () => this.#end() });
  }

  /** @param {Learned[]} all */
  show(all) {
    this.#rows.show(all, "The robots have found no change.");
  }

  draw() {
    const shown = this.#shown?.learned.floor === this.#map.floor ? this.#shown : undefined;
    drawChanges(this.#map.changes, shown?.changes);
    byId("review").hidden = !shown;
  }

  /** @param {Learned} learned */
  async #review(learned) {
    try {
      const { cell_size, gone, added } = await call("GET", `learned/${learned.id}`);
      this.#shown = { learned, changes: { learned: 0, cell_size, gone: strips(gone), added: strips(added) } };
    } catch (error) {
      return notify(sentence(describe(error)), true);
    }
    const meaning = "An administrator can accept that, which gives the site a new map for every robot.";
    fill(byId("review-text"), `${summary(learned)}. ${meaning}`);
    this.#map.showFloor(learned.floor);
    this.draw();
    byId("floor").scrollIntoView();
  }

  /** Accepts just what is drawn. That is refused if the robot has learned more since. */
  async #accept() {
    const id = this.#shown?.learned.id ?? "";
    field("accept").disabled = true;
    if (await command("POST", ["learned", id, "accept"], undefined, { timeout: acceptTimeout })) this.#end();
    field("accept").disabled = false;
  }

  #end() {
    this.#shown = undefined;
    this.draw();
  }
}
