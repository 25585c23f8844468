// The map, which is moved and zoomed by mouse, touch or keyboard. Its layers are drawn in metres.

import { byId, fill, html, set, svg } from "./dom.js";
import { keepLabelsApart } from "./labels.js";

/** How many pixels a press must move to become a drag. */
const dragThreshold = 6;

/** @param {Point[]} points */
export const outline = (points) => points.map((p) => p.join(",")).join(" ");

/** @param {Pose} pose */
export const placed = ([x, y, yaw]) => `translate(${x} ${y}) rotate(${(yaw * 180) / Math.PI})`;

/**
 * Pins elements to a point of the map. They are drawn upright and in pixels, whatever the zoom.
 * @param {Point} at
 * @param {Child[]} children
 */
export const pinned = ([x, y], ...children) =>
  svg("g", { transform: `translate(${x} ${y})` }, svg("g", { class: "pinned" }, ...children));

export class MapView {
  changes = svg("g");
  marks = svg("g");
  overlay = svg("g");
  tool = "";

  /** @type {Point[]} Points outside the ground that a fitted view shows too. */
  beyond = [];

  /** @type {(at: Point, hit?: Hit) => void} */
  onClick = () => {};

  /** @type {((at: Point, hit: Hit, first: boolean) => void) | undefined} Called as a corner is dragged. */
  onDrag;

  /** @type {(at: Point, hit: Hit, pointer: string) => boolean} Whether a press takes hold of a corner. */
  grips = () => false;

  #frame = byId("map");
  #world = svg("g");
  #ground = svg("g");
  #pointer = svg("path", { class: "pointer", d: "M-12 0h24M0 -12v24" });
  #bounds;
  #scale = 1;
  #fitted = true;

  /** @type {Point} The point of the site at the middle of the view, in metres. */
  #centre = [0, 0];

  /** @type {Point} The keyboard's pointer, in pixels from the middle. */
  #aim = [0, 0];

  /** @type {Map<number, Point>} */
  #touches = new Map();

  /** @type {{at: Point, hit?: Hit, grips: boolean, moved: boolean} | undefined} */
  #press;

  /** @param {Ground} ground */
  constructor(ground) {
    this.#bounds = ground.bounds;
    fill(this.#frame, fill(this.#world, this.#ground, this.changes, this.marks, this.overlay), this.#pointer);
    this.drawScene(ground);
    this.#listen();
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.#show())).observe(this.#frame);
    keepLabelsApart(this.#frame);
  }

  /**
   * Draws the floor and the walls.
   * @param {Ground} ground
   */
  drawScene({ bounds, layers, walls = [] }) {
    const [[left, bottom], [right, top]] = (this.#bounds = bounds);
    const pictures = layers?.map(({ png, origin, size: [width, height] }) =>
      svg("image", { href: `data:image/png;base64,${png}`, width, height, transform: placed(origin) }),
    );
    const plain = svg("rect", {
      class: "ground",
      x: left,
      y: bottom,
      width: right - left,
      height: top - bottom,
    });

    fill(
      this.#ground,
      ...(pictures ?? [plain]),
      svg("path", { class: "walls", d: walls.map((wall) => `M${outline(wall)}`).join("") }),
    );
    if (this.#fitted) this.fit();
  }

  /**
   * Shows the tools, which decide what a click does, and selects the first.
   * @param {Tool[]} tools
   * @param {() => void} onChange
   */
  setTools(tools, onChange = () => {}) {
    const choose = (/** @type {Tool} */ tool) => {
      this.tool = this.#frame.dataset.tool = tool.name;
      buttons.forEach((button, i) => set(button, { "aria-pressed": String(tools[i] === tool) }));
      fill(byId("hint"), tool.hint);
      onChange();
    };
    const buttons = tools.map((tool) =>
      html("button", { "data-tool": tool.name, click: () => choose(tool) }, tool.name),
    );
    fill(byId("tools"), ...(tools.length > 1 ? buttons : []));
    choose(tools[0]);
  }

  /** Pixels to the metre. */
  get scale() {
    return this.#scale;
  }

  fit() {
    const [xs, ys] = [0, 1].map((axis) => [...this.#bounds, ...this.beyond].map((point) => point[axis]));
    const [left, bottom, right, top] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    const { width, height } = this.#frame.getBoundingClientRect();
    this.#scale = Math.max(
      0.01,
      Math.min((width - 40) / (right - left || 10), (height - 40) / (top - bottom || 10)),
    );
    this.#centre = [(left + right) / 2, (bottom + top) / 2];
    this.#show();
    this.#fitted = true;
  }

  #show() {
    const { width, height } = this.#frame.getBoundingClientRect();
    const s = this.#scale;
    set(this.#world, {
      transform: `matrix(${s} 0 0 ${-s} ${width / 2 - s * this.#centre[0]} ${height / 2 + s * this.#centre[1]})`,
    });
    set(this.#pointer, { transform: `translate(${width / 2 + this.#aim[0]} ${height / 2 + this.#aim[1]})` });
    this.#frame.style.setProperty("--pixel", String(1 / s));
  }

  /**
   * @param {Point} pixels An offset from the middle of the view.
   * @returns {Point} The point of the site, to the centimetre.
   */
  #metres([x, y]) {
    const near = (/** @type {number} */ value) => Math.round(100 * value) / 100;
    return [near(this.#centre[0] + x / this.#scale), near(this.#centre[1] - y / this.#scale)];
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #pixels(event) {
    const box = this.#frame.getBoundingClientRect();
    return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
  }

  /** @param {Point} by In pixels. */
  #pan([x, y]) {
    this.#centre = [this.#centre[0] - x / this.#scale, this.#centre[1] + y / this.#scale];
    this.#fitted = false;
    this.#show();
  }

  /**
   * @param {number} factor
   * @param {Point} about In pixels.
   */
  #zoom(factor, [x, y] = [0, 0]) {
    this.#pan([-x, -y]);
    this.#scale = Math.min(Math.max(this.#scale * factor, 0.05), 1000);
    this.#pan([x, y]);
  }

  #listen() {
    const frame = this.#frame;
    set(byId("in"), { click: () => this.#zoom(1.5) });
    set(byId("out"), { click: () => this.#zoom(1 / 1.5) });
    set(byId("fit"), { click: () => this.fit() });

    frame.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, this.#pixels(event));
    });
    frame.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      frame.setPointerCapture(event.pointerId);
      this.#touches.set(event.pointerId, this.#pixels(event));
      const [at, hit] = [this.#pixels(event), hitOf(event.target)];
      const grips = hit?.corner !== undefined && this.grips(this.#metres(at), hit, event.pointerType);
      this.#press = this.#touches.size === 1 ? { at, hit, grips, moved: false } : undefined;
    });
    frame.addEventListener("pointermove", (event) => this.#move(event));
    frame.addEventListener("lostpointercapture", (event) => this.#touches.delete(event.pointerId));
    frame.addEventListener("click", () => {
      const press = this.#press;
      this.#press = undefined;
      if (press && !press.moved) this.onClick(this.#metres(press.at), press.hit);
    });
    frame.addEventListener("keydown", (event) => this.#key(event) && event.preventDefault());
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const before = this.#touches.get(event.pointerId);
    const now = this.#pixels(event);
    const press = this.#press;
    const apart = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (!before || (press && !press.moved && apart(now, press.at) < dragThreshold)) return;

    const other = [...this.#touches].find(([id]) => id !== event.pointerId)?.[1];
    if (other) this.#zoom((apart(now, other) + 1) / (apart(before, other) + 1), other);
    else if (press?.grips && press.hit && this.onDrag)
      this.onDrag(this.#metres(now), press.hit, !press.moved);
    else this.#pan([now[0] - before[0], now[1] - before[1]]);

    this.#touches.set(event.pointerId, now);
    if (press) press.moved = true;
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the map has handled the key.
   */
  #key(event) {
    /** @type {Record<string, Point | undefined>} */
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const arrow = arrows[event.key];
    const box = this.#frame.getBoundingClientRect();

    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    if (arrow) {
      const step = event.shiftKey ? 2 : 16;
      const [x, y] = [this.#aim[0] + step * arrow[0], this.#aim[1] + step * arrow[1]];
      if (Math.abs(x) < box.width / 2 - 12 && Math.abs(y) < box.height / 2 - 12) this.#aim = [x, y];
      else this.#pan([-step * arrow[0], -step * arrow[1]]);
      this.#frame.focus();
      this.#show();
    } else if (event.key === "Enter" || event.key === " ") {
      const under = document.elementFromPoint(
        box.left + box.width / 2 + this.#aim[0],
        box.top + box.height / 2 + this.#aim[1],
      );
      this.onClick(this.#metres(this.#aim), hitOf(event.target) ?? hitOf(under));
    } else if (["+", "=", "-"].includes(event.key)) {
      this.#zoom(event.key === "-" ? 1 / 1.5 : 1.5, this.#aim);
    } else {
      return false;
    }
    return true;
  }
}

/**
 * @param {EventTarget | null} target
 * @returns {Hit | undefined}
 */
function hitOf(target) {
  const mark = target instanceof Element ? target.closest("[data-kind]") : null;
  if (!(target instanceof Element) || !(mark instanceof SVGElement)) return undefined;

  const corner = target.closest("[data-corner]")?.getAttribute("data-corner");
  return {
    kind: mark.dataset.kind ?? "",
    index: Number(mark.dataset.index),
    corner: corner ? Number(corner) : undefined,
  };
}
