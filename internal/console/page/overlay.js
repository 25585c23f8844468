// Draws what changes on the map: robots, what they sense, their routes, lifts, and the simulator's truth.

import { fill, svg } from "./dom.js";
import { drawLifts } from "./lifts.js";
import { outline, pinned, placed } from "./map.js";

/**
 * @param {Element} layer
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {number} chosen The index of the robot whose sensor readings are shown.
 * @param {string} [floor] The floor that is shown, in a building that has floors.
 */
export function drawOverlay(layer, scene, frame, chosen, floor) {
  const obstacles = (frame.world?.obstacles ?? [])
    .filter((o) => o.floor === floor)
    .map((o) =>
      o.outline
        ? svg("polygon", { class: "obstacle", points: outline(o.outline) })
        : svg("circle", { class: o.person ? "person" : "obstacle", cx: o.at[0], cy: o.at[1], r: o.radius }),
    );

  const robots = frame.robots.flatMap((robot, i) => {
    const model = scene.robots[i];
    if (robot.heard < 0) return [];
    const misplaced =
      robot.truth &&
      robot.true_floor === floor &&
      (robot.floor !== floor ||
        Math.hypot(robot.truth[0] - robot.pose[0], robot.truth[1] - robot.pose[1]) > 0.15);
    const truth =
      misplaced &&
      robot.truth &&
      svg("g", { class: "truth", transform: placed(robot.truth) }, ...body(model));
    if (robot.floor !== floor) return [truth];
    return [
      robot.route &&
        svg("polyline", { class: i === chosen ? "route" : "route other", points: outline(robot.route) }),
      truth,
      svg(
        "g",
        { class: "robot", transform: placed(robot.pose) },
        i === chosen && readings(model, robot),
        ...body(model),
      ),
      pinned([robot.pose[0], robot.pose[1]], svg("circle", { class: "beacon", r: 10 })),
      scene.robots.length > 1 &&
        pinned([robot.pose[0], robot.pose[1] - model.radius], svg("text", { y: 14 }, model.name)),
    ];
  });
  fill(layer, svg("g", { class: "overlay" }, ...drawLifts(scene, frame, floor), ...obstacles, ...robots));
}

/** @param {Robot} model */
function body({ outline: corners, radius }) {
  return [
    corners
      ? svg("polygon", { class: "body", points: outline(corners) })
      : svg("circle", { class: "body", r: radius }),
    svg("path", {
      class: "nose",
      d: `M${-0.2 * radius} ${0.45 * radius}L${0.7 * radius} 0L${-0.2 * radius} ${-0.45 * radius}z`,
    }),
  ];
}

/**
 * @param {Robot} model
 * @param {RobotFrame} robot
 */
function readings(model, robot) {
  const cones = (model.sonars ?? []).map((mount, i) => {
    const range = robot.echoes?.[i] ?? 0;
    const [x, y] = [range * Math.cos(model.cone / 2), range * Math.sin(model.cone / 2)];
    const arc = `${x} ${-y}A${range} ${range} 0 0 1 ${x} ${y}`;
    return (
      range > 0 &&
      range < model.range &&
      svg(
        "g",
        { transform: placed(mount) },
        svg("path", { class: "cone", d: `M0 0L${arc}z` }),
        svg("path", { class: "echo", d: `M${arc}` }),
      )
    );
  });
  const hits = (robot.hits ?? []).map(([x, y]) => `M${x} ${y}h0.001`).join("");
  return svg(
    "g",
    {},
    ...cones,
    hits && svg("path", { class: "hits", d: hits, transform: placed(model.lidar) }),
  );
}
