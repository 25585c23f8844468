// The button that cancels a mission, after a warning if others would fail with it.

import { call, listAll, missionPath } from "./api.js";
import { fill, html, notify, onEscape } from "./dom.js";
import { describe } from "./source.js";

/** The most missions that a warning names. */
const maxNamed = 5;

/**
 * Returns the names of the pending missions that need one, directly or through others.
 * @param {string} id
 */
async function dependants(id) {
  await call("GET", missionPath(id)); // this brings the list up to date, if the mission is new
  /** @type {Mission[]} */
  const pending = await listAll("missions", { status: "pending" });
  const failing = new Map([[id, ""]]);
  for (const [failed] of failing) {
    for (const other of pending) if (other.needs?.includes(failed)) failing.set(other.id, other.name);
  }
  return [...failing.values()].slice(1);
}

/** @param {string[]} names */
function listed(names) {
  const more = names.length > maxNamed ? [`${names.length - maxNamed} more`] : [];
  return new Intl.ListFormat("en-GB").format([...names.slice(0, maxNamed), ...more]);
}

/**
 * Returns the button, and the element for its warning. That is no modal dialog, which would disable Stop.
 * @param {{id: string, name: string}} mission
 * @param {() => unknown} cancel
 * @param {() => string} [question] If given, it is asked even when no other mission would fail.
 */
export function offerCancel({ id, name }, cancel, question) {
  const warning = html("p", { class: "confirm", role: "alert", hidden: true });
  const close = () => {
    warning.hidden = true;
    button.focus();
  };
  const confirm = () => {
    close();
    cancel();
  };
  onEscape(warning, close);

  const click = async () => {
    try {
      const others = await dependants(id);
      if (others.length === 0 && !question) return cancel();
      const need = others.length > 1 ? "need" : "needs";
      const loss = others.length > 0 && `${listed(others)} ${need} ${name}, and would fail too.`;
      const keep = html("button", { click: close }, "Keep it");
      const text = html("span", {}, [question?.(), loss].filter((words) => words).join(" "));
      fill(warning, text, keep, html("button", { click: confirm }, loss ? "Cancel anyway" : "Yes, cancel"));
      warning.hidden = false;
      keep.focus();
    } catch (error) {
      notify(`${name} is not cancelled: ${describe(error)}`, true);
    }
  };
  const button = html("button", { "aria-label": `Cancel ${name}`, click }, "Cancel");
  return { button, warning };
}
