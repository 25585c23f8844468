// Shows each behaviour's activation, and the blended preference over speed and turn rate.

import { byId, html, refresh, svg } from "./dom.js";
import { rounded } from "./format.js";

/** The side of a cell of the preference grid, and the grid's top left corner, in SVG units. */
const [side, left, top] = [10, 32, 14];

/** @type {Set<string>} A behaviour keeps its row once it has been active. */
const known = new Set();

/** @param {RobotFrame} robot */
export function drawBehaviours({ behaviours, preference }) {
  const degrees = new Map(Object.entries(behaviours));
  for (const name of degrees.keys()) known.add(name);

  refresh(byId("activations"), behaviours, () =>
    [...known]
      .sort()
      .flatMap((name) => [
        html("span", { class: !degrees.has(name) && "quiet" }, name),
        html("meter", { value: degrees.get(name) ?? 0, "aria-label": name }),
      ]),
  );
  refresh(byId("preference"), preference, () => grid(preference));
}

/**
 * Returns where a value lies in an ascending list, as a fractional index.
 * @param {number[]} values
 * @param {number} value
 */
function fractionalIndex(values, value) {
  const above = values.findIndex((other) => other >= value);
  if (above <= 0) return above === 0 ? 0 : values.length - 1;
  return above - (values[above] - value) / (values[above] - values[above - 1]);
}

/**
 * Draws the preference grid as seen from above: forwards is up, and a turn to the left is on the left.
 * @param {RobotFrame["preference"]} preference
 */
function grid({ speeds, turns, grades, chosen }) {
  if (!speeds || !turns || !grades) return [];

  const x = (/** @type {number} */ column) => left + side * (turns.length - 1 - column);
  const y = (/** @type {number} */ row) => top + side * (speeds.length - 1 - row);
  const best = Math.max(1, ...grades.filter((grade) => grade <= 100));
  const [bottom, right] = [y(-1), x(-1)];

  return [
    ...grades.map((grade, i) =>
      svg("rect", {
        x: x(i % turns.length),
        y: y(Math.floor(i / turns.length)),
        width: side - 0.6,
        height: side - 0.6,
        class: grade > 100 ? "barred" : "graded",
        "fill-opacity": grade > 100 ? 1 : 0.07 + 0.93 * (grade / best) ** 2,
      }),
    ),
    svg("circle", {
      cx: x(fractionalIndex(turns, chosen[1])) + side / 2,
      cy: y(fractionalIndex(speeds, chosen[0])) + side / 2,
      r: 3.5,
    }),
    svg("text", { x: left, y: 9, class: "first" }, "preference; grey is ruled out"),
    svg("text", { x: left - 3, y: top + 8, class: "last" }, String(rounded(speeds[speeds.length - 1]))),
    svg("text", { x: left - 3, y: top + 20, class: "last" }, "m/s"),
    svg("text", { x: left - 3, y: y(fractionalIndex(speeds, 0)) + 8, class: "last" }, "v 0"),
    svg("text", { x: left, y: bottom + 12, class: "first" }, "left"),
    svg("text", { x: (left + right) / 2, y: bottom + 12 }, `ω ±${rounded(turns[turns.length - 1])} rad/s`),
    svg("text", { x: right, y: bottom + 12, class: "last" }, "right"),
  ];
}
