// Draws a site's places, doors and zones.

import { svg } from "./dom.js";
import { outline, pinned } from "./map.js";

/** The singular of each kind of mark. */
const singular = { places: "place", doors: "door", zones: "zone" };

/**
 * @param {Scene} scene
 * @returns {Mark[]}
 */
export function marksOf(scene) {
  /** @type {(kind: Mark["kind"], of: Traits & {name: string}, points: Point[], amount: number) => Mark} */
  const mark = (kind, traits, points, amount) => ({
    kind,
    name: traits.name,
    points,
    amount,
    traits,
  });
  return [
    ...(scene.zones ?? []).map((zone) => mark("zones", zone, zone.polygon, zone.traversability)),
    ...(scene.doors ?? []).map((door) => mark("doors", door, [door.from, door.to], 0)),
    ...(scene.places ?? []).map((place) => mark("places", place, [place.at], place.radius)),
  ];
}

/**
 * @param {Mark} mark
 * @param {number} index
 * @param {string} dock
 */
export function drawMark({ kind, name, points, amount, traits = {} }, index, dock) {
  const isDock = kind === "places" && name === dock;
  const mean = (/** @type {0 | 1} */ axis) => points.reduce((sum, p) => sum + p[axis], 0) / points.length;
  const remarks = [
    isDock && name !== "dock" && "dock",
    traits.parking ? "parking" : traits.refuge && "refuge",
    traits.speed && `${traits.speed} m/s`,
    traits.no_stopping && "no stopping",
  ].filter(Boolean);
  const label = remarks.length > 0 ? `${name} (${remarks.join(", ")})` : name;

  const group = svg("g", {
    class: kind + (isDock ? " dock" : "") + (kind === "zones" && amount === 0 ? " forbidden" : ""),
    "data-kind": kind,
    "data-index": index,
    role: "group",
    "aria-label": `${singular[kind]} ${label}`,
  });
  if (kind === "zones") group.append(svg("polygon", { points: outline(points) }));
  if (kind === "doors")
    group.append(
      ...["target", "leaf"].map((part) => svg("polyline", { class: part, points: outline(points) })),
    );
  if (kind === "places")
    group.append(svg("circle", { class: "area", cx: points[0][0], cy: points[0][1], r: amount }));

  const upright =
    kind === "doors" && Math.abs(points[0][0] - points[1][0]) < Math.abs(points[0][1] - points[1][1]);
  group.append(
    pinned(
      [mean(0), mean(1)],
      kind === "places" &&
        svg(
          "g",
          { "data-corner": 0 },
          svg("circle", { class: "target", r: 20 }),
          svg("circle", { class: "dot", r: 4.5 }),
        ),
      traits.one_way !== undefined && arrow(traits.one_way),
      svg("text", upright ? { x: 8, y: 14, class: "aside" } : { y: kind === "zones" ? 4 : -13 }, label),
    ),
  );
  return group;
}

/**
 * Draws the direction of a one-way zone, beneath its name.
 * @param {number} heading
 */
const arrow = (heading) =>
  svg("path", {
    class: "arrow",
    d: "M-13 0H13M5 -6L13 0L5 6",
    transform: `translate(0 24) rotate(${(-heading * 180) / Math.PI})`,
  });
