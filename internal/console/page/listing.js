// Makes one list of a team's pending missions, in which each has one row whichever robot has it.

import { call } from "./api.js";
import { span } from "./format.js";
import { timeOf } from "./order-words.js";
import { pause } from "./source.js";

/** The time between two requests for the team's missions, in milliseconds. A lone robot's is ten times this. */
const period = 1000;

/** How many of the last missions to be ordered are asked for. */
const maxAsked = 200;

/** The start of the id of each mission that is sent from this page. */
const sentHere = "console-";

/**
 * @typedef {object} Listed
 * @property {string} id
 * @property {string} name
 * @property {string} robot The robot that has it, if any.
 * @property {string[]} helpers
 * @property {string} [lead] If this is help with a mission that is not listed, the robot that has that.
 * @property {number} importance
 * @property {boolean} paused
 * @property {string} deadline As in "2 min", which is from now, or "at 09:30". It is empty if there is none.
 * @property {string} forecast
 * @property {"misfit" | "current" | ""} mark
 */

export class Listing {
  /** Whether there are several robots. On ROS 2, a frame has only one of them. */
  team;

  #names;

  /** @type {Mission[]} A team's pending missions by the API, which knows of those that no frame has. */
  #known = [];

  /** @param {string[]} names The robots of each frame. */
  constructor(names) {
    this.#names = names;
    this.team = names.length > 1;
  }

  /** Keeps asking a live console's API. */
  async follow() {
    for (; ; await pause(this.team ? period : 10 * period)) {
      try {
        this.team ||= (await call("GET", "robots", { limit: 2 })).items.length > 1;
        if (!this.team) continue;
        this.#known = (await call("GET", "missions", { status: "pending", limit: maxAsked })).items;
      } catch {
        // The page reports a lost connection when it asks for a frame.
      }
    }
  }

  /**
   * Lists the missions that were sent from this page, then those of the picked robot, then those of the
   * others, and last those that have no robot.
   * @param {Frame} frame
   * @param {number} picked
   */
  of(frame, picked) {
    const claims = frame.robots.flatMap((robot, i) =>
      (robot.desires ?? []).map((desire) => fromFrame(desire, robot, this.#names[i], frame.t)),
    );

    // A robot that has fallen silent still seems to have what has passed to another. The API knows better.
    const listed = new Map(this.#known.map((mission) => [mission.id, fromAPI(mission)]));
    const holders = new Map(this.#known.map(({ id, robot }) => [id, robot]));
    for (const claim of claims.filter(({ lead }) => !lead)) {
      if ((holders.get(claim.id) || claim.robot) === claim.robot) listed.set(claim.id, claim);
    }

    for (const help of claims.filter(({ lead }) => lead)) {
      const whole = [...listed.values()].find(({ name, robot }) => name === help.name && robot === help.lead);
      if (whole) whole.helpers = [...new Set([...whole.helpers, help.robot])];
      else listed.set(help.id, help);
    }

    const rank = (/** @type {Listed} */ { id, robot, helpers }) =>
      id.startsWith(sentHere) ? 0 : [robot, ...helpers].includes(this.#names[picked]) ? 1 : robot ? 2 : 3;
    return [...listed.values()].sort((a, b) => rank(a) - rank(b));
  }
}

/**
 * @param {Desire} desire
 * @param {RobotFrame} holder
 * @param {string} robot Its name.
 * @param {number} t
 * @returns {Listed}
 */
function fromFrame(desire, holder, robot, t) {
  const { id, name, lead, importance, paused = false, due, misfit } = desire;
  return {
    ...{ id, name, robot, helpers: [], lead, importance, paused },
    deadline: due === null ? "" : span(due - t),
    forecast: forecast(desire, holder, t),
    mark: misfit ? "misfit" : name === holder.mission ? "current" : "",
  };
}

/**
 * @param {Desire} desire
 * @param {RobotFrame} robot
 * @param {number} t
 */
function forecast({ paused, misfit, finish }, robot, t) {
  if (paused) return "paused";
  if (robot.stopped) return "stopped";
  if (robot.paused_by || robot.mode === "pause") return "the robot is paused";
  if (robot.mode === "evacuate") return "the robot is evacuating";
  if (misfit) return `does not fit: ${misfit}`;
  if (finish === null) return "";
  return finish < t ? "later than forecast" : `done in ${span(Math.max(finish - t, 1))}`;
}

/**
 * It gives no time for the finish, since it does not know whether the robot is stopped.
 * @param {Mission} mission
 * @returns {Listed}
 */
function fromAPI({ id, name, robot = "", importance, status, ordered_at, due_at, misfit, step }) {
  const paused = status === "paused";
  return {
    ...{ id, name, robot, helpers: [], importance, paused },
    deadline: due_at ? `at ${timeOf(due_at, ordered_at)}` : "",
    forecast: paused ? "paused" : misfit ? `does not fit: ${misfit}` : (step ?? ""),
    mark: misfit ? "misfit" : status === "active" ? "current" : "",
  };
}
