// Follows a robot that is running, and passes on the operator's orders.

import { byId, field, fill, html, notify, set, shortcut, stale } from "./dom.js";
import { span } from "./format.js";
import { importanceField, importanceOf } from "./importance.js";
import { offerJobs } from "./jobs.js";
import { offerModes, showMode } from "./mode.js";
import { learnRole, may } from "./roles.js";
import { sendOrder } from "./send.js";
import { ask, describe, pause } from "./source.js";
import { guardClicks, isSecondClick } from "./steady.js";
import { Stop } from "./stop.js";
import { View } from "./view.js";

/** The time between two requests for a frame, in milliseconds. */
const period = 100;

/** How long the page may go without news before it is out of date, in milliseconds. */
const staleAfter = 2000;

/** The most log entries and samples that the page keeps. The server has the same limits. */
const [maxEntries, maxSamples] = [20_000, 100_000];

/** @param {Opening} opening */
export async function live(opening) {
  /** @type {Past} */
  const past = { entries: [], samples: [], first_entry: 0, first_sample: 0 };
  const view = new View(opening, past, sendOrder);
  const controls = new Controls(opening, view);
  await learnRole();
  if (!may("order")) view.map.setTools([{ name: "Watch", hint: "Your token may watch and stop the robot." }]);

  let heardAt = performance.now(); // when the server last answered
  let movedAt = heardAt; // when the server last had news of the robot
  let trouble = "";
  setInterval(() => {
    const [silence, standstill] = [performance.now() - heardAt, performance.now() - movedAt];
    const frame = view.frame;
    const robot = frame?.robots[Number(field("robot").value)];
    if (silence > staleAfter)
      stale(
        `${trouble || "Milou is not answering"}. What is shown is ${span(silence / 1000)} old. Trying again.`,
      );
    else if (robot && robot.heard < 0) stale("The navigator has not been heard yet.");
    else if (standstill > staleAfter)
      stale(`The robot has not been heard for ${span(standstill / 1000)}. What is shown is that old.`);
    else stale("");
  }, 250);

  for (; ; await pause(period)) {
    try {
      /** @type {LiveFrame} */
      const frame = await ask("frame", undefined, 2 * staleAfter);
      if (frame.run !== opening.run && controls.stop.pending) continue; // a reload would forget the stop
      if (frame.run !== opening.run) return location.reload();
      if (frame.maps !== opening.maps) {
        const { scene, maps } = await ask("scene");
        if (!scene.floors) view.map.drawScene(scene); // the maps of floors come from files
        opening.maps = maps;
      }
      await catchUp(past, frame);

      const index = Number(field("robot").value);
      heardAt = performance.now();
      trouble = "";
      if (frame.paused || frame.robots[index].heard !== view.frame?.robots[index].heard) movedAt = heardAt;
      view.draw(frame);
      controls.show(frame);
    } catch (error) {
      trouble = describe(error);
      await pause(5 * period);
    }
  }
}

/**
 * @param {Past} past
 * @param {LiveFrame} frame
 */
async function catchUp(past, frame) {
  const [entries, samples] = [
    past.first_entry + past.entries.length,
    past.first_sample + past.samples.length,
  ];
  if (frame.entries <= entries && frame.samples <= samples) return;

  /** @type {Past} */
  const news = await ask(`history?entries=${entries}&samples=${samples}`, undefined, 10 * staleAfter);
  past.entries = past.entries.concat(news.entries).slice(-maxEntries);
  past.samples = past.samples.concat(news.samples).slice(-maxSamples);
  past.first_entry = news.first_entry + news.entries.length - past.entries.length;
  past.first_sample = news.first_sample + news.samples.length - past.samples.length;
}

class Controls {
  stop = new Stop();

  #view;
  #paused = false;
  #held = false;
  #simulated = false;

  /** @type {Set<string>} The doors that this page has shut. */
  #jammed = new Set();

  /** The point that was last clicked, as a goal. */
  #spot = html("option");

  /** @type {Map<Element, object>} */
  #goals = new Map();

  /**
   * @param {Opening} opening
   * @param {View} view
   */
  constructor({ scene, paced }, view) {
    this.#view = view;
    guardClicks();
    view.map.onClick = (at, hit) => isSecondClick() || !may("order") || this.#click(at, hit);
    view.map.setTools([
      { name: "Send", hint: "Click a place, or anywhere on the floor, to send the robot there." },
    ]);

    for (const { name } of scene.places ?? []) this.#goals.set(html("option", {}, name), { place: name });
    fill(byId("goal"), ...this.#goals.keys());
    byId("by").append(...scene.robots.map(({ name }) => html("option", { value: name }, name)));
    byId("sender").hidden = scene.robots.length < 2;
    importanceField(field("importance"));
    set(byId("send"), {
      submit: (event) => {
        event.preventDefault();
        this.#send();
      },
    });

    byId("send").addEventListener(
      "keydown",
      (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
    );

    offerJobs(scene.jobs ?? [], sendOrder);
    offerModes(sendOrder);
    const shown = () => scene.robots[Number(field("robot").value)].name;
    set(byId("hold"), { click: () => sendOrder({ do: "hold", robot: shown(), paused: !this.#held }) });

    const stop = () => this.stop.press();
    const release = () => {
      this.stop.settle();
      sendOrder({ do: "release" });
    };
    set(byId("stop"), { click: stop });
    set(byId("release"), { click: release });
    shortcut("s", stop);
    shortcut("escape", stop);

    if (paced) {
      const toggle = () => sendOrder({ do: this.#paused ? "resume" : "pause" });
      byId("pace").hidden = false;
      set(byId("pause"), { click: toggle });
      set(byId("speed"), { change: () => sendOrder({ do: "speed", speed: Number(field("speed").value) }) });
      shortcut("p", toggle);
    }
  }

  /** @param {LiveFrame} frame */
  show(frame) {
    if (this.#paused !== frame.paused) fill(byId("pause"), frame.paused ? "Resume" : "Pause");
    this.#paused = frame.paused;
    if (document.activeElement !== byId("speed")) field("speed").value = String(frame.speed);
    const held = Boolean(frame.robots[Number(field("robot").value)].paused_by);
    if (held !== this.#held)
      set(fill(byId("hold"), held ? "Resume the robot" : "Pause the robot"), { class: held && "primary" });
    this.#held = held;
    showMode(frame);
    byId("latched").hidden = !frame.robots.some((robot) => robot.stopped);

    if (frame.world && !this.#simulated && may("operate")) {
      this.#simulated = true;
      this.#view.map.setTools([
        { name: "Send", hint: "Click a place to send the robot, or a door to shut it." },
        { name: "Drop a box", hint: "Click the floor. The robot is not told." },
      ]);
      byId("tools").append(
        html("button", { click: () => sendOrder({ do: "clear", floor: this.#view.floor }) }, "Clear boxes"),
      );
    }
  }

  /**
   * @param {Point} at
   * @param {Hit} [hit]
   */
  #click([x, y], hit) {
    const { map, marks, floor } = this.#view;
    const mark = hit && marks[hit.index];

    if (map.tool === "Drop a box") {
      sendOrder({ do: "box", x, y, floor });
    } else if (mark?.kind === "doors" && this.#simulated) {
      this.#toggleDoor(mark);
    } else {
      const option =
        [...this.#goals.keys()].find((o) => mark?.kind === "places" && o.textContent === mark.name) ??
        this.#spot;
      if (option === this.#spot) {
        this.#goals.set(fill(this.#spot, `(${x}, ${y})` + (floor ? ` on ${floor}` : "")), { x, y, floor });
        byId("goal").append(this.#spot);
      }
      /** @type {HTMLOptionElement} */ (option).selected = true;
      byId("go").focus();
      notify(`Press Send to go to ${option.textContent}.`);
    }
  }

  /**
   * Shuts or opens a door of the simulated world. To shut an automatic door is to jam it.
   * @param {Mark} door
   */
  #toggleDoor({ name, traits }) {
    const frame = this.#view.frame;
    const shut = traits?.automatic
      ? this.#jammed.has(name) || frame?.robots.some((robot) => robot.shut_doors?.includes(name))
      : frame?.world?.shut_doors?.includes(name);
    if (shut) this.#jammed.delete(name);
    else this.#jammed.add(name);
    sendOrder({ do: shut ? "open" : "shut", door: name });
  }

  #send() {
    const option = byId("goal").querySelector(":checked");
    sendOrder({
      do: "send",
      robot: field("by").value,
      ...(option && this.#goals.get(option)),
      importance: importanceOf(field("importance")),
      deadline: field("deadline").value,
    });
  }
}
