// Lists the whole team's missions. Each has one row, which names its robot.

import { offerChange } from "./amend.js";
import { call, maxPage } from "./api.js";
import { offerCancel } from "./cancel.js";
import { byId, field, html, set } from "./dom.js";
import { command, hurry } from "./operate-feed.js";
import { Rows, action, clauses, row, write } from "./operate-rows.js";
import { timeOf, titleOf } from "./order-words.js";
import { sendOrder } from "./send.js";

/** How many rows are shown at first. */
const firstRows = 12;

/** @param {Mission} m */
const isPending = ({ status }) => ["waiting", "active", "paused"].includes(status);

/** @param {Mission} m */
const misfits = ({ misfit, rough, status }) =>
  Boolean(misfit) && !rough && status !== "paused" && !misfit?.startsWith("it waits");

/**
 * Puts the missions in hand first, and the others by their forecasts or else their deadlines.
 * @type {(a: Mission, b: Mission) => number}
 */
const byTurn = (a, b) => {
  const finish = (/** @type {Mission} */ m) =>
    Date.parse(m.expected_at ?? m.due_at ?? "") || Number.MAX_SAFE_INTEGER;
  return Number(b.status === "active") - Number(a.status === "active") || finish(a) - finish(b);
};

/**
 * Says when a pending mission will be done, or why that cannot be told.
 * @param {Mission} m
 * @param {Overview} overview
 */
function forecastOf(m, { robots, mode, now }) {
  const own = robots.filter(({ name }) => !m.robot || name === m.robot);
  if (m.status === "paused") return "paused";
  if (own.every(({ stopped }) => stopped)) return "stopped";
  if (mode.mode !== "work") return mode.mode === "pause" ? "the team is paused" : "the team is evacuating";
  if (own.every(({ paused_by }) => paused_by)) return "its robot is paused";
  if (own.every(({ state }) => state === "silent")) return "its robot is not heard";
  if (m.misfit) return misfits(m) ? `does not fit: ${m.misfit}` : m.misfit;
  return m.expected_at && `expected ${m.rough ? "roughly " : ""}at ${timeOf(m.expected_at, now)}`;
}

/**
 * Returns the button that cancels a mission, and the element for its warning.
 * @param {Mission} m
 */
export function cancelling(m) {
  const returns = m.ordered_by ? "" : " If the scenario's file lists them, they are back at its next start.";
  const question = m.calendar || m.every ? `End all rounds of ${m.name}?${returns}` : `Cancel ${m.name}?`;
  const cancel = () => command("DELETE", ["missions", m.id], undefined, { done: `${m.name} is cancelled` });
  const { button, warning } = offerCancel(m, cancel, () => question);
  return [set(button, { "data-role": "order" }), warning];
}

export class Missions {
  /** @type {Mission[]} */
  #found = [];
  #limit = firstRows;

  /** @type {Overview | undefined} */
  #overview;

  #rows = new Rows(
    byId("listed"),
    (/** @type {Mission} */ m) => `${isPending(m)} ${m.id}`,
    (m) => (isPending(m) ? this.#pendingRow(m) : this.#endedRow(m)),
  );

  constructor() {
    const ask = (/** @type {number} */ limit) => {
      this.#limit = limit;
      hurry();
    };
    set(byId("search"), { input: () => ask(firstRows) });
    set(byId("which"), { change: () => ask(firstRows) });
    set(byId("more"), { click: () => ask(2 * this.#limit) });
  }

  showMisfits() {
    [field("which").value, field("search").value] = ["misfit", ""];
    byId("work").scrollIntoView();
    hurry();
  }

  async read() {
    const [which, search] = [field("which").value, field("search").value.trim()];
    const pending = ["pending", "misfit"].includes(which);
    const limit = pending ? maxPage : Math.min(this.#limit + 1, maxPage);
    /** @type {{items: Mission[]}} */
    const { items } = await call("GET", "missions", { status: pending ? "pending" : which, search, limit });
    this.#found = pending ? items.filter((m) => which === "pending" || misfits(m)).sort(byTurn) : items;
    if (this.#overview) this.show(this.#overview);
  }

  /** @param {Overview} overview */
  show(overview) {
    this.#overview = overview;
    write(byId("work-title"), `Missions (${overview.pending} pending)`);
    this.#rows.show(this.#found.slice(0, this.#limit), "There is no such mission.");
    byId("more").hidden = this.#found.length <= this.#limit;
  }

  /**
   * @param {Mission} m
   * @returns {LiveRow<Mission>}
   */
  #pendingRow(m) {
    const paused = () => m.status === "paused";
    const done = () => ({ done: `${m.name} is ${paused() ? "resumed" : "paused"}` });
    const toggle = () => command("PATCH", ["missions", m.id], { pause: !paused() }, done());
    const pause = action("order", "Pause", m.name, toggle);
    const deadline = () => (m.due_at ? `at ${timeOf(m.due_at, this.#overview?.now)}` : "");
    const amend = (/** @type {object} */ order) => sendOrder(order).finally(hurry);
    const change = offerChange(m, () => ({ importance: m.importance, deadline: deadline() }), amend);
    const [cancel, warning] = cancelling(m);
    const controls = [pause, set(change.button, { "data-role": "order" }), cancel, change.form, warning];
    const { element, say } = row(titleFor(m), ...controls);

    const draw = (/** @type {Mission} */ latest) => {
      const overview = /** @type {Overview} */ (this.#overview);
      m = latest;
      const label = paused() ? "Resume" : "Pause";
      write(set(pause, { "aria-label": `${label}: ${m.name}` }), label);
      const detail = clauses(
        m.robot ? `with ${m.robot}` : "with no robot yet",
        m.cancelling && "cancelled once its load is off",
        m.importance > 0 && `importance ${m.importance}`,
        m.due_at && `due at ${timeOf(m.due_at, overview.now)}`,
        forecastOf(m, overview),
      );
      say(detail, misfits(m) || paused() ? "held" : m.status === "active" ? "busy" : "");
    };
    return { element, draw };
  }

  /**
   * @param {Mission} first
   * @returns {LiveRow<Mission>}
   */
  #endedRow(first) {
    const { element, say } = row(titleFor(first));
    const draw = (/** @type {Mission} */ { status, ended_at, robot, reason }) => {
      const when = ended_at ? ` at ${timeOf(ended_at, this.#overview?.now)}` : "";
      const missed = !["achieved", "cancelled"].includes(status);
      say(
        clauses(status + when, robot && `with ${robot}`) + (reason && `: ${reason}`),
        missed ? "urgent" : "",
      );
    };
    return { element, draw };
  }
}

/**
 * Returns a mission's name, and what it is for.
 * @param {Mission} m
 */
export function titleFor(m) {
  const about = m.job ? titleOf(m) : m.places?.length && `to ${m.places.slice(0, 4).join(", ")}`;
  return [m.name, " ", about ? html("span", { class: "aside" }, about) : ""];
}
