// The site editor. It joins the draft, the map and the panels, and has Milou check each change.

import { byId, field, fill, html, notify, refresh, set, stale } from "./dom.js";
import { Canvas } from "./edit-canvas.js";
import { Draft } from "./edit-draft.js";
import { Form } from "./edit-form.js";
import { History } from "./edit-history.js";
import { Link } from "./edit-link.js";
import { showFindings, showFloors, showList } from "./edit-panels.js";
import { addFloor } from "./edit-tools.js";
import { ask, describe, pause } from "./source.js";

/** @param {EditOpening} opening */
export async function edit(opening) {
  await new Promise((load) =>
    document.head.append(html("link", { rel: "stylesheet", href: "edit.css", load, error: load })),
  );
  const editor = new Editor(opening);
  for (; ; await pause(1000)) {
    try {
      const { revision } = await ask("frame");
      if (!revision && !editor.changed) return location.reload();
      if (revision) await editor.follow(revision);
      stale(revision ? "" : "Milou is now running something else here. Start the editor again to save.");
    } catch (error) {
      stale(`${describe(error)}. Your changes stay on this page. Trying again.`);
    }
  }
}

/** @implements {Desk} */
class Editor {
  #draft = new Draft();
  #history = new History(this.#draft);
  #link;
  #canvas;
  #form;
  #selected = 0;

  /** @type {Findings} */
  #findings = {};

  /** @param {EditOpening} opening */
  constructor(opening) {
    this.#link = new Link(this.#draft, opening);
    this.#form = new Form(this.#draft, this, opening.rosMaps);
    this.#canvas = new Canvas(this.#draft, this, opening.scene);
    this.#canvas.onChange = () => this.#draw();
    this.#canvas.onAdd = (part) => this.#name(part);

    const models = opening.models.map((name) =>
      html("option", { selected: name === opening.model, value: name }, name),
    );
    set(fill(byId("model"), ...models), { change: () => this.#check() });
    set(byId("level"), { change: () => this.select(Number(field("level").value)) });
    set(byId("add-floor"), { click: () => this.addFloor(false) });
    set(byId("fields"), { focusout: () => this.#history.close() });
    set(byId("save"), { click: () => this.#save() });
    set(byId("undo"), { click: () => this.#undo() });
    set(byId("redo"), { click: () => this.#replayed(this.#history.redo()) });
    addEventListener("beforeunload", (event) => this.changed && event.preventDefault());
    addEventListener("keydown", (event) => this.#key(event) && event.preventDefault());
    this.#check();
  }

  get changed() {
    return this.#canvas.sketch.points.length > 0 || this.#draft.changed().length > 0;
  }

  /** @param {string} revision That of the files now. */
  async follow(revision) {
    if (await this.#link.follow(revision)) this.#check();
  }

  /** @type {Desk["act"]} */
  act(make, key) {
    this.#history.act(make, key);
    this.#check();
  }

  /** @param {number} id */
  select(id) {
    const found = this.#draft.find(id);
    const part = found?.kind === "lifts" ? this.#draft.parts.find(({ lift }) => lift === id) : found;
    this.#canvas.floor = (part?.kind === "floors" ? part.id : part?.floor) || this.#canvas.floor;
    this.#canvas.aiming = "";
    this.#selected = part?.id ?? 0;
    this.#draw();
  }

  /** @param {string} key */
  aim(key) {
    this.#canvas.aiming = key;
    byId("map").focus();
    this.#draw();
  }

  /** @param {boolean} below */
  addFloor(below) {
    this.#canvas.endSketch();
    /** @type {Part[]} */
    const added = [];
    this.act(() => added.push(addFloor(this.#draft, below ? this.#canvas.floor : 0)));
    this.#name(added[0]);
  }

  /**
   * Selects a new mark, so that typing names it. On a touch screen that would put a keyboard over the map,
   * and a stop that joins a lift has its name.
   * @param {Part} part
   */
  #name(part) {
    this.select(part.id);
    const joins = this.#draft.all("stops").some((stop) => stop.lift === part.lift && stop !== part);
    if (joins || matchMedia("(pointer: coarse)").matches) return;
    field("field-name").focus({ preventScroll: true });
    field("field-name").select();
  }

  /**
   * Keys in a field belong to the field, but for Ctrl-S and Enter.
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the editor has handled the key.
   */
  #key(event) {
    const { target, key, shiftKey } = event;
    const command = (event.ctrlKey || event.metaKey) && !event.altKey && key.toLowerCase();
    const typing = target instanceof HTMLInputElement && target.type === "text";
    const inField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;

    if (command === "s") this.#save();
    else if (typing && key === "Enter" && !event.isComposing) byId("map").focus();
    else if (typing) return false;
    else if (command === "z" && !shiftKey) this.#undo();
    else if (command === "z" || command === "y") this.#replayed(this.#history.redo());
    else if (inField) return false;
    else if (key === "Escape") this.#dropSketch();
    else if (key === "Delete" && this.#draft.find(this.#selected)?.points.length) byId("delete").click();
    else return false;
    return true;
  }

  #dropSketch() {
    [this.#canvas.sketch.points, this.#canvas.aiming] = [[], ""];
    this.#draw();
  }

  /** Takes back the last point of what is half drawn, or else the last act. */
  #undo() {
    if (this.#canvas.sketch.points.pop()) this.#draw();
    else this.#replayed(this.#history.undo());
  }

  /** @param {number} id A mark that has been changed by undoing or redoing. */
  #replayed(id) {
    this.select(id);
    this.#check();
  }

  async #check() {
    set(byId("faults"), { "aria-busy": "true" });
    this.#draw();
    const findings = await this.#link.check(field("model").value);
    if (!findings) return;

    this.#findings = findings;
    showFindings(this.#draft, this, findings);
    set(byId("faults"), { "aria-busy": false });
    this.#draw();
  }

  async #save() {
    const { sketch } = this.#canvas;
    if (sketch.points.length > 0 && !sketch.complete)
      return notify(`Not saved: the ${sketch.noun} is half drawn. Finish it, or undo its points.`, true);
    this.#canvas.endSketch();
    this.#history.close();

    try {
      const { files, next } = await this.#link.save();
      notify(`Saved ${files.join(", ")}.` + (next && ` Next: ${next}`));
    } catch (error) {
      notify(`Not saved: ${describe(error)}`, true);
    }
    this.#check();
  }

  #draw() {
    const [selected, findings] = [this.#selected, this.#findings];
    this.#canvas.draw(selected, findings);
    this.#form.show(this.#draft.find(selected), findings.faults ?? []);
    showFloors(this.#draft, this.#canvas.floor);
    showList(this.#draft, this, { floor: this.#canvas.floor, selected, findings });

    const { changed } = this;
    refresh(byId("saved"), changed, () => [changed && "Not saved"]);
    set(byId("undo"), { disabled: this.#history.undos.length + this.#canvas.sketch.points.length === 0 });
    set(byId("redo"), { disabled: this.#history.redos.length === 0 });
  }
}
