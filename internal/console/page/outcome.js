// How the missions of a recorded run have ended.

import { byId, fill, html } from "./dom.js";

/** How many missed missions and rounds are listed. The log has the rest. */
const maxListed = 200;

/**
 * @param {number} n
 * @param {string} noun
 */
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => HTMLElement} row Makes a button that explains an entry.
 */
export function drawOutcome(entries, row) {
  const missions = entries.filter((e) => e.final);
  const missed = entries.filter((e) => e.kind === "missed" && (e.final || !e.status));
  const rounds = missed.filter((e) => !e.status).length;

  /** @type {Map<string, number>} */
  const statuses = new Map();
  for (const { status = "still pending" } of missions) statuses.set(status, (statuses.get(status) ?? 0) + 1);
  const achieved = statuses.get("achieved") ?? 0;
  statuses.delete("achieved");

  const rest = [...statuses].map(([status, n]) => `${n}\u00a0${status}`);
  if (rounds) rest.push(`${count(rounds, "round")} missed`);
  const summary = missions.length
    ? `${achieved} of ${count(missions.length, "mission")} achieved`
    : "No mission was taken on or ended";

  fill(
    byId("outcome"),
    html(
      "p",
      {},
      html("b", { class: missed.length ? "bad" : achieved > 0 && !rest.length && "good" }, summary),
      rest.length ? `; ${rest.join(", ")}.` : ".",
    ),
    missed.length > 0 &&
      html(
        "div",
        {},
        ...missed.slice(0, maxListed).map(row),
        missed.length > maxListed && html("small", {}, `The log has ${missed.length - maxListed} more.`),
      ),
  );
}
