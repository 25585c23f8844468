// All that is shown of a run, whether it is live or recorded.

import { drawBehaviours } from "./behaviours.js";
import { LearnedMap } from "./changes.js";
import { Degrees } from "./degrees.js";
import { Desires } from "./desires.js";
import { byId, field, fill, html, notify, refresh, set } from "./dom.js";
import { Explanations } from "./explain.js";
import { FloorChoice } from "./floors.js";
import { clock, dateAndTime, sentence } from "./format.js";
import { drawLoads, drawPrompts } from "./handovers.js";
import { MapView } from "./map.js";
import { drawMark, marksOf } from "./marks.js";
import { drawOverlay } from "./overlay.js";
import { drawSchedule, drawTree } from "./plans.js";

export class View {
  /** @type {Frame | undefined} */
  frame;

  /** @type {string | undefined} The floor that the map shows, in a building that has floors. */
  floor;

  /** @type {(t: number) => void} Goes to a time of a recording. */
  seek = () => {};

  #opening;
  #past;
  #drawn;
  #degrees;
  #desires;
  #explanations;
  #floors;
  #learned;
  #sendOrder;

  /**
   * @param {Opening} opening
   * @param {Past} past
   * @param {import("./desires.js").SendOrder} [sendOrder]
   */
  constructor(opening, past, sendOrder) {
    const { scene } = (this.#opening = opening);
    const pick = (/** @type {Entry | undefined} */ entry) => {
      if (entry && entry !== this.#explanations.picked) this.seek(entry.t);
      if (entry && entry.robot >= 0 && entry.kind !== "world") field("robot").value = String(entry.robot);
      if (entry) this.#floors.follow();
      this.#explanations.picked = entry;
      this.draw();
    };

    this.#past = past;
    this.#sendOrder = sendOrder;
    this.#degrees = new Degrees(pick, (t) => this.seek(t));
    this.#desires = new Desires(
      scene.robots.map(({ name }) => name),
      sendOrder,
    );
    this.#explanations = new Explanations(scene.robots, pick);

    this.#floors = new FloorChoice(scene, () => this.draw());
    this.map = new MapView(this.#floors.choose() ?? scene);
    this.#learned = new LearnedMap(this.map.changes);
    this.marks = marksOf(scene);
    this.#drawn = this.marks.map((mark, i) =>
      set(
        drawMark(mark, i, scene.dock),
        sendOrder && mark.kind !== "zones" ? { tabindex: 0, role: "button" } : {},
      ),
    );
    this.#showFloor(this.#floors.choose());

    fill(byId("robot"), ...scene.robots.map(({ name }, i) => html("option", { value: i }, name)));
    byId("robots").hidden = scene.robots.length < 2;
    set(byId("robot"), { change: () => this.#floors.follow() });
    for (const id of ["robot", "window", "filter"]) set(byId(id), { change: () => this.draw() });
    addEventListener("resize", () => this.draw());
    linkRobotToAddress(scene.robots.map(({ name }) => name));
  }

  /** Makes the explanation follow the current time again. */
  follow() {
    this.#explanations.picked = undefined;
  }

  draw(frame = this.frame) {
    if (!frame) return;
    this.frame = frame;
    const { scene, length } = this.#opening;
    const index = Number(field("robot").value);
    const robot = frame.robots[index];

    const elapsed = clock(frame.t) + (length === undefined ? "" : ` / ${clock(length)}`);
    fill(byId("clock"), this.#opening.began ? dateAndTime(frame.t) : elapsed);
    const floor = this.#floors.choose(robot);
    if (floor?.name !== this.floor) this.#showFloor(floor);
    this.#drawDoors(frame, robot);
    this.#learned.draw(frame, index, this.floor);
    drawOverlay(this.map.overlay, scene, frame, index, this.floor);
    drawState(robot);

    this.#degrees.draw(this.#past, frame, index, length);
    this.#desires.draw(frame, index);
    this.#explanations.draw(this.#past.entries, frame.t, index);
    const names = scene.robots.map(({ name }) => name);
    drawPrompts(frame.robots, names, this.#sendOrder);
    drawLoads(robot.loads ?? [], names[index], this.#sendOrder);
    drawTree(robot);
    drawSchedule(robot, frame.t);
    drawBehaviours(robot);
  }

  /**
   * Draws the ground and the marks of a floor.
   * @param {Floor} [floor] None for a site that has no floors.
   */
  #showFloor(floor) {
    this.floor = floor?.name;
    if (floor) this.map.drawScene(floor);
    fill(this.map.marks, ...this.#drawn.filter((_, i) => this.marks[i].traits?.floor === this.floor));
  }

  /**
   * A door is drawn as the robot believes it to be. Its label says if the simulator knows better. An automatic
   * door is shut as a rule, so only one that fails to open counts as shut.
   * @param {Frame} frame
   * @param {RobotFrame} robot
   */
  #drawDoors(frame, robot) {
    this.marks.forEach(({ kind, name, traits }, i) => {
      const label = kind === "doors" && this.#drawn[i].querySelector("text");
      if (!label) return;

      const believed = robot.shut_doors?.includes(name) ?? false;
      const closed = frame.world ? (frame.world.shut_doors?.includes(name) ?? false) : believed;
      const really = closed && (believed || !traits?.automatic);
      const usual = traits?.automatic ? " (automatic)" : "";
      this.#drawn[i].classList.toggle("closed", closed && !really);
      const remark =
        believed === really ? (believed ? ": shut" : usual) : really ? ": shut, unseen" : ": open, unseen";
      this.#drawn[i].classList.toggle("shut", believed);
      this.#drawn[i].classList.toggle("unseen", believed !== really);
      refresh(label, remark, () => [name + remark]);
      this.#drawn[i].ariaLabel = `door ${name}${remark}`;
    });
  }
}

/**
 * Picks the robot that the address names, as in #robot=NAME, and names in it the robot that the user picks.
 * @param {string[]} names
 */
function linkRobotToAddress(names) {
  const choice = field("robot");
  const read = () => {
    const name = new URLSearchParams(location.hash.slice(1)).get("robot");
    if (name === null) return;
    if (!names.includes(name)) return notify(`There is no robot called ${name}.`, true);
    choice.value = String(names.indexOf(name));
    choice.dispatchEvent(new Event("change"));
  };
  choice.addEventListener("change", () =>
    history.replaceState(null, "", `#robot=${encodeURIComponent(names[Number(choice.value)])}`),
  );
  addEventListener("hashchange", read);
  read();
}

/** @param {RobotFrame} robot */
function drawState(robot) {
  /** @type {Record<string, string | undefined>} */
  const activities = {
    stay: "staying",
    call: "calling a skill",
    ask: "waiting for an answer",
    charge: "charging",
    control: "thinking",
    idle: "idle",
  };
  const doing = robot.activity === "drive" ? robot.state : (activities[robot.activity] ?? robot.state);

  const facts = [
    robot.lift ? `in lift ${robot.lift}` : robot.floor && `on ${robot.floor}`,
    robot.mode && `mode ${robot.mode}`,
    robot.paused_by && `paused by ${robot.paused_by}`,
    robot.step && `${robot.step} for ${robot.mission}`,
    robot.to_go && `${robot.to_go.toFixed(1)} m to go`,
    typeof robot.battery === "number" && `battery ${Math.round(100 * robot.battery)}%`,
  ]
    .filter((fact) => fact)
    .join(", ");
  const trouble = robot.hold
    ? `the wheels are held: ${robot.hold}`
    : robot.trouble && robot.trouble + (robot.remedy && `; to mend that, ${robot.remedy}`);

  refresh(byId("state"), [doing, facts, trouble], () => [
    html("b", {}, sentence(doing || "not heard")),
    facts ? `: ${facts}. ` : " ",
    trouble &&
      html(
        "span",
        { class: robot.hold || robot.adequacy < 0.5 ? "bad" : "warning" },
        `${sentence(trouble)}.`,
      ),
  ]);
}
