// Makes sure that a click does what the user aimed at, and does it once.

import { arrange, notify } from "./dom.js";

/** How long a list stays still after the pointer last moved on it, in milliseconds. */
const stillFor = { mouse: 10_000, finger: 2000 };

let clicks = 0;

/** Reports whether the latest press was the second of a double-click. */
export const isSecondClick = () => clicks > 1;

/**
 * Drops the second click of a double-click on a button, and a click on a button that has slid under a resting
 * pointer. A button that has data-repeats gets every click.
 */
export function guardClicks() {
  /** @type {{button: Element | null, x: number, y: number} | undefined} */
  let aim;
  const buttonOf = (/** @type {Event} */ { target }) =>
    target instanceof Element ? target.closest("button") : null;

  addEventListener("mousemove", (event) => {
    const [x, y] = [event.clientX, event.clientY];
    if (aim?.x !== x || aim.y !== y) aim = { button: buttonOf(event), x, y };
  });
  for (const type of ["wheel", "keydown"]) addEventListener(type, () => (aim = undefined), { passive: true });
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (clicks = 0), true);
  addEventListener("mousedown", (event) => (clicks = event.detail), true);

  const guard = (/** @type {MouseEvent} */ event) => {
    const button = buttonOf(event);
    const rested = aim?.x === event.clientX && aim.y === event.clientY;
    const slid = rested && aim?.button && aim.button !== button;
    aim = undefined;
    if (!button || button.hasAttribute("data-repeats") || (event.detail < 2 && !slid)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.detail < 2) notify("The page moved under the pointer, so nothing was done.", true);
  };
  addEventListener("click", guard, true);
}

/**
 * A list whose rows keep their places while the user points at it or types in it. A row's first child holds its
 * text.
 */
export class SteadyList {
  #list;
  #stillUntil = 0;

  /** @param {HTMLElement} list */
  constructor(list) {
    this.#list = list;
    const hold = (/** @type {PointerEvent} */ { pointerType }) => {
      this.#stillUntil = performance.now() + (pointerType === "touch" ? stillFor.finger : stillFor.mouse);
      const texts = this.#texts().filter((text) => !text.style.minHeight);
      const heights = texts.map((text) => text.getBoundingClientRect().height);
      texts.forEach((text, i) => (text.style.minHeight = `${heights[i]}px`));
    };
    list.addEventListener("pointermove", hold);
    list.addEventListener("pointerdown", hold);
    list.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && (this.#stillUntil = 0));
  }

  #texts = () => [...this.#list.querySelectorAll("li")].flatMap((row) => row.querySelector("div") ?? []);

  /**
   * Shows rows. While the list is held still, a row that has left stays, inert, and new ones go to the end.
   * @param {HTMLElement[]} rows
   */
  show(rows) {
    const typing = this.#list.querySelector("input:focus");
    const still = Boolean(typing) || performance.now() < this.#stillUntil;
    const kept = still ? /** @type {HTMLElement[]} */ ([...this.#list.children]) : [];
    const [wanted, all] = [new Set(rows), [...new Set([...kept, ...rows])]];
    for (const row of all) row.inert = !wanted.has(row) && !row.contains(typing);
    arrange(this.#list, all);
    if (!still) for (const text of this.#texts()) text.style.minHeight = "";
  }
}
