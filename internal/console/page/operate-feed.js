// Keeps the Operate view up to date, and carries out its commands. It polls, since a stream would use up one
// of the browser's few connections.

import { call, listAll } from "./api.js";
import { notify, stale } from "./dom.js";
import { sentence } from "./format.js";
import { ask, describe } from "./source.js";

/** The time between two polls, in milliseconds. */
const period = 500;

/** The missions are read again at most and at least this often, in milliseconds. Forecasts have no event. */
const [minAge, maxAge] = [1500, 5000];

let hurried = false;
let wake = () => {};

/** Has everything read again at once. */
export function hurry() {
  hurried = true;
  wake();
}

/** @type {Set<string>} The commands that await their answers. */
const underWay = new Set();

/**
 * Gives a command, and says what has come of it. The same command is not given twice at once.
 * @param {string} method
 * @param {string[]} path Each part is escaped.
 * @param {object} [body]
 * @param {{done?: string, timeout?: number}} options done is said if the answer has no message.
 * @returns {Promise<boolean>} Whether it has been carried out.
 */
export async function command(method, path, body, { done = "", timeout } = {}) {
  const key = JSON.stringify([method, path, body]);
  if (underWay.has(key)) return false;
  underWay.add(key);
  try {
    const answer = await call(method, path.map(encodeURIComponent).join("/"), {}, body, timeout);
    notify(answer.message ?? done);
    return true;
  } catch (error) {
    notify(describe(error), true);
    return false;
  } finally {
    underWay.delete(key);
    hurry();
  }
}

/**
 * Polls for ever.
 * @param {object} handlers
 * @param {(site: OperatedSite) => void} handlers.onSite
 * @param {(overview: Overview) => void} handlers.onOverview
 * @param {() => Promise<unknown>} handlers.readMissions
 */
export async function follow({ onSite, onOverview, readMissions }) {
  let [site, lastEvent, readAt] = ["", 0, 0];
  for (;;) {
    const urgent = hurried;
    hurried = false;
    try {
      /** @type {Overview} */
      const overview = await call("GET", "overview");
      if (overview.site !== site) onSite({ scene: (await ask("scene")).scene, jobs: await listAll("jobs") });
      if (overview.site !== site) [site, readAt] = [overview.site, 0];
      onOverview(overview);

      const age = performance.now() - readAt;
      const deliberating = !overview.alerts.some(({ id }) => id === "silent:");
      const due = urgent || !readAt || age > (overview.last_event === lastEvent ? maxAge : minAge);
      if (due && deliberating) {
        await readMissions();
        [lastEvent, readAt] = [overview.last_event, performance.now()];
      }
      stale("");
    } catch (error) {
      stale(`${sentence(describe(error))}. What is shown may be out of date. Trying again.`);
      readAt = 0;
    }
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(resolve, hurried ? 0 : period);
    });
  }
}
