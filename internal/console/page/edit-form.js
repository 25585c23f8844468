// The form for the mark that is selected in the editor. The draft holds just what the fields show, and
// Milou says which of them are bad.

import { byId, html, refresh, set } from "./dom.js";
import { fields, nouns, pointName } from "./edit-fields.js";
import { addLift, liftsNotOn, needBattery } from "./edit-tools.js";

export class Form {
  #draft;
  #desk;
  #maps;

  /** @type {{id: number, key: string, input: HTMLInputElement, get: () => string}[]} */
  #inputs = [];

  /**
   * @param {import("./edit-draft.js").Draft} draft
   * @param {Desk} desk
   * @param {string[]} maps
   */
  constructor(draft, desk, maps) {
    this.#draft = draft;
    this.#desk = desk;
    this.#maps = maps;
    set(byId("fields"), { submit: (event) => event.preventDefault() });
  }

  /**
   * @param {Part | undefined} part
   * @param {Fault[]} faults
   */
  show(part, faults) {
    const companion = part?.values.dock ? this.#draft.all("battery")[0] : this.#draft.find(part?.lift ?? 0);
    const users = this.#draft.users.get(part?.lift || part?.id || 0) ?? [];
    const focused = document.activeElement?.closest("#fields [id]")?.id;
    refresh(byId("fields"), [part?.id, part?.points.length, companion?.id, users], () => {
      this.#inputs = [];
      const hint = "Pick a tool, and click on the map. Select a mark to change it.";
      return part ? this.#build(part, companion, users) : [html("p", { class: "quiet wide" }, hint)];
    });
    if (focused) byId(focused)?.focus();

    for (const { id, key, input, get } of this.#inputs) {
      if (input.type === "checkbox") input.checked = get() !== "";
      else if (input.value !== get()) input.value = get();

      const fault = faults.find((f) => f.id === id && f.field === key);
      set(input, { "aria-invalid": fault && "true", "aria-describedby": fault && "faults" });
      if (fault) input.closest("details")?.setAttribute("open", "");
    }
  }

  /**
   * @param {Part} part
   * @param {Part | undefined} companion A stop's lift, or a dock's battery.
   * @param {string[]} users
   */
  #build(part, companion, users) {
    const named = part.lift ? companion : part.kind !== "site" && part.kind !== "battery" && part;
    const noun = nouns[part.kind];
    const maxUsers = 6;
    const more = users.length > maxUsers ? `, and ${users.length - maxUsers} more` : "";

    return [
      named && this.#name(named),
      part.kind === "stops" && this.#liftChoice(part),
      ...this.#values(part),
      ...(companion ? this.#values(companion) : []),
      part.points.length > 0 && this.#position(part),
      users.length > 0 &&
        html(
          "small",
          { class: "wide", id: "users" },
          `Used by ${users.slice(0, maxUsers).join(", ")}${more}.`,
        ),
      part.kind === "floors" && this.#button("Add a floor below", () => this.#desk.addFloor(true)),
      part.kind !== "site" &&
        (part.kind !== "floors" || this.#draft.all("floors").length > 1) &&
        this.#button(
          part.kind === "floors" ? "Delete the floor and all its marks" : `Delete the ${noun}`,
          () => this.#desk.act(() => this.#draft.remove(part.id)),
          { id: "delete" },
        ),
    ];
  }

  /**
   * @param {string} text
   * @param {() => void} click
   * @param {Attributes} attributes
   */
  #button(text, click, attributes = {}) {
    return html("button", { type: "button", class: "wide", click, ...attributes }, text);
  }

  /**
   * Returns an input for a text of a mark.
   * @param {number} id
   * @param {string} key
   * @param {(part: Part) => string | undefined} read
   * @param {(part: Part, input: HTMLInputElement) => void} write
   * @param {Attributes} attributes
   */
  #input(id, key, read, write, attributes = {}) {
    const input = html("input", {
      id: `field-${key}`,
      autocomplete: "off",
      spellcheck: "false",
      ...attributes,
    });
    const get = () => {
      const part = this.#draft.find(id);
      return (part && read(part)) ?? "";
    };
    this.#inputs.push({ id, key, input, get });
    input.addEventListener("input", () => {
      const part = this.#draft.find(id);
      if (part) this.#desk.act(() => write(part, input), input.type === "checkbox" ? "" : `${id} ${key}`);
    });
    return input;
  }

  /** @param {Part} part */
  #name({ id, kind }) {
    const input = this.#input(
      id,
      "name",
      (part) => part.name,
      (part, { value }) => (part.name = value),
    );
    return html("label", { class: "wide" }, `Name of the ${nouns[kind]}`, input);
  }

  /** @param {Part} part */
  #values({ id, kind, values }) {
    const saved = this.#draft.base.get(id)?.values ?? {};
    return fields[kind].flatMap(({ key, label, type, blank, wide, rare }) => {
      if (rare && !values[key] && !saved[key]) return [];

      /** @type {(part: Part, input: HTMLInputElement) => void} */
      const write = (part, { value, checked }) => {
        part.values[key] = type !== "tick" ? value : checked ? saved[key] || "true" : "";
        if (key === "dock" && checked) needBattery(this.#draft);
      };
      const input = this.#input(id, key, (part) => part.values[key], write, {
        type: type === "tick" ? "checkbox" : "text",
        inputmode: type === "number" && "decimal",
        placeholder: blank,
      });
      const classes = [type === "tick" && "tick", wide && "wide", type === "angle" && "first"];
      const texts = type === "tick" ? [input, label] : [label, input];
      return [
        html("label", { class: classes.filter(Boolean).join(" ") }, ...texts),
        type === "angle" && this.#button("Point on the map", () => this.#desk.aim(key), { class: false }),
        key === "map" && this.#mapChoice(id),
      ];
    });
  }

  /**
   * Offers the ROS maps that are near by, and that no floor has yet.
   * @param {number} id
   */
  #mapChoice(id) {
    const taken = this.#draft.all("floors").map(({ values }) => values.map);
    const choose = (/** @type {string} */ map) => () =>
      this.#desk.act(() => Object.assign(this.#draft.find(id)?.values ?? {}, { map }));
    const maps = this.#maps.toSorted((a, b) => Number(taken.includes(a)) - Number(taken.includes(b)));
    const buttons = maps.map((map) => this.#button(map, choose(map), { class: false }));
    return html("div", { class: "wide maps", role: "group", "aria-label": "Maps near by" }, ...buttons);
  }

  /**
   * Lets a stop be given to another lift.
   * @param {Part} stop
   */
  #liftChoice({ id, floor }) {
    const choice = html(
      "select",
      { id: "field-lift" },
      html("option", { value: "" }, "this lift"),
      ...liftsNotOn(this.#draft, floor).map((lift) => html("option", { value: lift.id }, lift.name)),
      html("option", { value: 0 }, "a new lift"),
    );
    choice.addEventListener("change", () => {
      const { points, values } = structuredClone(this.#draft.find(id)) ?? {};
      let moved = id;
      this.#desk.act(() => {
        const lift = Number(choice.value) || addLift(this.#draft).id;
        moved = this.#draft.add("stops", { floor, lift, points, values }).id;
        this.#draft.remove(id);
      });
      this.#desk.select(moved);
    });
    return html("label", { class: "wide" }, "This stop belongs to", choice);
  }

  /** @param {Part} part */
  #position({ id, kind, points }) {
    const inputs = points.flatMap((_, i) =>
      ["x", "y"].map((axis, j) => {
        const input = this.#input(
          id,
          `${axis}${i + 1}`,
          (part) => part.points[i][j],
          (part, { value }) => (part.points[i][j] = value),
        );
        return html("label", {}, `${pointName(kind, i)}${axis}, m`, input);
      }),
    );
    return html("details", { class: "wide" }, html("summary", {}, "Position"), html("div", {}, ...inputs));
  }
}
