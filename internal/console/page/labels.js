// Keeps the map's labels apart. A label is the texts of one pinned group. It is moved to a free side of its
// point, or hidden until the map is zoomed in.

/** @typedef {{left: number, top: number, width: number, height: number}} Box */

/** The labels that may cover a dot, if they have no other room: a robot's, and one that needs attention. */
const urgent = ["g:focus, .selected", ".unreachable, .shut, .out", ".overlay > :not(.lift)"];

/** Which labels get room first. Any other comes last. */
const ranks = [...urgent, ".places", ".lift", ".doors"];

/** In pixels: the space between a point and a label that is moved beside it, and that at a label's ends. */
const [gap, margin] = [11, 3];

/** @type {(a: Box, b: Box) => boolean} */
const meet = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

/** @type {(box: Box, frame: Box) => boolean} */
const inside = (box, frame) =>
  box.left >= frame.left &&
  box.top >= frame.top &&
  box.left + box.width <= frame.left + frame.width &&
  box.top + box.height <= frame.top + frame.height;

/**
 * Arranges a map's labels after each change to the map, be it a zoom or a new mark.
 * @param {Element} map
 */
export function keepLabelsApart(map) {
  const again = () => arrange(map);
  new MutationObserver(again).observe(map, {
    subtree: true,
    childList: true,
    attributeFilter: ["transform"],
  });
  new ResizeObserver(again).observe(map);
  map.parentElement?.addEventListener("focusin", again);
}

/** @param {Element} map */
function arrange(map) {
  const frame = map.getBoundingClientRect();
  const dots = [...map.querySelectorAll(".dot, .beacon")].map((dot) => dot.getBoundingClientRect());
  const labels = [...map.querySelectorAll("g.pinned:has(> text)")].map(measure);

  /** @type {Box[]} */
  const taken = [];
  for (const { texts, home, point, rank } of labels.sort((a, b) => a.rank - b.rank)) {
    const free = (/** @type {Box} */ box) => inside(box, frame) && !taken.some((other) => meet(box, other));
    const clear = (/** @type {Box} */ box) => free(box) && !dots.some((dot) => meet(box, dot));
    const choices = meet(home, frame) ? [home, ...around(point, home)] : [];
    const box = choices.find(clear) ?? (rank < urgent.length ? choices.find(free) : undefined);
    if (box) taken.push(box);

    for (const text of texts) {
      text.style.translate = box ? `${box.left - home.left}px ${box.top - home.top}px` : "";
      text.classList.toggle("crowded", !box);
    }
  }
}

/**
 * Finds a label's point, and its box if it were not moved. Both are in the window's pixels.
 * @param {Element} group
 */
function measure(group) {
  const texts = [...group.querySelectorAll("text")];
  const point = new DOMPoint().matrixTransform(/** @type {SVGGElement} */ (group).getScreenCTM() ?? {});
  const boxes = texts.map((text) => text.getBBox());
  const [left, top] = [Math.min(...boxes.map((b) => b.x)), Math.min(...boxes.map((b) => b.y))];
  const home = {
    left: point.x + left - margin,
    top: point.y + top,
    width: Math.max(...boxes.map((b) => b.x + b.width)) - left + 2 * margin,
    height: Math.max(...boxes.map((b) => b.y + b.height)) - top,
  };
  const rank = ranks.findIndex((selector) => group.closest(selector));
  return { texts, home, point, rank: rank < 0 ? ranks.length : rank };
}

/**
 * Returns the boxes above, below and beside a point, and those at its corners.
 * @param {DOMPoint} point
 * @param {Box} size
 * @returns {Box[]}
 */
function around({ x, y }, { width, height }) {
  const [above, below] = [y - gap - height, y + gap];
  return [
    [x - width / 2, above],
    [x - width / 2, below],
    [x + gap, y - height / 2],
    [x - gap - width, y - height / 2],
    [x - gap, above],
    [x + gap - width, above],
    [x - gap, below],
    [x + gap - width, below],
  ].map(([left, top]) => ({ left, top, width, height }));
}
