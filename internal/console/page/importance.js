// The field for a mission's importance. It holds text, since a browser's number field may read 0,5 as 5.

import { set } from "./dom.js";

/**
 * Makes an input take a number from 0, with a decimal point or a comma. 1,000 could mean two things, and is
 * refused. Milou checks the upper limit.
 * @param {HTMLInputElement} input
 */
export const importanceField = (input) =>
  set(input, {
    inputmode: "decimal",
    autocomplete: "off",
    required: true,
    pattern: String.raw`\s*(?![1-9]\d{0,2},\d{3}\s*$)(\d+[.,]?\d*|[.,]\d+)\s*`,
    title: "A number from 0, as in 2, 0.5 or 1000",
  });

/** @param {HTMLInputElement} input */
export const importanceOf = (input) => Number(input.value.replace(",", "."));
