// The form that tells a robot where it stands. One click on the map gives the point, and the next the heading.

import { byId, field, fill, html, notify, onEscape, set } from "./dom.js";
import { command } from "./operate-feed.js";
import { drawMember } from "./operate-map.js";

/** @typedef {{at: Point, floor?: string}} Spot */

export class PoseForm {
  /** The robot whose pose is being given; empty while the form is closed. */
  robot = "";

  /** @type {Map<Element, Spot>} */
  #spots = new Map();
  #clicked = html("option");

  /** Whether the next click on the map gives the heading. */
  #turning = false;
  #map;

  /** @param {import("./operate-map.js").TeamMap} map */
  constructor(map) {
    this.#map = map;
    set(byId("pose-close"), { click: () => this.#close() });
    onEscape(byId("floor"), () => this.robot !== "" && this.#close());
    set(byId("pose-yaw"), { input: () => this.draw() });
    set(byId("pose-at"), {
      change: () => {
        this.#turning = true;
        map.showFloor(this.#spot?.floor);
        this.draw();
      },
    });
    set(byId("pose"), {
      submit: (event) => {
        event.preventDefault();
        this.#submit();
      },
    });
  }

  /**
   * @param {string} robot
   * @param {Scene} scene
   */
  open(robot, { places = [] }) {
    [this.robot, this.#turning] = [robot, false];
    this.#spots = new Map(places.map(({ name, at, floor }) => [html("option", {}, name), { at, floor }]));
    fill(byId("pose-at"), html("option", { value: "" }, "Click the map, or choose…"), ...this.#spots.keys());
    field("pose-yaw").value = "";
    byId("pose").hidden = false;
    this.draw();
    byId("pose-at").focus({ preventScroll: true });
    byId("floor").scrollIntoView();
  }

  /** @param {Point} at */
  click(at) {
    const spot = this.#spot;
    if (this.#turning && spot && spot.floor === this.#map.floor) {
      const radians = Math.atan2(at[1] - spot.at[1], at[0] - spot.at[0]);
      field("pose-yaw").value = String(Math.round((radians * 180) / Math.PI));
      this.#turning = false;
    } else {
      const floor = this.#map.floor;
      this.#spots.set(fill(this.#clicked, `(${at.join(", ")})` + (floor ? ` on ${floor}` : "")), {
        at,
        floor,
      });
      byId("pose-at").append(this.#clicked);
      this.#clicked.selected = this.#turning = true;
    }
    this.draw();
  }

  draw() {
    const [spot, yaw] = [this.robot ? this.#spot : undefined, this.#yaw];
    const shown = spot && spot.floor === this.#map.floor;
    fill(this.#map.above, shown && drawMember(`${this.robot}?`, [...spot.at, yaw || 0], "given"));

    let hint = `Click where ${this.robot} stands.`;
    if (spot) hint = `Click a point that ${this.robot} faces. Right is 0 degrees, and up is 90.`;
    if (spot && !this.#turning && Number.isFinite(yaw))
      hint = `Check it well: ${this.robot} may drive at once.`;
    fill(byId("pose-hint"), hint);
  }

  get #spot() {
    const option = byId("pose-at").querySelector(":checked");
    return option ? this.#spots.get(option) : undefined;
  }

  /** The heading in radians, or NaN. */
  get #yaw() {
    const typed = field("pose-yaw").value.trim().replace(",", ".").replace("−", "-").replace(/°$/, "");
    return ((Number(typed || NaN) % 360) * Math.PI) / 180;
  }

  async #submit() {
    const [spot, yaw] = [this.#spot, this.#yaw];
    if (!spot || !Number.isFinite(yaw)) return notify("Give the heading in degrees, as in 90.", true);
    const pose = { floor: spot.floor, x: spot.at[0], y: spot.at[1], yaw };
    if (await command("PUT", ["robots", this.robot, "pose"], pose)) this.#close();
  }

  #close() {
    this.robot = "";
    byId("pose").hidden = true;
    this.draw();
    byId("map").focus({ preventScroll: true });
  }
}
