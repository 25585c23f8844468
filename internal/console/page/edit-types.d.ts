// The editor's JSON, as the Go package siteedit defines it, and the page's own form of it.

type Kind = "site" | "battery" | "floors" | "lifts" | "stops" | "places" | "doors" | "zones";

/** A mark as Milou sends it and takes it. Its values are text, as they are typed. */
interface SavedMark {
  kind: Kind;
  name: string;
  floor: string;
  points: [string, string][];
  values: Record<string, string>;
  users?: string[];
}

/** A mark on the page. It refers to its floor and its lift by id, so that they can be renamed. 0 is none. */
interface Part {
  id: number;
  kind: Kind;
  name: string;
  floor: number;
  lift: number;
  points: [string, string][];
  values: Record<string, string>;
}

interface Change {
  before?: SavedMark;
  after?: SavedMark;
  below?: string;
}

interface SavedSite {
  marks: SavedMark[];
  revision: string;
}

interface EditOpening extends Opening, SavedSite {
  models: string[];
  model: string;
  rosMaps: string[];
}

interface Fault {
  change: number;
  field: string;
  text: string;
  conflict: boolean;

  /** The page adds the id of the mark that the change was made to. */
  id?: number;
}

interface Findings {
  faults?: Fault[];
  warnings?: string[];
  unreachable?: Record<string, string>;
  start?: Point;
  floor?: string;
  from?: string;
}

/** What the editor's panels can have done. */
interface Desk {
  select(id: number): void;

  /** Makes a change that can be undone. Changes in a row with the same key are one act. */
  act(make: () => void, key?: string): void;

  /** Has the next click on the map give an angle of the selected mark. */
  aim(key: string): void;

  addFloor(below: boolean): void;
}
