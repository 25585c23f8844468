// The Operate view's map: one floor at a time, with its robots, its lifts and what is closed.

import { byId, fill, html, refresh, set, svg } from "./dom.js";
import { drawLifts } from "./lifts.js";
import { MapView, pinned } from "./map.js";
import { drawMark, marksOf } from "./marks.js";
import { write } from "./operate-rows.js";

/**
 * Draws a robot at a size that does not depend on the zoom.
 * @param {string} label
 * @param {Pose} pose
 * @param {string} state
 */
export function drawMember(label, [x, y, yaw], state) {
  const nose = { class: "nose", d: "M-3 -4.5L6.5 0L-3 4.5z", transform: `rotate(${(-yaw * 180) / Math.PI})` };
  const parts = [svg("circle", { class: "beacon", r: 10 }), svg("path", nose), svg("text", { y: 24 }, label)];
  return svg("g", { class: `member ${state}` }, pinned([x, y], ...parts));
}

export class TeamMap {
  /** @type {string | undefined} The floor that is shown, in a building that has floors. */
  floor;

  /** @type {(at: Point, mark?: Mark) => void} */
  onClick = () => {};
  onFloor = () => {};

  /** A layer above the robots. */
  above = svg("g", { class: "overlay" });

  #view;
  #scene;
  #robots = svg("g", { class: "overlay" });

  /** @type {{mark: Mark, drawn: SVGElement}[]} */
  #marks = [];

  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();

  /** @type {Overview | undefined} */
  #overview;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#view = new MapView(scene.floors?.[0] ?? scene);
    this.#view.onClick = (at, hit) => this.onClick(at, hit && this.#marks[hit.index].mark);
    fill(this.#view.overlay, this.#robots, this.above);
  }

  /** The layer for what has been learned. */
  get changes() {
    return this.#view.changes;
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#scene = scene;
    this.#marks = marksOf(scene).map((mark, i) => ({ mark, drawn: drawMark(mark, i, scene.dock) }));
    const names = (scene.floors ?? []).map(({ name }) => name);
    this.#buttons = new Map(
      names.map((name) => [name, html("button", { click: () => this.showFloor(name) })]),
    );
    fill(byId("storeys"), ...this.#buttons.values());
    this.#drawFloor(names.find((name) => name === this.floor) ?? names.at(0));
  }

  /** @param {string | undefined} name */
  showFloor(name) {
    if (name === this.floor || !this.#buttons.has(name ?? "")) return;
    this.#drawFloor(name);
    this.#view.fit();
    this.onFloor();
  }

  /** @param {string | undefined} name */
  #drawFloor(name) {
    this.floor = name;
    const ground = this.#scene.floors?.find((floor) => floor.name === name) ?? this.#scene;
    const layers = ground.layers?.filter(({ truth }) => !truth); // a real building has no such layer
    this.#view.drawScene({ ...ground, layers: layers?.length ? layers : undefined });
    const own = this.#marks.filter(({ mark }) => mark.traits?.floor === name);
    fill(this.#view.marks, ...own.map(({ drawn }) => drawn));
    if (this.#overview) this.show(this.#overview);
  }

  /** @param {Overview} overview */
  show(overview) {
    const { robots, alerts, closures, lifts } = (this.#overview = overview);
    const needy = new Set(alerts.filter(({ urgent }) => urgent).map(({ robot }) => robot));
    for (const [name, button] of this.#buttons) {
      const count = robots.filter(({ where }) => where?.floor === name).length;
      const text = `${name}: ${count} ${count === 1 ? "robot" : "robots"}`;
      write(set(button, { "aria-pressed": String(name === this.floor) }), text);
    }

    for (const { mark, drawn } of this.#marks) {
      const closed = mark.kind !== "places" && closures.some(({ name }) => name === mark.name);
      const label = drawn.querySelector("text");
      if (!label || closed === drawn.classList.contains("barred-off")) continue;
      drawn.classList.toggle("barred-off", closed);
      label.dataset.open ??= label.textContent ?? "";
      fill(label, closed ? `${mark.name}: closed` : label.dataset.open);
    }

    const here = robots.flatMap(({ name, where, yaw }) =>
      where && where.floor === this.floor ? [{ name, ...where, yaw, urgent: needy.has(name) }] : [],
    );
    const states = lifts.map((lift) => ({
      floor: "",
      holder: "",
      ...lift,
      silent: lift.service === "silent",
    }));
    refresh(this.#robots, [here, states, this.floor, overview.site], () => [
      ...drawLifts(this.#scene, { t: 0, robots: [], lifts: states }, this.floor),
      ...here.map(({ name, x, y, yaw, urgent }) => drawMember(name, [x, y, yaw], urgent ? "urgent" : "")),
    ]);
  }
}
