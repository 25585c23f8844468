// Lists what needs a person, each with the buttons that deal with it.

import { byId, html } from "./dom.js";
import { sentence } from "./format.js";
import { offerClear } from "./operate-building.js";
import { command } from "./operate-feed.js";
import { Rows, action, row, write } from "./operate-rows.js";

/**
 * @typedef {object} Remedies What the rest of the page does for an alert.
 * @property {() => void} release
 * @property {(robot: string) => void} givePose
 * @property {(robot: string) => void} showRobot
 * @property {() => void} showMisfits
 */

/**
 * @param {Alert} alert
 * @param {Remedies} remedies
 * @returns {Child[]}
 */
function controlsOf({ kind, robot = "", closed, load, prompt }, remedies) {
  const show = action("watch", "Show", robot, () => remedies.showRobot(robot));
  const work = () => command("PUT", ["mode"], { mode: "work" });
  const resume = () => command("PATCH", ["robots", robot], { pause: false });
  if (closed) return [action("operate", "Open", closed, () => command("DELETE", ["closures", closed]))];
  if (load) return offerClear(load);
  if (prompt) {
    const answer = (/** @type {string} */ choice) =>
      command("POST", ["prompts", prompt.id, "answer"], { choice });
    return prompt.choices.map((choice) => action("order", choice, robot, () => answer(choice)));
  }

  /** @type {Record<string, Child[] | undefined>} */
  const controls = {
    stop: [action("operate", "Release the stop", "all robots", remedies.release)],
    mode: [action("operate", "Back to work", "all robots", work)],
    lost: [action("operate", "Give its pose", robot, () => remedies.givePose(robot))],
    misfit: [action("watch", "Show", "the missions that do not fit", remedies.showMisfits)],
    paused: [action("operate", "Resume", robot, resume)],
  };
  return controls[kind] ?? (robot ? [show] : []);
}

/**
 * Returns the function that shows the alerts.
 * @param {Remedies} remedies
 */
export function alertList(remedies) {
  const rows = new Rows(
    byId("alerts"),
    (/** @type {Alert} */ { id }) => id,
    (first) => {
      const matter = html("span");
      const { element, say } = row([matter], ...controlsOf(first, remedies));
      const draw = (/** @type {Alert} */ { text, remedy, urgent, robot }) => {
        write(
          matter,
          `${robot && text.startsWith(robot) ? text : sentence(text)}${/[.?!]$/.test(text) ? "" : "."}`,
        );
        say(`${sentence(remedy)}.`, urgent ? "urgent" : "held");
      };
      return { element, draw };
    },
  );
  return (/** @type {Alert[]} */ alerts) => {
    rows.show(alerts, "Nothing needs a person.");
    document.title = `${alerts.length ? `(${alerts.length}) ` : ""}Operate · Milou`;
  };
}
