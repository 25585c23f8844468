// The JSON that the page is sent, as the Go packages console, telemetry and siteedit define it.
// A number that is not finite comes as null.

type Point = [x: number, y: number];
type Pose = [x: number, y: number, yaw: number];

interface Ground {
  bounds: [Point, Point];
  layers?: { png: string; origin: Pose; size: Point; truth?: boolean }[];
  walls?: [Point, Point][];
}

interface Floor extends Ground {
  name: string;
}

/** The floor and the rules of a place, a door or a zone. */
interface Traits {
  floor?: string;
  parking?: boolean;
  refuge?: boolean;
  automatic?: boolean;
  one_way?: number;
  speed?: number;
  no_stopping?: boolean;
}

interface Scene extends Ground {
  title: string;
  floors?: Floor[];
  lifts?: { name: string; stops: { floor: string; cabin: Point[]; door: [Point, Point] }[] }[];
  places?: ({ name: string; at: Point; radius: number } & Traits)[];
  doors?: ({ name: string; from: Point; to: Point } & Traits)[];
  zones?: ({ name: string; polygon: Point[]; traversability: number } & Traits)[];
  dock: string;
  robots: Robot[];
  jobs?: Job[];
}

interface Job {
  name: string;
  about: string;
  parameters?: Parameter[];
}

interface Parameter {
  name: string;
  options?: string[];
  required?: boolean;
}

interface Prompt {
  id: string;
  place: string;
  text: string;
  choices: string[];
  time_left: number;
}

interface Load {
  id: string;
  text: string;
  stranded?: string;
}

interface Robot {
  name: string;
  model: string;
  radius: number;
  outline?: Point[];
  sonars?: Pose[];
  cone: number;
  range: number;
  lidar: Pose;
}

interface Opening {
  mode: "live" | "replay" | "edit";
  run: string;
  scene: Scene;
  maps: number;
  paced?: boolean;
  length?: number;
  at?: number;
  began?: number;
  flaw?: string;
}

interface Frame {
  run?: string;
  t: number;
  robots: RobotFrame[];
  world?: {
    shut_doors?: string[];
    obstacles?: { outline?: Point[]; at: Point; radius: number; person?: boolean; floor?: string }[];
  };
  lifts?: LiftState[];
}

interface LiftState {
  name: string;
  floor: string;
  open: boolean;
  holder: string;
  service: string;
  silent?: boolean;
}

interface LiveFrame extends Frame {
  maps: number;
  paused: boolean;
  speed: number;
  entries: number;
  samples: number;
}

interface RobotFrame {
  heard: number;
  pose: Pose;
  truth?: Pose;
  floor?: string;
  true_floor?: string;
  lift?: string;
  learned?: number;
  state: string;
  satisfaction: number;
  adequacy: number;
  goodness: number;
  competence: number;
  conflict: number;
  trouble: string;
  remedy: string;
  to_go: number | null;
  uncertainty: number | null;
  shut_doors?: string[];
  route?: Point[];
  echoes?: (number | null)[];
  hits?: Point[];
  behaviours: Record<string, number>;
  preference: { speeds?: number[]; turns?: number[]; grades?: number[]; chosen: Point };
  hold: string;
  stopped: boolean;
  battery?: number | null;

  mission: string;
  step: string;
  reason: string;
  activity: string;
  pending: number;
  paused_by?: string;
  mode?: string;
  prompt?: Prompt;
  loads?: Load[];
  desires?: Desire[];
  objectives?: { name: string; father: string; text: string; unreachable: string }[];
  activities?: { kind: string; mission: string; step: string; start: number; end: number }[];
}

type Strip = [column: number, row: number, cells: number];

interface Changes {
  learned: number;
  floor?: string;
  cell_size: number;
  gone?: Strip[];
  added?: Strip[];
}

interface Desire {
  id: string;
  name: string;
  lead: string;
  importance: number;
  due: number | null;
  finish: number | null;
  misfit: string;
  paused?: boolean;
}

type Sample = [
  tenths: number,
  robot: number,
  satisfaction: number,
  adequacy: number,
  goodness: number,
  competence: number,
  conflict: number,
];

interface Entry {
  id: number;
  t: number;
  robot: number;
  kind: "decision" | "missed" | "mission" | "robot" | "world";
  title: string;
  reason?: string;
  status?: string;
  final?: boolean;
  outcome?: string;
  trigger?: string;
  options?: {
    mission: string;
    step: string;
    order?: string[];
    value: number;
    cost: number | null;
    chosen: boolean;
  }[];
  adequacy: number;
  trouble?: string;
  related?: number[];
}

interface Past {
  entries: Entry[];
  samples: Sample[];
  first_entry: number;
  first_sample: number;
}

interface Mark {
  kind: "places" | "doors" | "zones";
  name: string;
  points: Point[];
  amount: number;
  traits?: Traits;
}

/** What a click on the map has hit. */
interface Hit {
  kind: string;
  index: number;
  corner?: number;
}

interface Tool {
  name: string;
  hint: string;
}

type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;
type Child = Node | string | false | null | undefined;
