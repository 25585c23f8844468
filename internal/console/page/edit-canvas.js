// The editor's map: one floor at a time, with its marks. It turns clicks and drags into acts.

import { byId, fill, notify } from "./dom.js";
import { numberOf, pointsOf, spell } from "./edit-draft.js";
import * as shapes from "./edit-shapes.js";
import { Sketch, heading, needBattery, tools } from "./edit-tools.js";
import { MapView } from "./map.js";
import { ask } from "./source.js";

/** How near to a dot a press must be to take hold of it, in pixels. */
const gripRadius = 14;

/** @typedef {{ground?: Ground, doorways: [Point, Point][]}} Survey */

export class Canvas {
  sketch = new Sketch();

  /** The key of the selected mark's angle that the next click gives, if any. */
  aiming = "";

  /** Called when the canvas has changed by itself. */
  onChange = () => {};

  /** @type {(part: Part) => void} */
  onAdd = () => {};

  #draft;
  #desk;
  #map;
  #selected = 0;
  #drags = 0;

  /** @type {Map<string, Survey>} By a floor's map and walls. */
  #surveys = new Map();

  /** @type {Survey} */
  #survey = { doorways: [] };

  /** @type {Map<string, Ground>} */
  #opened;

  /**
   * @param {import("./edit-draft.js").Draft} draft
   * @param {Desk} desk
   * @param {Scene} scene
   */
  constructor(draft, desk, scene) {
    this.#draft = draft;
    this.#desk = desk;
    const grounds = scene.floors ?? [scene];
    this.#opened = new Map(draft.all("floors").map((floor, i) => [JSON.stringify(floor.values), grounds[i]]));
    this.sketch.floor = draft.all("floors")[0].id;

    this.#map = new MapView(grounds[0]);
    this.#map.onClick = (at, hit) => this.#click(at, hit);
    this.#map.grips = (at, hit, pointer) => this.#grips(at, hit, pointer);
    this.#map.onDrag = (at, hit, first) => this.#drag(at, hit, first);
    this.#map.setTools(tools, () => {
      this.endSketch();
      this.sketch.tool = this.#map.tool;
      this.onChange();
    });
  }

  /** The id of the floor that is shown. */
  get floor() {
    return this.sketch.floor;
  }

  set floor(id) {
    if (id !== this.floor) this.endSketch();
    this.sketch.floor = id;
  }

  /** Makes a mark of what is half drawn. If that has too few points, it says that it has dropped it. */
  endSketch() {
    this.aiming = "";
    if (this.sketch.complete) this.#finish();
    else if (this.sketch.points.splice(0).length > 0)
      notify(`The half-drawn ${this.sketch.noun} is dropped.`);
  }

  #finish() {
    /** @type {Part[]} */
    const added = [];
    this.#desk.act(() => added.push(this.sketch.finish(this.#draft)));
    this.onAdd(added[0]);
  }

  /**
   * @param {Point} at
   * @param {Hit} [hit]
   */
  #click(at, hit) {
    const { sketch } = this;
    const part = hit && !["doorway", "sketch"].includes(hit.kind) ? this.#draft.find(hit.index) : undefined;
    const [selected, key] = [this.#draft.find(this.#selected), this.aiming];
    this.aiming = "";

    if (key && selected) {
      const from = shapes.middleOf(pointsOf(selected).slice(selected.kind === "stops" ? 2 : 0));
      this.#desk.act(() => (selected.values[key] = heading(from, at)));
    } else if (sketch.tool === "Select") {
      this.#desk.select(part?.id ?? 0);
    } else if (part?.kind === "places" && ["Place", "Dock", "Parking"].includes(sketch.tool)) {
      this.#desk.act(() => {
        if (sketch.tool !== "Place") part.values[sketch.tool.toLowerCase()] = "true";
        if (sketch.tool === "Dock") needBattery(this.#draft);
      });
      this.#desk.select(part.id);
    } else if (hit?.kind === "sketch" && (hit.index === 0 || hit.index === sketch.points.length - 1)) {
      if (sketch.complete) this.#finish();
    } else {
      sketch.points.push(...(hit?.kind === "doorway" ? this.#survey.doorways[hit.index] : [at]));
      if (sketch.complete && !sketch.isZone) this.#finish();
    }
    this.onChange();
  }

  /**
   * A finger takes hold only of the selected mark, so that a swipe from any other pans the map.
   * @param {Point} at
   * @param {Hit} hit
   * @param {string} pointer
   */
  #grips(at, { index, corner = 0 }, pointer) {
    const part = this.#draft.find(index);
    if (!part || (index !== this.#selected && pointer !== "mouse")) return false;

    let [x, y] = pointsOf(part)[Math.max(corner, 0)];
    if (corner === shapes.tip) {
      const [yaw, length] = [
        (numberOf(part.values.yaw) * Math.PI) / 180,
        shapes.arrowLength / this.#map.scale,
      ];
      [x, y] = [x + length * Math.cos(yaw), y + length * Math.sin(yaw)];
    }
    return Math.hypot(at[0] - x, at[1] - y) * this.#map.scale <= gripRadius;
  }

  /**
   * @param {Point} at
   * @param {Hit} hit
   * @param {boolean} first
   */
  #drag(at, { index, corner = 0 }, first) {
    const part = this.#draft.find(index);
    if (!part) return;
    if (first) {
      this.#drags++;
      this.#desk.select(index);
    }
    this.#desk.act(() => {
      if (corner === shapes.tip) part.values.yaw = heading(pointsOf(part)[0], at);
      else part.points[corner] = spell(at);
    }, `drag ${this.#drags}`);
  }

  /**
   * @param {number} selected
   * @param {Findings} findings
   */
  draw(selected, { unreachable = {}, start, from, floor: startFloor }) {
    const floors = this.#draft.all("floors");
    const floor = floors.find(({ id }) => id === this.floor) ?? floors[0];
    [this.#selected, this.sketch.floor] = [selected, floor.id];
    const here = this.#draft.parts.filter((part) => part.floor === floor.id);
    this.#map.beyond = here
      .flatMap((part) => (part.kind === "stops" ? shapes.cabinOutline(pointsOf(part)) : []))
      .filter((point) => point.every(Number.isFinite));
    this.#showGround(floor);

    const depth = (/** @type {Part} */ part) =>
      (part.kind === "zones" ? 0 : 2) + Number(part.id === selected);
    const drawn = here
      .toSorted((a, b) => depth(a) - depth(b))
      .map((part) => {
        const group = shapes.drawPart(part, this.#draft.nameOf(part), part.id === selected);
        const lost = part.kind === "places" && Object.hasOwn(unreachable, part.name.trim().normalize());
        group?.classList.toggle("unreachable", lost);
        return group;
      });
    fill(this.#map.marks, ...drawn);

    const suggests = ["Door", "Lift"].includes(this.sketch.tool) && this.sketch.points.length === 0;
    fill(
      this.#map.overlay,
      ...(suggests ? shapes.drawDoorways(this.#survey.doorways, here) : []),
      from && start && (!startFloor || startFloor === floor.name) && shapes.drawStart(start),
      ...shapes.drawSketch(this.sketch.points),
    );
    const hint = tools.find(({ name }) => name === this.sketch.tool)?.hint;
    fill(byId("hint"), this.aiming ? "Click the point that the arrow is to point at." : hint);
  }

  /**
   * Shows a floor's map and walls, and asks Milou for them and their doorways if they are new.
   * @param {Part} floor
   */
  #showGround({ kind, values }) {
    const key = JSON.stringify(values);
    const survey = this.#surveys.get(key) ?? { ground: this.#opened.get(key), doorways: [] };
    if (!this.#surveys.has(key)) {
      this.#surveys.set(key, survey);
      ask("floor", { kind, values }).then(
        (/** @type {Survey} */ found) => {
          this.#surveys.set(key, { ground: survey.ground ?? found.ground, doorways: found.doorways });
          this.onChange();
        },
        () => setTimeout(() => this.#surveys.delete(key), 2000), // the check says what is wrong with the map
      );
    }

    if (survey.ground !== this.#survey.ground) {
      this.#map.drawScene(
        survey.ground ?? {
          bounds: [
            [0, 0],
            [10, 10],
          ],
          layers: [],
        },
      );
      this.#map.fit();
    }
    this.#survey = survey;
  }
}
