// Makes and updates elements. Every string goes in as text, and never as markup.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is added as the listener for the event of its name.
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(set(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id The id of an input or a select. */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Sets an element's children. The child that has the focus is never moved, since it would lose that.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, i) => {
    const focused = child.parentElement === parent && child.contains(document.activeElement);
    while (focused && parent.children[i] !== child) parent.append(parent.children[i]);
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fills an element again only if what it shows has changed.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child[]} make
 */
export function refresh(element, data, make) {
  const key = JSON.stringify(data);
  if (shown.get(element) !== key) fill(element, ...make());
  shown.set(element, key);
}

let noticeTimer = 0;

/**
 * Shows the outcome of an action for a while.
 * @param {string} text
 */
export function notify(text, failed = false) {
  const notice = set(fill(byId("notice"), text), { class: failed && "failed", hidden: !text });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), failed ? 10_000 : 4000);
}

/**
 * Shows why the page is out of date. An empty text removes the notice.
 * @param {string} why
 */
export function stale(why) {
  refresh(set(byId("stale"), { hidden: !why }), why, () => [why]);
  document.body.classList.toggle("stale", why !== "");
}

/** Letters that come within this many milliseconds of each other are one run of typing. */
const typingPause = 1500;

/** When a letter was last typed for a field. That field may have gone since, with its mission or its load. */
let typedAt = -Infinity;

/** @param {EventTarget | null} target */
const isField = (target) =>
  target instanceof HTMLElement && target.matches("input:not([type=range]), select, textarea");

const stillTyping = () => performance.now() - typedAt < typingPause;

addEventListener("pointerdown", () => (typedAt = -Infinity), true);
addEventListener(
  "keydown",
  ({ key, target }) => {
    typedAt = key?.length === 1 && (isField(target) || stillTyping()) ? performance.now() : -Infinity;
  },
  true,
);

/**
 * Binds a key to an action, except in a field. There, Escape leaves the field.
 * @param {string} key In lower case.
 * @param {() => void} act
 */
export function shortcut(key, act) {
  addEventListener("keydown", (event) => {
    const { target, ctrlKey, metaKey, altKey } = event;
    const modified = key !== "escape" && (ctrlKey || metaKey || altKey);
    if (event.key?.toLowerCase() !== key || modified || event.repeat || event.isComposing) return;
    if (isField(target) || stillTyping()) {
      if (key === "escape") /** @type {HTMLElement} */ (target).blur();
      return;
    }
    event.preventDefault();
    act();
  });
}

/**
 * Has Escape within an element close something, and not stop the robots.
 * @param {Element} element
 * @param {() => unknown} close It returns false if there was nothing to close.
 */
export function onEscape(element, close) {
  element.addEventListener("keydown", (event) => {
    if (/** @type {KeyboardEvent} */ (event).key === "Escape" && close() !== false) event.stopPropagation();
  });
}
