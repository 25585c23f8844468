// Lists the pending missions, and lets an operator pause, change or cancel each.

import { offerChange } from "./amend.js";
import { offerCancel } from "./cancel.js";
import { byId, html, refresh } from "./dom.js";
import { sentence, span } from "./format.js";
import { SteadyList } from "./steady.js";

/** @typedef {(order: object) => Promise<boolean>} SendOrder Resolves to whether the order succeeded. */

/**
 * @param {Desire} desire
 * @param {RobotFrame} robot
 * @param {number} t
 */
function forecast({ paused, misfit, finish }, robot, t) {
  if (paused) return "paused";
  if (robot.stopped) return "stopped";
  if (robot.paused_by || robot.mode === "pause") return "the robot is paused";
  if (robot.mode === "evacuate") return "the robot is evacuating";
  if (misfit) return `does not fit: ${misfit}`;
  return finish !== null && (finish < t ? "later than forecast" : `done in ${span(Math.max(finish - t, 1))}`);
}

export class Desires {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #list = new SteadyList(byId("desires"));
  #none = html("li", { class: "quiet" }, "No mission is pending.");
  #sendOrder;

  /** @param {SendOrder} [sendOrder] Without it, the list is read-only. */
  constructor(sendOrder) {
    this.#sendOrder = sendOrder;
  }

  /**
   * @param {RobotFrame} robot
   * @param {number} t
   */
  draw(robot, t) {
    const rows = new Map();
    for (const desire of robot.desires ?? []) {
      const row = this.#rows.get(desire.id) ?? new Row(desire, this.#sendOrder);
      row.draw(desire, robot, t);
      rows.set(desire.id, row);
    }
    this.#rows = rows;
    this.#list.show(rows.size ? [...rows.values()].map(({ element }) => element) : [this.#none]);
  }
}

class Row {
  #summary = html("small");
  #pause = html("button", { class: "toggle" });
  #state = { importance: 0, left: /** @type {number | null} */ (null), paused: false };

  /**
   * @param {Desire} desire
   * @param {SendOrder} [sendOrder]
   */
  constructor(desire, sendOrder) {
    const { id, name, lead } = desire;
    const title = html("b", {}, lead ? `its part in ${lead}'s ${name}` : name);
    this.element = html("li", {}, html("div", {}, title, this.#summary));
    if (!sendOrder || lead) return; // help is changed through the lead's mission

    const change = offerChange(desire, () => this.#state, sendOrder);
    const cancel = offerCancel(desire, () => sendOrder({ do: "cancel", mission: id }));
    const toggle = () => sendOrder({ do: "amend", mission: id, paused: !this.#state.paused });
    this.#pause.addEventListener("click", toggle);
    this.element.append(this.#pause, change.button, cancel.button, change.form, cancel.warning);
  }

  /**
   * @param {Desire} desire
   * @param {RobotFrame} robot
   * @param {number} t
   */
  draw(desire, robot, t) {
    const { importance, due, paused = false } = desire;
    const left = due === null ? null : due - t;
    this.#state = { importance, left, paused };

    const deadline = left !== null && `due in ${span(left)}`;
    const text = [`importance ${importance}`, deadline, forecast(desire, robot, t)];
    this.element.className = desire.misfit ? "misfit" : desire.name === robot.mission ? "current" : "";
    refresh(this.#pause, paused, () => [paused ? "Resume" : "Pause"]);
    refresh(this.#summary, text, () => [sentence(text.filter((words) => words).join(", "))]);
  }
}
