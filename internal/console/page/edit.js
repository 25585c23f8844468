// The site editor. It sends each change to Milou to be checked, and saves the site.

import { byId, field, fill, html, notify, refresh, set, stale, svg } from "./dom.js";
import { sentence } from "./format.js";
import { inspect } from "./inspector.js";
import { MapView, outline, pinned } from "./map.js";
import { drawMark, singular } from "./marks.js";
import { Refusal, ask, describe, pause } from "./source.js";

const defaultRadius = 0.3; // m

/** @param {EditOpening} opening */
export async function edit(opening) {
  const editor = new Editor(opening);
  for (; ; await pause(1000)) {
    try {
      const other = "t" in (await ask("frame"));
      if (other && !editor.changed) return location.reload();
      stale(other ? "Milou is now running something else here. Start the editor again to save." : "");
    } catch (error) {
      stale(`${describe(error)}. Your changes stay on this page. Trying again.`);
    }
  }
}

class Editor {
  /** @type {Mark | undefined} */
  #selected;

  /** @type {Point[]} The corners so far of the door or zone that is being drawn. */
  #corners = [];

  /** @type {Draft[]} */
  #undos = [];

  /** @type {Findings | undefined} */
  #findings;

  /** @type {Draft} */
  #draft;
  #saved;
  #doorways;
  #map;
  #checks = 0;

  /** @param {EditOpening} opening */
  constructor({ scene, draft, doorways, models, model }) {
    this.#draft = draft;
    this.#saved = JSON.stringify(draft);
    this.#doorways = doorways;
    this.#map = new MapView(scene);
    this.#map.onClick = (at, hit) => this.#click(at, hit);
    this.#map.onDrag = (at, hit, first) => this.#drag(at, hit, first);
    this.#map.setTools(
      [
        { name: "Select", hint: "Click a mark to change it, or drag its dots." },
        { name: "Place", hint: "Click where the robot is to stop." },
        { name: "Door", hint: "Click a suggested doorway, or a door's two posts." },
        { name: "Zone", hint: "Click each corner, and then the first again." },
        { name: "Dock", hint: "Click where the robot charges." },
      ],
      () => this.#cancelDrawing(),
    );

    fill(
      byId("model"),
      ...models.map((name) => html("option", { value: name, selected: name === model }, name)),
    );
    set(byId("model"), { change: () => this.#check() });
    set(byId("fields"), { submit: (event) => event.preventDefault() });
    set(byId("save"), { click: () => this.#save() });
    set(byId("undo"), { click: () => this.#undo() });
    addEventListener("beforeunload", (event) => this.changed && event.preventDefault());
    addEventListener("keydown", (event) => this.#key(event));

    this.#select(undefined);
    this.#check();
  }

  get changed() {
    return JSON.stringify(this.#draft) !== this.#saved;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const typing = event.target instanceof HTMLInputElement;
    const command = (event.ctrlKey || event.metaKey) && event.key;
    if (command === "s") this.#save();
    else if (command === "z" && !typing) this.#undo();
    else if (event.key === "Escape") this.#cancelDrawing();
    else if (event.key === "Enter" && typing) byId("map").focus();
    else if (event.key === "Delete" && !typing) byId("delete")?.click();
    else return;
    event.preventDefault();
  }

  /** Discards the door or zone that is being drawn. */
  #cancelDrawing() {
    this.#corners = [];
    this.#draw();
  }

  /**
   * @param {Point} at
   * @param {Hit} [hit]
   */
  #click(at, hit) {
    const mark =
      hit?.kind === "places" || hit?.kind === "doors" || hit?.kind === "zones"
        ? this.#draft.marks[hit.index]
        : undefined;
    const tool = this.#map.tool;

    if (tool === "Select" || (tool === "Place" && mark?.kind === "places")) {
      this.#select(mark);
    } else if (tool === "Place") {
      this.#add("places", "place", [at], defaultRadius);
    } else if (tool === "Dock") {
      const place = mark?.kind === "places" ? mark : this.#add("places", "dock", [at], defaultRadius);
      if (place === mark) this.#saveUndo();
      this.#draft.dock = place.name;
      this.#select(place);
      this.#check();
    } else if (hit?.kind === "doorway") {
      this.#add("doors", "door", structuredClone(this.#doorways[hit.index]), 0);
    } else if (tool === "Door" && this.#corners.length === 1) {
      this.#add("doors", "door", [this.#corners[0], at], 0);
    } else if (hit?.kind === "first" && this.#corners.length >= 3) {
      this.#add("zones", "zone", this.#corners, 0);
    } else {
      this.#corners.push(at);
      this.#draw();
    }
  }

  /**
   * @param {Mark["kind"]} kind
   * @param {string} stem
   * @param {Point[]} points
   * @param {number} amount
   */
  #add(kind, stem, points, amount) {
    const taken = new Set(this.#draft.marks.flatMap((mark) => (mark.kind === kind ? [mark.name] : [])));
    let name = stem === "dock" ? stem : `${stem}-1`;
    for (let n = 2; taken.has(name); n++) name = `${stem}-${n}`;

    /** @type {Mark} */
    const mark = { kind, name, was: "", points, amount };
    this.#corners = [];
    this.#change(() => this.#draft.marks.push(mark));
    this.#select(mark);
    field("name").focus({ preventScroll: true });
    field("name").select();
    return mark;
  }

  /**
   * @param {Point} at
   * @param {Hit} hit
   * @param {boolean} first
   */
  #drag(at, { index, corner = 0 }, first) {
    const mark = this.#draft.marks[index];
    if (first) this.#saveUndo();
    mark.points[corner] = at;
    this.#select(mark);
    this.#check();
  }

  #saveUndo() {
    const maxUndos = 200;
    this.#undos = [...this.#undos.slice(-maxUndos), structuredClone(this.#draft)];
  }

  /**
   * Makes a change that can be undone. With rebuildForm, the inspector's form is rebuilt.
   * @param {() => void} make
   */
  #change(make, rebuildForm = false) {
    this.#saveUndo();
    make();
    if (rebuildForm)
      this.#select(this.#selected && this.#draft.marks.includes(this.#selected) ? this.#selected : undefined);
    this.#draw();
    this.#check();
  }

  #undo() {
    this.#draft = this.#undos.pop() ?? this.#draft;
    this.#select(undefined);
    this.#check();
  }

  /** @param {Mark | undefined} mark */
  #select(mark) {
    this.#selected = mark;
    inspect(this.#draft, mark, (make, rebuildForm) => this.#change(make, rebuildForm));
    this.#draw();
  }

  async #check() {
    const number = ++this.#checks;
    set(byId("faults"), { "aria-busy": "true" });
    await pause(250); // debounce typing and dragging
    if (number !== this.#checks) return;

    /** @type {Findings | Error} */
    const result = await ask("check", { draft: this.#draft, model: field("model").value }).catch(
      (error) => error,
    );
    if (number !== this.#checks) return;

    const line = (/** @type {string} */ kind) => (/** @type {string} */ text) =>
      html("li", { class: kind }, sentence(text));
    this.#findings = result instanceof Error ? undefined : result;
    if (result instanceof Error) {
      fill(
        byId("faults"),
        line("bad")(result instanceof Refusal ? `it cannot be saved: ${result.message}` : describe(result)),
      );
    } else {
      const faults = Object.entries(result.unreachable).map(
        ([name, why]) => `it cannot reach ${name}: ${why}`,
      );
      const fine = this.#draft.marks.some((mark) => mark.kind === "places")
        ? `it can reach every place from ${result.from}`
        : "there is no place yet";
      fill(
        byId("faults"),
        ...faults.map(line("bad")),
        faults.length === 0 && line("good")(fine),
        ...result.warnings.map(line("warning")),
      );
    }
    set(byId("faults"), { "aria-busy": false });
    this.#draw();
  }

  async #save() {
    document.body.inert = true; // a change during the save would be lost
    const focused = document.activeElement;
    try {
      /** @type {{draft: Draft, file: string, next: string}} */
      const { draft, file, next } = await ask("save", this.#draft);
      [this.#draft, this.#saved, this.#undos] = [draft, JSON.stringify(draft), []];
      this.#select(undefined);
      this.#check();
      notify(`Saved ${file}.` + (next && ` Next: ${next}`));
    } catch (error) {
      notify(`Not saved: ${describe(error)}`, true);
    }
    document.body.inert = false;
    if (focused instanceof HTMLElement) focused.focus();
  }

  #draw() {
    const { marks, dock } = this.#draft;
    const unreachable = new Set(Object.keys(this.#findings?.unreachable ?? {}));
    const flagged = (/** @type {Mark} */ mark) =>
      mark.kind === "places" && unreachable.has(mark.name.trim().normalize());

    const drawn = marks.map((mark, i) => {
      const group = drawMark(mark, i, dock);
      group.classList.toggle("unreachable", flagged(mark));
      group.classList.toggle("selected", mark === this.#selected);
      if (mark === this.#selected && mark.kind !== "places") {
        group.append(...mark.points.map((point, corner) => pinned(point, handle({ "data-corner": corner }))));
      }
      return group;
    });
    fill(
      this.#map.marks,
      ...drawn.toSorted((a, b) => Number(b.matches(".zones")) - Number(a.matches(".zones"))),
    );
    fill(this.#map.overlay, ...this.#suggestions(), ...this.#unfinished());

    refresh(
      byId("list"),
      [marks.map((mark) => [mark.kind, mark.name, flagged(mark), mark === this.#selected]), dock],
      () =>
        marks.map((mark, i) =>
          html(
            "button",
            {
              class: "entry",
              "aria-current": mark === this.#selected && "true",
              click: () => {
                this.#select(this.#draft.marks[i]);
                field("name").focus();
              },
            },
            html("time", {}, mark.kind === "places" && mark.name === dock ? "dock" : singular[mark.kind]),
            html("span", {}, mark.name),
            flagged(mark) && html("small", { class: "bad" }, "out of reach"),
          ),
        ),
    );

    fill(byId("saved"), this.changed ? "Not saved" : "");
    set(byId("undo"), { disabled: this.#undos.length === 0 });
  }

  /** Returns the doorways that have no door yet. */
  #suggestions() {
    const middle = (/** @type {Point[]} */ [a, b]) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    const doors = this.#draft.marks
      .filter((mark) => mark.kind === "doors")
      .map((mark) => middle(mark.points));

    return this.#doorways.map((posts, i) => {
      const [x, y] = middle(posts);
      return (
        this.#map.tool === "Door" &&
        doors.every((door) => Math.hypot(door[0] - x, door[1] - y) > 0.4) &&
        svg(
          "g",
          {
            class: "doorway",
            "data-kind": "doorway",
            "data-index": i,
            tabindex: 0,
            role: "button",
            "aria-label": `doorway at ${x.toFixed(1)}, ${y.toFixed(1)}`,
          },
          ...["target", "leaf"].map((kind) => svg("polyline", { class: kind, points: outline(posts) })),
        )
      );
    });
  }

  /** Returns the door or zone that is being drawn, and the point that the check starts from. */
  #unfinished() {
    const start = this.#findings?.from && this.#findings.start;
    return [
      start &&
        svg(
          "g",
          { class: "start" },
          pinned(start, svg("circle", { r: 9 }), svg("text", { y: 22 }, "checked from here")),
        ),
      svg("polyline", { class: "sketch", points: outline(this.#corners) }),
      ...this.#corners.map((point, i) => pinned(point, handle(i === 0 ? { "data-kind": "first" } : {}))),
    ];
  }
}

/** @param {Attributes} attributes */
function handle(attributes) {
  return svg(
    "g",
    attributes,
    svg("circle", { class: "target", r: 14 }),
    svg("circle", { class: "handle", r: 5.5 }),
  );
}
