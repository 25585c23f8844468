// Lists the robots, and lets an operator pause each one or set the team's mode.

import { byId, field, html, set } from "./dom.js";
import { command } from "./operate-feed.js";
import { Rows, action, clauses, row, write } from "./operate-rows.js";

/** Below this adequacy, a robot's trouble is worth telling. */
const poorAdequacy = 0.5;

/** @type {Record<string, string | undefined>} */
const activities = {
  stay: "at work",
  call: "at work",
  ask: "waiting for an answer",
  charge: "charging",
};

/** @param {Member} robot */
function doing({ state, stopped, paused_by, activity = "", step, mission }) {
  if (state === "silent") return "not heard";
  if (stopped) return "stopped";
  if (paused_by) return `paused by ${paused_by}`;
  const goal = step?.match(/^goto (.+)/)?.[1];
  const work = activities[activity] ?? (goal ? `going to ${goal}` : state === "driving" ? "driving" : "idle");
  return mission && activity !== "charge" && work !== "idle" ? `${work} for ${mission}` : work;
}

/** @param {Member} robot */
function whereabouts({ where, place, lift }) {
  if (!where) return "position unknown";
  if (lift) return `in lift ${lift}`;
  return [place && `at ${place}`, where.floor && `on ${where.floor}`].filter((words) => words).join(" ");
}

export class Team {
  /** @type {string[]} The robots whose panels this console has. */
  detailed = [];

  /** @type {Set<string | undefined>} */
  #needy = new Set();
  #mode = "";
  #rows;

  /** @param {(robot: string) => void} givePose */
  constructor(givePose) {
    const keyOf = (/** @type {Member} */ { name }) => `${this.detailed.includes(name)} ${name}`;
    this.#rows = new Rows(byId("members"), keyOf, ({ name }) => this.#row(name, givePose));
    set(byId("modes"), {
      submit: (event) => {
        event.preventDefault();
        command("PUT", ["mode"], { mode: field("mode").value });
      },
    });
  }

  /** @param {Overview} overview */
  show({ robots, alerts, mode: { mode } }) {
    this.#needy = new Set(alerts.filter(({ urgent }) => urgent).map(({ robot }) => robot));
    this.#rows.show(robots, "No robot has been heard.");
    if (mode !== this.#mode) field("mode").value = this.#mode = mode;
    write(byId("team-title"), mode === "work" ? `Robots (${robots.length})` : `Robots: ${mode}`);
  }

  /**
   * @param {string} name
   * @param {(robot: string) => void} givePose
   * @returns {LiveRow<Member>}
   */
  #row(name, givePose) {
    let paused = false;
    const facts = html("span", { class: "aside" });
    const pause = action("operate", "Pause", name, () =>
      command("PATCH", ["robots", name], { pause: !paused }),
    );
    const link = html("a", { href: `./#${new URLSearchParams({ robot: name })}` }, name);
    const { element, say } = row(
      [this.detailed.includes(name) ? link : name, " ", facts],
      pause,
      action("operate", "Pose", name, () => givePose(name)),
    );

    const draw = (/** @type {Member} */ robot) => {
      paused = Boolean(robot.paused_by);
      const label = paused ? "Resume" : "Pause";
      write(set(pause, { "aria-label": `${label}: ${name}` }), label);

      const battery = robot.battery !== undefined && `battery\u00a0${Math.round(100 * robot.battery)}%`;
      write(facts, [whereabouts(robot), battery].filter((fact) => fact).join(", "));
      const trouble = robot.adequacy < poorAdequacy && !robot.stopped && robot.trouble;
      const usual = robot.stopped || paused || trouble ? "held" : robot.step ? "busy" : "";
      say(clauses(doing(robot), trouble), this.#needy.has(name) ? "urgent" : usual);
    };
    return { element, draw };
  }
}
