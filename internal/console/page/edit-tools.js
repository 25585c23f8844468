// The editor's tools, which turn clicks on the map into marks.

import { spell } from "./edit-draft.js";

const corners = "Click each corner, and then the first again.";

/** @type {Tool[]} */
export const tools = [
  { name: "Select", hint: "Click a mark to change it. Then drag its dots." },
  { name: "Place", hint: "Click where the robot is to stop." },
  { name: "Dock", hint: "Click where the robot charges, or a place." },
  { name: "Parking", hint: "Click where an idle robot may stand, or a place." },
  { name: "Door", hint: "Click a suggested doorway, or a door's two posts." },
  { name: "Lift", hint: "Click the two posts of its door, and then the middle of its cabin." },
  { name: "Zone", hint: `Keeps the robot out. ${corners}` },
  { name: "One-way", hint: `${corners} The first side gives the direction.` },
  { name: "Speed", hint: `Slows the robot. ${corners}` },
];

/** The tools that draw a zone. */
const zoneTools = ["Zone", "One-way", "Speed"];

/**
 * Returns the heading from one point to another, in whole degrees. One that is near an axis is put on it.
 * @param {Point} from
 * @param {Point} to
 */
export function heading(from, to) {
  const snap = 4; // degrees
  const degrees = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  const axis = 90 * Math.round(degrees / 90);
  return String(Math.abs(degrees - axis) < snap ? axis : Math.round(degrees));
}

/** @typedef {import("./edit-draft.js").Draft} Draft */

/**
 * Gives the site a battery, unless it has one.
 * @param {Draft} draft
 */
export function needBattery(draft) {
  if (draft.all("battery").length === 0) draft.add("battery", { values: { driving: "2h", charging: "1h" } });
}

/**
 * Returns the lifts that have no stop on a floor.
 * @param {Draft} draft
 * @param {number} floor
 */
export const liftsNotOn = (draft, floor) =>
  draft
    .all("lifts")
    .filter(({ id }) => !draft.parts.some((stop) => stop.lift === id && stop.floor === floor));

/** @param {Draft} draft */
export const addLift = (draft) => draft.add("lifts", { name: draft.freeName("lifts", "lift") });

/**
 * Adds a floor above or below another, or on top.
 * @param {Draft} draft
 * @param {number} below The id of the floor above the new one, or 0.
 */
export function addFloor(draft, below) {
  const floor = draft.add("floors", { name: draft.freeName("floors", "floor") });
  const index = draft.parts.findIndex(({ id }) => id === below);
  if (index >= 0) draft.parts = draft.parts.slice(0, -1).toSpliced(index, 0, floor);
  return floor;
}

/** The mark that is being drawn. */
export class Sketch {
  /** @type {Point[]} */
  points = [];
  tool = "";

  /** The floor that is drawn on. */
  floor = 0;

  get isZone() {
    return zoneTools.includes(this.tool);
  }

  /** What is being drawn, in a word. */
  get noun() {
    return this.isZone ? "zone" : this.tool.toLowerCase();
  }

  /** Whether it has the points for a mark. */
  get complete() {
    return this.points.length >= (this.isZone || this.tool === "Lift" ? 3 : this.tool === "Door" ? 2 : 1);
  }

  /**
   * Adds its mark to a draft, and starts afresh.
   * @param {Draft} draft
   */
  finish(draft) {
    const [first, second] = this.points;
    const where = { floor: this.floor, points: this.points.splice(0).map(spell) };

    /** @type {(kind: Kind, stem: string, values?: Record<string, string>, first?: string) => Part} */
    const add = (kind, stem, values = {}, first) =>
      draft.add(kind, { ...where, name: draft.freeName(kind, stem, first), values });
    switch (this.tool) {
      case "Dock":
        needBattery(draft);
        return add("places", "dock", { dock: "true" }, "dock");
      case "Parking":
        return add("places", "parking", { parking: "true" });
      case "Door":
        return add("doors", "door");
      case "Lift":
        return draft.add("stops", {
          ...where,
          lift: (liftsNotOn(draft, this.floor)[0] ?? addLift(draft)).id,
        });
      case "Zone":
        return add("zones", "zone", { traversability: "0" });
      case "One-way":
        return add("zones", "one-way", { one_way: heading(first, second) });
      case "Speed":
        return add("zones", "slow", { speed: "0.2" });
      default:
        return add("places", "place");
    }
  }
}
