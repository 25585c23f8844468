// The log, and the explanation of one of its entries.

import { arrange, byId, field, html, refresh, set } from "./dom.js";
import { clock, rounded, span } from "./format.js";
import { drawOutcome } from "./outcome.js";
import { WholeLog } from "./wholelog.js";

/** How many entries the live log shows at first, and adds at each "Show earlier". */
const pageSize = 150;

export class Explanations {
  /** @type {Entry | undefined} If none is picked, the latest decision or missed mission is explained. */
  picked;

  /** @type {WeakMap<Entry, HTMLElement>} */
  #rows = new WeakMap();
  #shown = pageSize;
  #revealed = "";
  /** @type {WholeLog | undefined} Only a replay has one. */
  #whole;
  /** @type {HTMLElement | undefined} The row of the entry that is explained. */
  #current;
  #robots;
  #pick;

  /**
   * @param {Robot[]} robots
   * @param {(entry?: Entry) => void} pick
   */
  constructor(robots, pick) {
    this.#robots = robots;
    this.#pick = pick;
    set(byId("follow"), { click: () => pick() });
    set(byId("earlier"), {
      click: () => {
        this.#shown += pageSize;
        pick(this.picked);
      },
    });
  }

  /**
   * @param {Entry[]} entries
   * @param {number} t
   * @param {number} robot
   */
  draw(entries, t, robot) {
    const entry =
      this.picked ??
      entries.findLast(
        (e) => e.t <= t && [robot, -1].includes(e.robot) && ["decision", "missed"].includes(e.kind),
      );
    byId("follow").hidden = !this.picked;
    refresh(byId("explanation"), entry?.id ?? -1, () =>
      entry
        ? this.#explain(entry, entries)
        : [html("p", { class: "quiet" }, "Nothing has been decided yet.")],
    );

    const kind = field("filter").value;
    if (document.body.dataset.mode === "replay") this.#drawWhole(entries, kind, t);
    else this.#drawLatest(kind ? entries.filter((e) => e.kind === kind) : entries);

    const row = entry && this.#rows.get(entry);
    if (row !== this.#current) this.#current?.removeAttribute("aria-current");
    this.#current = row && set(row, { "aria-current": "true" });
    if (row?.isConnected && `${kind} ${entry?.id}` !== this.#revealed) reveal(row);
    this.#revealed = `${kind} ${entry?.id}`;
  }

  /**
   * @param {Entry[]} entries
   * @param {string} kind
   * @param {number} t
   */
  #drawWhole(entries, kind, t) {
    if (!this.#whole) {
      this.#whole = new WholeLog((e) => this.#logRow(e));
      drawOutcome(entries, (e) =>
        set(this.#row(e), { click: () => byId("why").scrollIntoView({ block: "nearest" }) }),
      );
    }
    this.#whole.draw(entries, kind, t);
  }

  /** @param {Entry[]} listed */
  #drawLatest(listed) {
    byId("earlier").hidden = listed.length <= this.#shown;
    const rows = listed.slice(-this.#shown).map((e) => this.#logRow(e));
    arrange(byId("log"), rows.reverse());
  }

  /** @param {Entry} entry */
  #logRow(entry) {
    const row = this.#rows.get(entry) ?? this.#row(entry);
    this.#rows.set(entry, row);
    return row;
  }

  /** @param {Entry} entry */
  #title(entry) {
    return this.#robots.length > 1 && entry.robot >= 0 && entry.kind !== "world"
      ? `${this.#robots[entry.robot].name}: ${entry.title}`
      : entry.title;
  }

  /** @param {Entry} entry */
  #row(entry) {
    return html(
      "button",
      { class: `entry ${entry.kind}`, click: () => this.#pick(entry) },
      html("time", {}, clock(entry.t)),
      html("span", {}, this.#title(entry)),
    );
  }

  /**
   * @param {Entry} entry
   * @param {Entry[]} entries
   * @returns {Child[]}
   */
  #explain(entry, entries) {
    /** @type {(heading: string, body: Child) => Child[]} */
    const under = (heading, body) =>
      body ? [html("h4", {}, heading), typeof body === "string" ? html("p", {}, body) : body] : [];
    const related = entries.filter((e) => entry.related?.includes(e.id));
    const decided = entry.kind === "decision";
    const later = entry.options?.every((option) => !option.chosen); // as when the robot charges first

    return [
      html("h3", { class: entry.kind }, html("time", {}, clock(entry.t)), this.#title(entry)),
      ...under("What triggered it", entry.trigger),
      ...under(`Adequacy was ${rounded(entry.adequacy)}`, entry.trouble),
      ...under(decided || entry.kind === "missed" ? "Why" : "How things stand", entry.reason),
      ...under(
        later ? "What may come afterwards" : "The options",
        entry.options ? options(entry.options) : entry.outcome && "no other was weighed",
      ),
      ...under("What led to it", related.length > 0 && html("div", {}, ...related.map((e) => this.#row(e)))),
    ];
  }
}

/** @param {NonNullable<Entry["options"]>} all */
function options(all) {
  return html(
    "table",
    {},
    html(
      "tr",
      {},
      html("th", {}, "first step"),
      html("th", { title: "The worth that it is expected to earn. More is better." }, "worth"),
      html(
        "th",
        { title: "The mean time to finish, raised for poor ways. Less is better." },
        "weighted time",
      ),
    ),
    ...all.map(({ step, mission, order = [], value, cost, chosen }) =>
      html(
        "tr",
        { class: chosen && "chosen" },
        html(
          "td",
          {},
          `${chosen ? "✓ " : ""}${step} for ${mission}`,
          order.length > 1 && html("small", {}, `then ${order.slice(1).join(", ")}`),
        ),
        html("td", {}, value.toFixed(2)),
        html("td", {}, cost === null ? "–" : span(cost)),
      ),
    ),
  );
}

/**
 * Scrolls the log, and not the page, to a row. It does nothing while the mouse is over the log.
 * @param {HTMLElement} row
 */
function reveal(row) {
  const log = row.closest(".scroll");
  if (!log || log.matches(":hover")) return;
  const [box, within] = [row.getBoundingClientRect(), log.getBoundingClientRect()];
  if (box.top < within.top || box.bottom > within.bottom)
    log.scrollTop += box.top - within.top - within.height / 2;
}
