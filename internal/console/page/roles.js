// Shows only the controls that the user's token may use. Milou checks each order in any case.

import { call, isFinal } from "./api.js";
import { stale } from "./dom.js";
import { sentence } from "./format.js";
import { describe, pause } from "./source.js";

const roles = ["watch", "order", "operate", "administer"];

/** The time between two attempts to ask, in milliseconds. */
const retry = 1000;

/**
 * Asks until the role is known, and then hides each element whose data-role is above it.
 * @returns {Promise<string>} The role.
 */
export async function learnRole() {
  for (; ; await pause(retry)) {
    try {
      const { role } = await call("GET", "caller");
      document.body.dataset.may = roles.slice(0, roles.indexOf(role) + 1).join(" ");
      return role;
    } catch (error) {
      stale(`${sentence(describe(error))}. Trying again.`);
      if (isFinal(error)) await pause(10 * retry);
    }
  }
}

/**
 * Reports whether the user has a role, or may have, while that is not known.
 * @param {string} role
 */
export const may = (role) => document.body.dataset.may?.split(" ").includes(role) ?? true;
