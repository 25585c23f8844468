// The forms of the HTTP API that only the Operate view reads, as the Go package v1 defines them.

interface Overview {
  now: string;
  last_event: number;
  site: string;
  alerts: Alert[];
  mode: { mode: string };
  robots: Member[];
  lifts: { name: string; service: string; floor?: string; open: boolean; holder?: string }[];
  docks: { name: string; floor?: string; robot?: string }[];
  loads: BookedLoad[];
  closures: { name: string; by: string; until?: string }[];
  learned: Learned[];
  pending: number;
}

interface Alert {
  id: string;
  kind: string;
  urgent: boolean;
  text: string;
  remedy: string;
  robot?: string;
  closed?: string;
  load?: BookedLoad;
  prompt?: OpenPrompt;
}

interface Member {
  name: string;
  state: string;
  where?: { floor?: string; x: number; y: number };
  yaw: number;
  place?: string;
  lift?: string;
  mission?: string;
  step?: string;
  activity?: string;
  adequacy: number;
  battery?: number;
  trouble?: string;
  stopped: boolean;
  paused_by?: string;
}

interface BookedLoad {
  id: string;
  robot: string;
  mission: string;
  item?: string;
  from?: string;
  to?: string;
  since?: string;
  unsure?: boolean;
  stranded?: string;
}

interface Learned {
  id: string;
  robots: string[];
  floor?: string;
  gone: number;
  added: number;
}

interface Mission {
  importance: number;
  released_at?: string;
  due_at?: string;
  calendar?: string;
  every?: number;
  times?: number;
  rounds?: number;
  missed?: number;
}

/** The site as the Operate view needs it. */
interface OperatedSite {
  scene: Scene;
  jobs: OfferedJob[];
}

/** A row of a list, and the function that brings it up to date. */
interface LiveRow<Item> {
  element: HTMLElement;
  draw: (item: Item) => void;
}
