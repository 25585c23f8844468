// Shows what the deliberator intends: its tree of objectives, and its timetable.

import { byId, html, refresh } from "./dom.js";
import { clock, sentence, tickStep } from "./format.js";

/** The most missions that the timeline shows. */
const maxRows = 12;

/** @type {Map<string, string>} */
const kinds = new Map([
  ["sequence", "in this order"],
  ["all", "all, in any order"],
  ["any", "one of"],
  ["end sum", "as many as pay"],
  ["end max", "the best of"],
  ["min", "all, in any order"],
]);

/** @param {RobotFrame} robot */
export function drawTree({ objectives = [], mission, step, reason }) {
  refresh(byId("tree"), [objectives, mission, step, reason], () => {
    const roots = html("ul");
    /** @type {Map<string, HTMLElement>} */
    const lists = new Map();

    for (const { name, father, text, unreachable } of objectives) {
      const owner = name.slice(0, name.lastIndexOf("/"));
      const children = html("ul");
      const item = html(
        "li",
        {},
        !father && html("b", {}, `${owner}: `),
        html(
          "span",
          {
            class: unreachable ? "lost" : owner === mission && text === step && "intended",
            title: unreachable || undefined,
          },
          kinds.get(text) ?? text,
        ),
        children,
      );
      lists.set(name, children);
      if (!father && owner === mission) roots.prepend(item);
      else (lists.get(father) ?? roots).append(item);
    }
    const own = step && !objectives.some(({ name }) => name.startsWith(`${mission}/`)); // such as going to charge
    return [
      roots,
      own && html("p", {}, html("span", { class: "intended" }, step), ` because ${reason}.`),
      !step && html("p", { class: "quiet" }, `${sentence(reason || "there is nothing to do")}.`),
    ];
  });
}

/**
 * @param {RobotFrame} robot
 * @param {number} t
 */
export function drawSchedule({ activities = [], desires = [], pending, stopped }, t) {
  if (stopped) {
    const text = "Stopped. There is no forecast until the stop is released.";
    return refresh(byId("timeline"), text, () => [html("p", { class: "bad" }, text)]);
  }
  const now = Math.floor(t);
  const ahead = activities.filter((a) => a.end > now);
  const dues = new Map(desires.map((desire) => [desire.name, desire.due && Math.round(desire.due)]));

  refresh(byId("timeline"), [now, ahead, [...dues]], () => {
    const names = [...new Set([...ahead.map((a) => a.mission), ...dues.keys()])].filter((name) => name);
    if (names.length === 0) return [html("p", { class: "quiet" }, "Nothing is scheduled.")];

    // A deadline far beyond the work would squeeze the work's bars to nothing.
    const work = Math.max(30, ...ahead.map((a) => a.end - now));
    const shown =
      1.05 *
      Math.max(work, ...[...dues.values()].map((due) => (due && due - now < 2.5 * work ? due - now : 0)));
    const at = (/** @type {HTMLElement} */ element, /** @type {number} */ start, end = start) => {
      const share = (/** @type {number} */ time) => (100 * Math.min(Math.max(time - now, 0), shown)) / shown;
      element.style.left = `${share(start)}%`;
      if (end > start) element.style.width = `${share(end) - share(start)}%`;
      return element;
    };

    const rows = names.slice(0, maxRows).flatMap((name) => {
      const due = dues.get(name);
      const bars = ahead
        .filter((a) => a.mission === name)
        .map((a) =>
          at(
            html(
              "span",
              { class: a.kind, title: `${a.step}, ${clock(a.start)} to ${clock(a.end)}` },
              a.end - Math.max(a.start, now) > shown / 15 && a.step,
            ),
            a.start,
            a.end,
          ),
        );
      const mark =
        due &&
        (due - now > shown
          ? html("small", { class: "beyond" }, `due ${clock(due)} ▸`)
          : at(html("i", { class: "due", title: `due at ${clock(due)}` }), due));
      const misfit = desires.some((desire) => desire.name === name && desire.misfit);
      return [
        html("span", { class: "name", title: name }, name),
        html(
          "div",
          { class: "lane" },
          ...bars,
          misfit && html("small", { class: "bad" }, "does not fit"),
          mark || undefined,
        ),
      ];
    });

    const ticks = html("div", { class: "lane ticks" });
    const step = tickStep(shown, 6);
    for (let time = Math.ceil(now / step) * step; time < now + 0.92 * shown; time += step) {
      ticks.append(at(html("small", {}, clock(time)), time));
    }
    return [
      ...rows,
      html("small", { class: "quiet" }, pending > maxRows && `and ${pending - maxRows} more`),
      ticks,
    ];
  });
}
