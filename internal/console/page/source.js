// Asks Milou for data, or finds it in the page of a report.

import { stale } from "./dom.js";

/** An error reply from Milou. Any other error means a lost connection. */
export class Refusal extends Error {}

/** @type {{opening: Opening, history: Past, frames: Frame[], changes: Changes[][]} | undefined} */
const report = await unpack(document.getElementById("report")?.textContent);

/** @param {string | null | undefined} packed */
async function unpack(packed) {
  if (!packed) return undefined;
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * @param {string} route
 * @param {object} [body] With a body, the request is a POST.
 * @param {number} timeout In milliseconds.
 * @returns {Promise<any>}
 */
export async function ask(route, body, timeout = 120_000) {
  const response = await fetch(`api/${route}`, {
    signal: AbortSignal.timeout(timeout),
    ...(body && {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    }),
  });
  if (response.ok) return response.json();
  throw new Refusal(response.status === 400 ? (await response.json()).error : await response.text());
}

/** @param {unknown} error */
export const describe = (error) =>
  error instanceof Refusal ? error.message.trim().replace(/\.$/, "") : "Milou cannot be reached";

/**
 * Asks for something that the page cannot start without, until it comes. Meanwhile it says what is wrong.
 * @param {string} route
 */
async function insist(route) {
  for (; ; await pause(1000)) {
    try {
      const answer = await ask(route);
      stale("");
      return answer;
    } catch (error) {
      stale(`${describe(error)}. Trying again.`);
    }
  }
}

/** @returns {Promise<Opening>} */
export const opening = async () => report?.opening ?? insist("scene");

/** @returns {Promise<Past>} */
export const wholePast = async () => report?.history ?? insist("history");

/**
 * @param {number} t
 * @returns {Promise<Frame>}
 */
export async function frameAt(t) {
  if (!report) return ask(`frame?t=${t}`);
  const frame = report.frames.findLast((frame) => frame.t <= t + 0.001) ?? report.frames[0];

  // A long report has no frame at some decisions. The route in the frame before is then out of date.
  const since = report.history.entries.filter((e) => e.t > frame.t + 0.001 && e.t <= t + 0.001);
  const outdated = (/** @type {number} */ robot) =>
    since.some((e) => e.robot === robot && e.outcome && e.outcome !== "keep");
  return {
    ...frame,
    t: since.at(-1)?.t ?? frame.t,
    robots: frame.robots.map((robot, i) => (outdated(i) ? { ...robot, route: [] } : robot)),
  };
}

/**
 * Returns what a robot had learned of the map by a time. A live console gives the latest.
 * @param {number} t
 * @param {number} robot
 * @returns {Promise<Changes | undefined>}
 */
export async function changesAt(t, robot) {
  if (!report) return ask(`changes?t=${t}&robot=${robot}`);
  return report.changes[robot].findLast((changes) => changes.learned <= t + 0.001);
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
