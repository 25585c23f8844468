// Shows the pending missions, and lets an operator pause, change or cancel each.

import { offerChange } from "./amend.js";
import { offerCancel } from "./cancel.js";
import { byId, html, refresh } from "./dom.js";
import { sentence } from "./format.js";
import { Listing } from "./listing.js";
import { SteadyList } from "./steady.js";

/** @typedef {(order: object) => Promise<boolean>} SendOrder Resolves to whether the order succeeded. */
/** @typedef {import("./listing.js").Listed} Listed */

export class Desires {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #list = new SteadyList(byId("desires"));
  #none = html("li", { class: "quiet" }, "No mission is pending.");
  #listing;
  #sendOrder;

  /**
   * @param {string[]} names The robots of each frame.
   * @param {SendOrder} [sendOrder] Without it, the run is a recording.
   */
  constructor(names, sendOrder) {
    this.#sendOrder = sendOrder;
    this.#listing = new Listing(names);
    if (sendOrder) this.#listing.follow();
  }

  /**
   * @param {Frame} frame
   * @param {number} picked
   */
  draw(frame, picked) {
    const rows = new Map();
    for (const mission of this.#listing.of(frame, picked)) {
      const row = this.#rows.get(mission.id) ?? new Row(mission, this.#sendOrder);
      row.draw(mission, this.#listing.team);
      rows.set(mission.id, row);
    }
    this.#rows = rows;
    this.#list.show(rows.size ? [...rows.values()].map(({ element }) => element) : [this.#none]);
  }
}

class Row {
  #holder = html("span", { class: "holder" });
  #summary = html("small");
  #pause = html("button", { class: "toggle" });
  #mission;

  /**
   * @param {Listed} mission
   * @param {SendOrder} [sendOrder]
   */
  constructor(mission, sendOrder) {
    const { id, name, lead } = (this.#mission = mission);
    const title = html("b", {}, lead ? `a part in ${lead}'s ${name}` : name);
    this.element = html("li", {}, html("div", {}, html("p", {}, title, " ", this.#holder), this.#summary));
    if (!sendOrder || lead) return; // help is changed through the lead's mission

    const change = offerChange(mission, () => this.#mission, sendOrder);
    const cancel = offerCancel(mission, () => sendOrder({ do: "cancel", mission: id }));
    const toggle = () => sendOrder({ do: "amend", mission: id, paused: !this.#mission.paused });
    this.#pause.addEventListener("click", toggle);
    this.element.append(this.#pause, change.button, cancel.button, change.form, cancel.warning);
  }

  /**
   * @param {Listed} mission
   * @param {boolean} team
   */
  draw(mission, team) {
    const { robot, helpers, importance, deadline, forecast, paused, mark } = (this.#mission = mission);
    const holder = robot ? `by ${[robot, ...helpers].join(" with ")}` : "has no robot yet";
    const due = deadline && (deadline.startsWith("at ") ? `due ${deadline}` : `due in ${deadline}`);
    const text = [`importance ${importance}`, due, forecast];

    if (this.element.className !== mark) this.element.className = mark;
    refresh(this.#holder, team && holder, () => [team && holder]);
    refresh(this.#pause, paused, () => [paused ? "Resume" : "Pause"]);
    refresh(this.#summary, text, () => [sentence(text.filter((words) => words).join(", "))]);
  }
}
