// The parts that the Operate view's lists are made of.

import { html, onEscape, refresh } from "./dom.js";
import { sentence } from "./format.js";
import { SteadyList } from "./steady.js";

/**
 * A list in which an item keeps its row, with whatever is open or typed there, for as long as it is listed.
 * @template Item
 */
export class Rows {
  /** @type {Map<string, LiveRow<Item>>} */
  #rows = new Map();
  #none = html("li", { class: "quiet" });
  #list;
  #keyOf;
  #make;

  /**
   * @param {HTMLElement} list
   * @param {(item: Item) => string} keyOf
   * @param {(item: Item) => LiveRow<Item>} make
   */
  constructor(list, keyOf, make) {
    this.#list = new SteadyList(list);
    this.#keyOf = keyOf;
    this.#make = make;
  }

  /**
   * @param {Item[]} items
   * @param {string} none What is said if there is no item.
   */
  show(items, none) {
    const rows = new Map();
    for (const item of items) {
      const row = this.#rows.get(this.#keyOf(item)) ?? this.#make(item);
      row.draw(item);
      rows.set(this.#keyOf(item), row);
    }
    this.#rows = rows;
    write(this.#none, none);
    this.#list.show(items.length ? [...rows.values()].map(({ element }) => element) : [this.#none]);
  }
}

/**
 * Sets an element's text, unless it has that already.
 * @param {Element} element
 * @param {string} text
 */
export const write = (element, text) => refresh(element, text, () => [text]);

/**
 * Makes a sentence of the parts that are given.
 * @param {unknown[]} parts
 */
export const clauses = (...parts) => sentence(parts.filter((part) => part).join(", "));

/**
 * Returns a row with a title and a line of detail, and the function that sets its state and that line.
 * @param {Child[]} title
 * @param {Child[]} controls
 */
export function row(title, ...controls) {
  const detail = html("small");
  const element = html("li", {}, html("div", {}, html("b", {}, ...title), detail), ...controls);
  const say = (/** @type {string} */ text, state = "") => {
    write(detail, text);
    element.className = state;
  };
  return { element, say };
}

/**
 * Returns a button that is shown only to those who have a role.
 * @param {string} role
 * @param {string} text
 * @param {string} subject What it acts on, for those who cannot see its row.
 * @param {() => unknown} click
 */
export const action = (role, text, subject, click) =>
  html("button", { "data-role": role, "aria-label": `${text}: ${subject}`, click }, text);

/**
 * Returns a button, and the form that it opens. The form closes once it has been carried out, or on Escape.
 * @param {object} parts
 * @param {[role: string, text: string, subject: string]} parts.button
 * @param {() => Child[]} parts.fields Called each time that the form opens.
 * @param {string} parts.confirm
 * @param {() => Promise<boolean>} parts.submit
 */
export function offerForm({ button: [role, text, subject], fields, confirm, submit }) {
  const form = html("form", { hidden: true });
  const close = () => {
    form.hidden = true;
    button.focus();
  };
  const button = action(role, text, subject, () => {
    if (!form.hidden) return close();
    form.replaceChildren(...fields().flatMap((field) => field || []), html("button", {}, confirm));
    form.hidden = false;
    /** @type {HTMLElement | null} */ (form.querySelector("input"))?.focus();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await submit()) close();
  });
  onEscape(form, close);
  return [button, form];
}
