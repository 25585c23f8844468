// Builds the form by which an operator orders one of the site's jobs.

import { byId, field, fill, html } from "./dom.js";
import { importanceOf } from "./importance.js";

/** @param {Parameter} parameter */
function input({ name, options, required }) {
  if (!options) return html("input", { name, required, autocomplete: "off" });
  return html(
    "select",
    { name, required },
    ...["", ...options].map((value) => html("option", { value }, value)),
  );
}

/**
 * The importance, the deadline and the robot are those of the form above.
 * @param {Job[]} jobs
 * @param {import("./desires.js").SendOrder} sendOrder
 */
export function offerJobs(jobs, sendOrder) {
  const form = /** @type {HTMLFormElement} */ (byId("order"));
  const choice = html(
    "select",
    {},
    ...jobs.map(({ name, about }) => html("option", { value: name, title: about }, name)),
  );
  const button = html("button", { class: "primary" }, "Order");
  const heading = html("label", { class: "wide" }, "Job", choice);
  const show = () => {
    const fields = (jobs[choice.selectedIndex]?.parameters ?? []).map((p) =>
      html("label", {}, p.name, input(p)),
    );
    fill(form, heading, ...fields, button);
  };
  choice.addEventListener("change", () => {
    show();
    choice.focus();
  });
  show();

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!field("importance").reportValidity()) return;
    button.disabled = true;
    const sent = await sendOrder({
      do: "send",
      job: choice.value,
      with: Object.fromEntries([...new FormData(form)].filter(([, value]) => value)),
      robot: field("by").value,
      importance: importanceOf(field("importance")),
      deadline: field("deadline").value,
    });
    button.disabled = false;
    if (sent) byId("jobs").removeAttribute("open");
  });
}
