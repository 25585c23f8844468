// Shows the prompts that robots wait at, and the loads that are on the books.

import { byId, html, refresh } from "./dom.js";
import { sentence, span } from "./format.js";

/** @typedef {import("./desires.js").SendOrder} SendOrder */

/**
 * Shows every robot's prompt above the page.
 * @param {RobotFrame[]} robots
 * @param {string[]} names
 * @param {SendOrder} [sendOrder] Without it, no prompt can be answered.
 */
export function drawPrompts(robots, names, sendOrder) {
  const open = robots.flatMap(({ prompt }, i) => (prompt ? [{ ...prompt, robot: names[i] }] : []));
  const row = (/** @type {Prompt & {robot: string}} */ { id, robot, place, text, choices }) =>
    html(
      "p",
      {},
      html("span", {}, place ? `${robot}, at ${place}: ` : `${robot}: `, html("b", {}, text)),
      ...choices.map((choice, i) => {
        const click = () => sendOrder?.({ do: "answer", robot, prompt: id, choice });
        return html("button", { class: i === 0 && "primary", disabled: !sendOrder, click }, choice);
      }),
      html("small", { "aria-live": "off" }),
    );

  const ids = open.map(({ id }) => id);
  refresh(byId("prompts"), ids, () => open.map(row));
  byId("prompts")
    .querySelectorAll("small")
    .forEach((left, i) => (left.textContent = `${span(open[i].time_left)} left`));
}

/**
 * Lists the loads that one robot knows of.
 * @param {Load[]} loads
 * @param {string} robot
 * @param {SendOrder} [sendOrder] Without it, no load can be cleared.
 */
export function drawLoads(loads, robot, sendOrder) {
  const row = (/** @type {Load} */ { id, text, stranded }) => {
    const went = html("input", { maxlength: 100, required: true });
    const form = html(
      "form",
      { hidden: true },
      html("label", {}, "Where it went", went),
      html("button", {}, "Clear it"),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      sendOrder?.({ do: "unload", robot, load: id, went: went.value });
    });
    const click = () => {
      form.hidden = !form.hidden;
      went.focus();
    };
    return html(
      "li",
      { class: stranded && "misfit" },
      html(
        "div",
        {},
        html("b", {}, text),
        stranded && html("small", {}, sentence(`its mission ${stranded}`)),
      ),
      sendOrder && html("button", { click }, "Taken off"),
      form,
    );
  };
  refresh(byId("loads"), [loads, robot], () => loads.map(row));
}
