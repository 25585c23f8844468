// Undoes and redoes the editor's acts. An act holds only what it changed, so it can still be undone after a
// save, and leaves alone what others have changed in the files.

import { carryOver, indexed, same } from "./edit-draft.js";

const maxActs = 500;

/** @typedef {{id: number, index: number, versions: (Part | undefined)[]}} Step A mark, before and after. */

export class History {
  /** @type {Step[][]} */
  undos = [];

  /** @type {Step[][]} */
  redos = [];

  #draft;

  /** The key of the last act, while more may be added to it. */
  #open = "";

  /** @param {import("./edit-draft.js").Draft} draft */
  constructor(draft) {
    this.#draft = draft;
  }

  /**
   * Makes a change. Changes in a row with the same key, such as the letters of a name, are one act.
   * @param {() => void} make
   */
  act(make, key = "") {
    const before = structuredClone(this.#draft.parts);
    make();

    /** @type {Map<number, Step>} */
    const steps = new Map();
    [before, this.#draft.parts].forEach((parts, side) =>
      parts.forEach((part, index) => {
        const step = steps.get(part.id) ?? { id: part.id, index, versions: [undefined, undefined] };
        step.versions[side] = part;
        steps.set(part.id, step);
      }),
    );
    const act = structuredClone([...steps.values()].filter(({ versions }) => !same(...versions)));
    if (act.length === 0) return;

    const last = key && key === this.#open ? this.undos.at(-1) : undefined;
    const [step, earlier] = [act[0], last?.[0].versions[1]];
    if (earlier && step.versions[0] && step.versions[1])
      carryOver(earlier, step.versions[0], step.versions[1]);
    else this.undos = [...this.undos.slice(1 - maxActs), act];
    [this.#open, this.redos] = [key, []];
  }

  /** Ends the last act, so that the next change is another. */
  close() {
    this.#open = "";
  }

  /** Returns the id of a mark that it has changed, or 0. */
  undo = () => this.#play(this.undos, this.redos, 1, 0);

  redo = () => this.#play(this.redos, this.undos, 0, 1);

  /**
   * @param {Step[][]} source
   * @param {Step[][]} sink
   * @param {number} from
   * @param {number} to
   */
  #play(source, sink, from, to) {
    const act = source.pop();
    this.close();
    if (!act) return 0;
    sink.push(act);

    const now = indexed(this.#draft.parts);
    const dropped = new Set(act.flatMap(({ id, versions }) => (versions[to] ? [] : [id])));
    const parts = this.#draft.parts.filter(({ id }) => !dropped.has(id));
    for (const { id, index, versions } of act.toSorted((a, b) => a.index - b.index)) {
      const [part, old, wanted] = [now.get(id), versions[from], versions[to]];
      if (wanted && old && part) carryOver(part, old, wanted);
      else if (wanted && !old && !part) parts.splice(index, 0, structuredClone(wanted));
    }
    this.#draft.parts = parts;
    return (act.find(({ versions }) => versions[to]?.points.length) ?? act[0]).id;
  }
}
