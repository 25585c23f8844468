// The editor's marks, as the files have them and as the user has changed them.

/** @param {Part | undefined} part */
const print = (part) =>
  part &&
  JSON.stringify([
    part.name,
    part.points,
    Object.entries(part.values)
      .filter(([, v]) => v)
      .sort(),
  ]);

/** @type {(a?: Part, b?: Part) => boolean} */
export const same = (a, b) => print(a) === print(b);

/**
 * Gives a mark whatever differs between two versions of it.
 * @param {Part} part
 * @param {Part} from
 * @param {Part} to
 */
export function carryOver(part, from, to) {
  if (from.name !== to.name) part.name = to.name;
  if (String(from.points) !== String(to.points)) part.points = structuredClone(to.points);
  for (const key of Object.keys({ ...from.values, ...to.values })) {
    if ((from.values[key] ?? "") !== (to.values[key] ?? "")) part.values[key] = to.values[key] ?? "";
  }
}

/**
 * Reads a number as Milou does, with a decimal point or a comma. It returns NaN for any other text.
 * @param {string | undefined} typed
 */
export const numberOf = (typed = "") =>
  typed.trim()
    ? Number(
        typed
          .replace(",", ".")
          .replace("−", "-")
          .replace(/(°|deg)\s*$/, ""),
      )
    : NaN;

/** @type {(part: Part) => Point[]} */
export const pointsOf = (part) => part.points.map(([x, y]) => [numberOf(x), numberOf(y)]);

/** @type {(point: Point) => [string, string]} */
export const spell = ([x, y]) => [String(x), String(y)];

/** @type {(parts: Part[]) => Map<number, Part>} */
export const indexed = (parts) => new Map(parts.map((part) => [part.id, part]));

/** @type {(part: Part, all: Map<number, Part>) => SavedMark} */
const markOf = ({ kind, name, floor, lift, points, values }, all) => ({
  kind,
  name: all.get(lift)?.name ?? name,
  floor: all.get(floor)?.name ?? "",
  points,
  values,
});

/** @param {SavedMark} mark */
const identity = ({ kind, name, floor }) =>
  JSON.stringify([kind, name.trim().normalize(), kind === "stops" && floor.trim().normalize()]);

export class Draft {
  /** @type {Part[]} The floors come from the lowest up. */
  parts = [];

  /** @type {Map<number, Part>} The marks that the user's changes were made to. */
  base = new Map();

  /** @type {Map<number, Part>} The marks as the files last had them. */
  #saved = new Map();

  /** @type {Map<number, string[]>} */
  users = new Map();

  #lastId = 0;

  /** @param {number} id */
  find = (id) => this.parts.find((part) => part.id === id);

  /** @param {Kind} kind */
  all = (kind) => this.parts.filter((part) => part.kind === kind);

  /** @param {Part} part */
  nameOf = (part) => (part.lift ? this.find(part.lift)?.name : part.name) ?? "";

  /**
   * @param {Kind} kind
   * @param {Partial<Part>} given
   */
  add(kind, given = {}) {
    const part = { id: ++this.#lastId, kind, name: "", floor: 0, lift: 0, points: [], values: {}, ...given };
    this.parts.push(part);
    return part;
  }

  /**
   * Removes a mark, with all that is on it or belongs to it. A lift goes with its last stop.
   * @param {number} id
   */
  remove(id) {
    const kept = this.parts.filter((part) => ![part.id, part.floor, part.lift].includes(id));
    this.parts = kept.filter((part) => part.kind !== "lifts" || kept.some((stop) => stop.lift === part.id));
  }

  /**
   * Returns a name that no mark of a kind has.
   * @param {Kind} kind
   * @param {string} stem
   */
  freeName(kind, stem, first = `${stem}-1`) {
    const taken = new Set(this.all(kind).map((part) => part.name));
    let name = first;
    for (let n = 2; taken.has(name); n++) name = `${stem}-${n}`;
    return name;
  }

  /** Returns the ids of the marks that have been added, changed or deleted. */
  changed() {
    const now = indexed(this.parts);
    return [...new Set([...now.keys(), ...this.base.keys()])].filter(
      (id) => !same(this.base.get(id), now.get(id)),
    );
  }

  /**
   * @param {number[]} ids
   * @returns {Change[]}
   */
  changes(ids) {
    const [now, floors] = [indexed(this.parts), this.all("floors")];
    return ids.map((id) => {
      const [before, after] = [this.base.get(id), now.get(id)];
      return {
        before: before && markOf(before, this.base),
        after: after && markOf(after, now),
        below: after?.kind === "floors" ? floors[floors.indexOf(after) + 1]?.name : undefined,
      };
    });
  }

  /**
   * Takes in the marks as the files have them now. Whatever the user has changed stays, and so does what it
   * was changed from, so that Milou can tell a conflict.
   * @param {SavedMark[]} marks
   */
  rebase(marks) {
    this.#saved = this.#identify(marks);
    const now = indexed(this.parts);
    for (const [id, saved] of this.#saved) {
      const [base, part] = [this.base.get(id), now.get(id)];
      if (!base) {
        this.base.set(id, structuredClone(saved));
        this.parts.push(structuredClone(saved));
      } else if (part) {
        const [merged, from] = [structuredClone(saved), structuredClone(saved)];
        carryOver(merged, base, part);
        carryOver(from, part, base);
        this.base.set(id, same(merged, saved) ? structuredClone(saved) : from);
        Object.assign(part, merged);
      }
    }

    const gone = [...this.base.values()].filter(({ id }) => !this.#saved.has(id));
    const untouched = new Set(gone.filter((base) => !now.has(base.id) || same(base, now.get(base.id))));
    const ids = new Set([...untouched].map(({ id }) => id));
    const needed = new Set(this.parts.flatMap((part) => (ids.has(part.id) ? [] : [part.floor, part.lift])));
    for (const id of ids) this.base.delete(id);
    this.parts = this.parts.filter(({ id }) => !ids.has(id) || needed.has(id));
  }

  /**
   * Gives marks the ids that they have in the base, or new ones.
   * @param {SavedMark[]} marks
   */
  #identify(marks) {
    const ids = new Map([...this.base.values()].map((part) => [identity(markOf(part, this.base)), part.id]));
    const idOf = (/** @type {SavedMark} */ mark) => {
      const id = ids.get(identity(mark)) ?? ++this.#lastId;
      ids.set(identity(mark), id);
      return id;
    };
    this.users = new Map(marks.map((mark) => [idOf(mark), mark.users ?? []]));

    return indexed(
      marks.map((mark) => ({
        id: idOf(mark),
        kind: mark.kind,
        name: mark.kind === "stops" ? "" : mark.name,
        floor: mark.floor ? idOf({ ...mark, kind: "floors", name: mark.floor }) : 0,
        lift: mark.kind === "stops" ? idOf({ ...mark, kind: "lifts" }) : 0,
        points: mark.points,
        values: mark.values,
      })),
    );
  }

  /**
   * Ends a conflict over a mark, for the user's version or for that of the files.
   * @param {number} id
   * @param {string} field A key or "points", or empty if one side has deleted the mark.
   * @param {boolean} mine
   */
  resolve(id, field, mine) {
    const [saved, base, part] = [this.#saved.get(id), this.base.get(id), this.find(id)];
    if (field && saved && base && part) {
      for (const version of mine ? [base] : [base, part]) {
        if (field === "points") version.points = structuredClone(saved.points);
        else version.values[field] = saved.values[field] ?? "";
      }
      return;
    }

    if (saved) this.base.set(id, structuredClone(saved));
    else this.base.delete(id);

    if (mine) return;
    if (!saved) this.remove(id);
    else if (part) Object.assign(part, structuredClone(saved));
    else this.parts.push(structuredClone(saved));
  }
}
