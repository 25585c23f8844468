// Says how an order is going, in the words of someone who waits for a parcel.

import { sentence } from "./format.js";

export const stages = ["Waiting", "On its way", "Here", "Done"];

const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/**
 * Formats one of the API's times as the site's clocks show it. The browser's clock and zone play no part.
 * @param {string} time
 * @param {string} [sameDayAs] The date is left out if it is that of this time.
 */
export function timeOf(time, sameDayAs = "") {
  const date = `${Number(time.slice(8, 10))}\u00a0${months[Number(time.slice(5, 7)) - 1]}`;
  return time.slice(11, 16) + (time.slice(0, 10) === sameDayAs.slice(0, 10) ? "" : ` on ${date}`);
}

/** @param {number} seconds */
export function roughly(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * Turns the name of a job or a parameter into a label.
 * @param {string} name
 */
export const label = (name) => sentence(name.replaceAll("_", " "));

/** @type {[RegExp, string][]} The engineers' terms that a reason may have, each with its everyday words. */
const everyday = [
  [/the behaviours disagree/g, "the robot is finding a way past"],
  [/the intention's lease has run out/g, "the robot has lost touch with its planner"],
  [/\bdeliberator\b/g, "robot's planner"],
  [/\bgoto /g, "going to "],
  [/\bmission(s?)\b/g, "order$1"],
];

/**
 * Makes a sentence of a robot's reason.
 * @param {string} reason
 */
export const plain = (reason) =>
  sentence(everyday.reduce((text, [term, words]) => text.replace(term, words), reason)) + ".";

/**
 * Says what was ordered, as in "Deliver the drugs from pharmacy to bay-2".
 * @param {Mission} mission
 */
export function titleOf({ job, name, with: given = {}, places = [] }) {
  if (!job) return name;
  const { item, from, to } = given;
  const others = places.filter((place) => place !== from && place !== to);
  const route = from || to ? [from && `from ${from}`, to && `to ${to}`] : [];
  const words = [label(job), item, ...route].filter((word) => word).join(" ");
  return others.length && !route.length ? `${words}: ${others.join(", ")}` : words;
}

/**
 * Says why no robot can work, or returns "".
 * @param {Team["robots"]} robots
 * @param {string} mode
 */
export function haltOf(robots, mode) {
  const all = (/** @type {(robot: Team["robots"][0]) => unknown} */ is) =>
    robots.length > 0 && robots.every(is);
  if (all((robot) => robot.stopped)) return "Stopped: the emergency stop is on.";
  if (mode === "evacuate") return "Stopped: the robots are clearing the way for an evacuation.";
  if (mode === "pause" || all((robot) => robot.paused_by)) return "Paused by an operator.";
  if (all((robot) => robot.state === "silent")) return "No robot is in contact.";
  return "";
}

/**
 * Returns the index of a pending order's stage, what is happening, and the forecast or why there is none.
 * @param {Mission} m
 * @param {Team} team
 * @param {string} place
 */
export function progressOf(m, { robots, mode }, place) {
  const own = robots.filter(({ name }) => name === m.robot);
  const busy = own[0]?.mission === m.name;
  const goal = m.step?.match(/^goto (.+)/)?.[1];
  const here = m.prompt ? m.prompt.place === place : busy && !goal && own[0].place === place;
  const stage = here ? 2 : m.status === "active" && (busy || m.load || m.prompt) ? 1 : 0;

  let doing = m.load ? `Aboard ${m.robot}.` : busy ? `${m.robot} is working on it.` : "Waiting for its turn.";
  if (busy && goal) doing = `${m.robot} is ${m.load ? "taking it" : "going"} to ${goal}.`;
  if (here) doing = `${m.robot} is here.`;
  else if (m.prompt) doing = `${m.robot} is waiting for someone at ${m.prompt.place ?? "its stop"}.`;
  if (m.cancelling) doing = `Cancelled, and ends once the load is off. ${doing}`;

  const halt = m.status === "paused" ? "This order is paused." : haltOf(own.length ? own : robots, mode);
  if (halt) return { stage, doing: m.load ? `Aboard ${m.robot}.` : "", problem: halt };
  if (m.misfit?.startsWith("it waits")) return { stage, doing: plain(m.misfit) };
  if (m.misfit) return { stage, doing, problem: `It cannot be fitted in at present. ${plain(m.misfit)}` };

  const time = m.expected_at && timeOf(m.expected_at, m.ordered_at);
  const forecast = time && `Expected to be done ${m.rough ? "at roughly" : "at"} ${time}.`;
  return { stage, doing, forecast, problem: m.trouble && `Held up. ${plain(m.trouble)}` };
}

/**
 * Says how an order has ended.
 * @param {Mission} m
 */
export function outcomeOf({ status, reason, ended_at, aboard, left_out }) {
  const word = { achieved: "Done", cancelled: "Cancelled" }[status] ?? "Not done";
  const why = status === "achieved" ? left_out && `left out: ${left_out}` : status !== "cancelled" && reason;
  return {
    outcome: ended_at && status === "achieved" ? `${word} at ${timeOf(ended_at)}.` : `${word}.`,
    why: [why && plain(why), aboard && `The load was still on ${aboard}.`].filter((words) => words).join(" "),
  };
}
