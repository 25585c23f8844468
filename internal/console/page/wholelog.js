// The log of a recorded run: all of it, oldest first.

import { byId, fill, html } from "./dom.js";
import { clock } from "./format.js";

/** How many rows are in a block. In a long log, the browser lays out only the blocks that are in sight. */
const blockSize = 100;
const longLog = 5000;

export class WholeLog {
  /** @type {string | undefined} The kind of entry that is listed, or "" for all. */
  #kind;
  /** @type {Entry[]} */
  #listed = [];
  /** How many of those are not marked as later. */
  #past = 0;
  #rowOf;

  /** @param {(entry: Entry) => HTMLElement} rowOf */
  constructor(rowOf) {
    this.#rowOf = rowOf;
  }

  /**
   * @param {Entry[]} entries
   * @param {string} kind
   * @param {number} t
   */
  draw(entries, kind, t) {
    if (kind !== this.#kind) this.#list(entries, kind);
    const past = this.#listed.findLastIndex((e) => e.t <= t) + 1;
    for (const entry of this.#listed.slice(Math.min(past, this.#past), Math.max(past, this.#past)))
      this.#rowOf(entry).classList.toggle("later", entry.t > t);
    this.#past = past;
  }

  /**
   * @param {Entry[]} entries
   * @param {string} kind
   */
  #list(entries, kind) {
    this.#kind = kind;
    this.#listed = entries.filter((e) => !kind || e.kind === kind);
    this.#past = 0;

    const blocks = [];
    for (let i = 0; i < this.#listed.length; i += blockSize) {
      const rows = this.#listed.slice(i, i + blockSize).map(this.#rowOf);
      for (const row of rows) row.classList.add("later");
      blocks.push(html("div", { class: this.#listed.length > longLog && "block" }, ...rows));
    }
    const count = `${this.#listed.length.toLocaleString("en")} of ${entries.length.toLocaleString("en")} lines`;
    const last = entries.at(-1);
    const end = last ? `The log ends at ${clock(last.t)}; ${count} are listed.` : "The log is empty.";
    fill(byId("log"), ...blocks, html("p", { class: "quiet" }, end));
  }
}
