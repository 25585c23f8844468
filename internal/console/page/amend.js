// The form that changes a mission's importance or deadline.

import { html, onEscape } from "./dom.js";
import { importanceField, importanceOf } from "./importance.js";

/**
 * Returns the form, and the button that opens it with the mission's present state. Only what the user has
 * changed is sent.
 * @param {{id: string, name: string}} mission
 * @param {() => {importance: number, deadline: string}} state
 * @param {import("./desires.js").SendOrder} sendOrder
 */
export function offerChange({ id, name }, state, sendOrder) {
  const importance = importanceField(html("input"));
  const deadline = html("input", { placeholder: "no deadline", autocomplete: "off" });
  const form = html(
    "form",
    { hidden: true },
    html("label", {}, "Importance", importance),
    html("label", {}, "Deadline", deadline),
    html("button", {}, "Apply"),
  );

  const close = () => {
    form.hidden = true;
    button.focus();
  };
  const open = () => {
    const now = state();
    importance.defaultValue = String(now.importance);
    deadline.defaultValue = now.deadline.replaceAll("\u00a0", " ");
    form.reset();
    form.hidden = false;
    importance.focus();
  };
  const click = () => (form.hidden ? open() : close());
  const button = html("button", { "aria-label": `Change ${name}`, click }, "Change");

  onEscape(form, close);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const change = {
      ...(importance.value !== importance.defaultValue && { importance: importanceOf(importance) }),
      ...(deadline.value !== deadline.defaultValue && { deadline: deadline.value }),
    };
    const unchanged = Object.keys(change).length === 0;
    if (unchanged || (await sendOrder({ do: "amend", mission: id, ...change }))) close();
  });
  return { button, form };
}
