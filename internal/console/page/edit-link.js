// Checks and saves the editor's draft, and takes in changes to the files. One request follows another, so
// that each starts from what the last has left.

import { indexed } from "./edit-draft.js";
import { Refusal, ask, describe, pause } from "./source.js";

export class Link {
  #draft;
  #revision;
  #queue = Promise.resolve();
  #checks = 0;

  /**
   * @param {import("./edit-draft.js").Draft} draft
   * @param {SavedSite} saved
   */
  constructor(draft, saved) {
    this.#draft = draft;
    this.#revision = saved.revision;
    draft.rebase(saved.marks);
  }

  /**
   * @template T
   * @param {() => Promise<T>} request
   */
  #inTurn(request) {
    const done = this.#queue.then(request);
    this.#queue = done.then(
      () => {},
      () => {},
    );
    return done;
  }

  /** @param {SavedSite} saved */
  #take({ marks, revision }) {
    this.#revision = revision;
    this.#draft.rebase(marks);
  }

  /**
   * Takes in the files' marks if they have another revision, and returns whether they had.
   * @param {string} revision
   */
  async follow(revision) {
    if (revision === this.#revision) return false;
    await this.#inTurn(async () => this.#take(await ask("marks")));
    return true;
  }

  /**
   * Returns what is wrong with the draft, or nothing if another check has been asked for meanwhile.
   * @param {string} model
   * @returns {Promise<Findings | undefined>}
   */
  async check(model) {
    const number = ++this.#checks;
    await pause(250); // debounce typing and dragging
    const findings = await this.#inTurn(async () => {
      if (number !== this.#checks) return undefined;
      const ids = this.#draft.changed();
      try {
        /** @type {Findings} */
        const found = await ask("check", { changes: this.#draft.changes(ids), model });
        if (found.faults?.some(({ conflict }) => conflict)) this.#take(await ask("marks")); // to offer them
        return { ...found, faults: found.faults?.map((fault) => ({ ...fault, id: ids[fault.change] })) };
      } catch (error) {
        const text = error instanceof Refusal ? error.message : `${describe(error)} to check the changes`;
        return { faults: [{ change: -1, field: "", text, conflict: false }] };
      }
    });
    return number === this.#checks ? findings : undefined;
  }

  /**
   * Saves the draft as it is when its turn comes. What is changed during the save stays unsaved.
   * @returns {Promise<{files: string[], next: string}>}
   */
  save() {
    return this.#inTurn(async () => {
      const sent = indexed(structuredClone(this.#draft.parts));
      const reply = await ask("save", { changes: this.#draft.changes(this.#draft.changed()) });
      this.#draft.base = sent;
      this.#take(reply);
      return reply;
    });
  }
}
