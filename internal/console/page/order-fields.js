// Makes the fields of a job's parameters.

import { html } from "./dom.js";
import { label } from "./order-words.js";

/**
 * Returns the values that a parameter may have, each with its label, or nothing if it is typed.
 * @param {OfferedParameter} parameter
 * @param {string[]} places
 */
function choicesOf({ type, options }, places) {
  if (type === "flag")
    return [
      ["true", "Yes"],
      ["false", "No"],
    ];
  return (options ?? (type === "place" ? places : undefined))?.map((value) => [value, value]);
}

/**
 * Says what holds if a field is left empty.
 * @param {OfferedParameter} parameter
 */
function hintOf({ type, default: usual }) {
  if (usual === undefined) return type === "duration" ? "as in 10 min" : "";
  if (type === "flag") return usual ? "Yes" : "No";
  if (type === "duration") return Number(usual) % 60 ? `${usual} s` : `${Number(usual) / 60} min`;
  return String(usual);
}

/**
 * A number is typed as text, since a browser's number field may read 0,5 as 5.
 * @param {OfferedParameter} parameter
 * @param {string[]} places
 * @param {string} [chosen]
 */
export function fieldOf(parameter, places, chosen) {
  const { name, type, required } = parameter;
  const [choices, hint] = [choicesOf(parameter, places), hintOf(parameter)];
  const shared = { "data-path": `with.${name}`, required };
  const control = choices
    ? html(
        "select",
        shared,
        html("option", { value: "" }, required ? "Choose…" : hint ? `As usual (${hint})` : "As usual"),
        ...choices.map(([value, text]) => html("option", { value, selected: value === chosen }, text)),
      )
    : html("input", {
        ...shared,
        placeholder: hint,
        autocomplete: "off",
        inputmode: type === "number" && "decimal",
      });
  const value = () => {
    const typed = control.value.trim();
    return typed && type === "flag" ? typed === "true" : choices ? control.value : typed;
  };
  return { parameter, value, element: html("label", { class: type }, label(name), control) };
}
