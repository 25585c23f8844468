// Draws the editor's marks, its suggestions and what is half drawn.

import { svg } from "./dom.js";
import { numberOf, pointsOf } from "./edit-draft.js";
import { outline, pinned } from "./map.js";
import { drawMark } from "./marks.js";

const defaultRadius = 0.3; // m

/** The corner by which a hit names the tip of a place's arrow, and that arrow's length in pixels. */
export const tip = -1;
export const arrowLength = 44;

/** @type {(points: Point[]) => Point} */
export const middleOf = (points) => [
  points.reduce((sum, p) => sum + p[0], 0) / points.length,
  points.reduce((sum, p) => sum + p[1], 0) / points.length,
];

/** @param {Attributes} attributes */
const handle = (attributes) =>
  svg("g", attributes, svg("circle", { class: "target", r: 14 }), svg("circle", { class: "handle", r: 5.5 }));

/**
 * @param {Part} part
 * @param {string} name
 * @param {boolean} selected
 */
export function drawPart(part, name, selected) {
  const points = pointsOf(part);
  if (!points.flat().every(Number.isFinite)) return undefined;

  const group = part.kind === "stops" ? drawStop(part.id, name, points) : drawPlain(part, points);
  const yaw = numberOf(part.values.yaw);
  if (Number.isFinite(yaw)) group.prepend(pinned(points[0], headingArrow(yaw, selected)));
  if (selected)
    group.append(...points.map((point, corner) => pinned(point, handle({ "data-corner": corner }))));
  group.classList.toggle("selected", selected);
  return group;
}

/**
 * @param {Part} part
 * @param {Point[]} points
 */
function drawPlain({ id, kind, name, values }, points) {
  /** @type {(key: string) => number | undefined} */
  const given = (key) => (Number.isFinite(numberOf(values[key])) ? numberOf(values[key]) : undefined);
  const oneWay = given("one_way");
  const traversability = values.keep_out ? 0 : (given("traversability") ?? 1);
  const group = drawMark(
    {
      kind: /** @type {Mark["kind"]} */ (kind),
      name: values.automatic ? `${name} (automatic)` : name,
      points,
      amount: kind === "zones" ? traversability : Math.abs(given("radius") ?? defaultRadius),
      traits: {
        parking: Boolean(values.parking),
        refuge: Boolean(values.evacuate_to),
        speed: given("speed"),
        no_stopping: Boolean(values.no_stopping),
        one_way: oneWay === undefined ? undefined : (oneWay * Math.PI) / 180,
      },
    },
    id,
    values.dock ? name : "\n",
  );

  // A name above its place would lie on an arrow that points up.
  if (Math.sin(((given("yaw") ?? 0) * Math.PI) / 180) > 0.3)
    group.querySelector("text")?.setAttribute("y", "23");
  return group;
}

/**
 * Returns the floor of a lift's cabin, which Milou takes to be square unless the door is wider.
 * @param {Point[]} points The posts of the door, and the middle of the cabin.
 */
export function cabinOutline([from, to, cabin]) {
  const [x, y] = middleOf([from, to]);
  const width = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
  const [c, s] = [(to[0] - from[0]) / width, (to[1] - from[1]) / width];
  const [along, depth] = [c * (cabin[0] - x) + s * (cabin[1] - y), c * (cabin[1] - y) - s * (cabin[0] - x)];
  const half = Math.max(Math.abs(depth), width / 2 + Math.abs(along));

  /** @type {(u: number, v: number) => Point} */
  const corner = (u, v) => [x + c * (along + u) - s * v, y + s * (along + u) + c * v];
  return [corner(-half, 0), corner(half, 0), corner(half, 2 * depth), corner(-half, 2 * depth)];
}

/**
 * @param {number} id
 * @param {string} name
 * @param {Point[]} points
 */
function drawStop(id, name, points) {
  const [from, to, cabin] = points;
  return svg(
    "g",
    { class: "lift", "data-kind": "stops", "data-index": id, role: "group", "aria-label": `lift ${name}` },
    svg("polygon", { points: outline(cabinOutline(points)) }),
    ...["target", "leaf"].map((part) => svg("polyline", { class: part, points: outline([from, to]) })),
    pinned(cabin, svg("text", { y: -13 }, name)),
  );
}

/**
 * @param {number} degrees
 * @param {boolean} selected
 */
const headingArrow = (degrees, selected) =>
  svg(
    "g",
    { class: "yaw", transform: `rotate(${-degrees})` },
    svg("path", { class: "arrow", d: `M0 0H${arrowLength - 6}m-9 -7l9 7l-9 7` }),
    selected && handle({ "data-corner": tip, transform: `translate(${arrowLength} 0)` }),
  );

/**
 * Draws the doorways that have no door yet. Only the middle of each can be clicked, so that a click beside
 * its end is a post.
 * @param {[Point, Point][]} doorways
 * @param {Part[]} parts
 */
export function drawDoorways(doorways, parts) {
  const doors = parts
    .filter(({ kind }) => kind === "doors" || kind === "stops")
    .map((part) => middleOf(pointsOf(part).slice(0, 2)));

  return doorways.map((posts, i) => {
    const [x, y] = middleOf(posts);
    const inner = posts.map((post) => middleOf([post, [x, y]]));
    const name = `doorway at ${x.toFixed(1)}, ${y.toFixed(1)}`;
    return (
      !doors.some((door) => Math.hypot(door[0] - x, door[1] - y) < 0.4) &&
      svg(
        "g",
        {
          class: "doorway",
          "data-kind": "doorway",
          "data-index": i,
          tabindex: 0,
          role: "button",
          "aria-label": name,
        },
        svg("polyline", { class: "leaf", points: outline(posts) }),
        svg("polyline", { class: "target", points: outline(inner) }),
      )
    );
  });
}

/** @param {Point[]} points */
export const drawSketch = (points) => [
  svg("polyline", { class: "sketch", points: outline(points) }),
  ...points.map((point, i) => pinned(point, handle({ "data-kind": "sketch", "data-index": i }))),
];

/** @param {Point} at */
export const drawStart = (at) =>
  svg(
    "g",
    { class: "start" },
    pinned(at, svg("circle", { r: 9 }), svg("text", { y: 22 }, "checked from here")),
  );
