// The forms of the HTTP API that the page reads, as the Go package v1 defines them.

interface Mission {
  id: string;
  name: string;
  status: string;
  reason: string;
  importance: number;
  robot?: string;
  job?: string;
  with?: Record<string, unknown>;
  places?: string[];
  needs?: string[];
  ordered_by?: string;
  ordered_at?: string;
  due_at?: string;
  expected_at?: string;
  ended_at?: string;
  misfit?: string;
  rough?: boolean;
  step?: string;
  trouble?: string;
  cancelling?: boolean;
  prompt?: OpenPrompt;
  load?: { item?: string };
  answers?: { place?: string; choice: string; at?: string }[];
  aboard?: string;
  left_out?: string;
}

interface OpenPrompt {
  id: string;
  robot: string;
  place?: string;
  text: string;
  choices: string[];
}

interface OfferedJob {
  name: string;
  about?: string;
  parameters: OfferedParameter[];
}

interface OfferedParameter {
  name: string;
  type: string;
  options?: string[];
  required: boolean;
  default?: unknown;
}

interface Quote {
  fits: boolean;
  robot?: string;
  expected_at?: string;
  expected_in?: number;
  misfit?: string;
  displaces?: string[];
}

/** What may keep the robots from working. */
interface Team {
  mode: string;
  robots: { name: string; state: string; place?: string; mission?: string; stopped: boolean; paused_by?: string }[];
}

/** The place whose page this is, and who uses it. */
interface OrderDesk {
  place: string;
  by: string;
  /** What the API records as ordered_by. */
  orderer: string;
  mayOrder: boolean;
}
