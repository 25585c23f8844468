// Lists the pending missions, and lets an operator pause, change or cancel each.

import { arrange, byId, fill, html, refresh } from "./dom.js";
import { sentence, span } from "./format.js";

/** @typedef {(order: object) => Promise<boolean>} SendOrder Resolves to whether the order succeeded. */

export class Desires {
  /** @type {Map<string, {row: HTMLElement, summary: HTMLElement, importance: HTMLInputElement, pause: HTMLElement}>} */
  #rows = new Map();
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
  draw({ desires = [], mission }, t) {
    this.#rows = new Map(
      desires.map((desire) => [desire.id, this.#rows.get(desire.id) ?? this.#row(desire)]),
    );
    for (const desire of desires) {
      const { row, summary, importance, pause } = this.#rows.get(desire.id) ?? this.#row(desire);
      const forecast = desire.paused
        ? "paused"
        : desire.misfit
          ? `does not fit: ${desire.misfit}`
          : desire.finish !== null && `done in ${span(desire.finish - t)}`;
      const text = [
        `importance ${desire.importance}`,
        desire.due !== null && `due in ${span(desire.due - t)}`,
        forecast,
      ];

      row.className = desire.misfit ? "misfit" : desire.name === mission ? "current" : "";
      refresh(pause, Boolean(desire.paused), () => [desire.paused ? "Resume" : "Pause"]);
      importance.defaultValue = String(desire.importance);
      refresh(summary, text, () => [sentence(text.filter((words) => words).join(", "))]);
    }
    arrange(byId("desires"), desires.length ? [...this.#rows.values()].map(({ row }) => row) : [this.#none]);
  }

  /** @param {Desire} desire */
  #row({ id, name, lead }) {
    const sendOrder = lead ? undefined : this.#sendOrder; // help is changed through the lead's mission
    const summary = html("small");
    const importance = html("input", { type: "number", min: 0, max: 1e6, step: "any", required: true });
    const deadline = html("input", { placeholder: "as it is" });

    const form = html(
      "form",
      { hidden: true },
      html("label", {}, "Importance", importance),
      html("label", {}, "Deadline", deadline),
      html("button", {}, "Apply"),
    );
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const change = { importance: importance.valueAsNumber, deadline: deadline.value || undefined };
      if (!(await sendOrder?.({ do: "amend", mission: id, ...change }))) return;
      form.hidden = true;
      form.reset();
    });

    const open = () => {
      form.hidden = !form.hidden;
      importance.focus();
    };
    const pause = html("button", {
      click: () => sendOrder?.({ do: "amend", mission: id, paused: pause.textContent === "Pause" }),
    });
    const row = fill(
      html("li"),
      html("div", {}, html("b", {}, lead ? `its part in ${lead}'s ${name}` : name), summary),
      sendOrder && pause,
      sendOrder && html("button", { "aria-label": `Change ${name}`, click: open }, "Change"),
      sendOrder &&
        html(
          "button",
          { "aria-label": `Cancel ${name}`, click: () => sendOrder({ do: "cancel", mission: id }) },
          "Cancel",
        ),
      form,
    );
    return { row, summary, importance, pause };
  }
}
