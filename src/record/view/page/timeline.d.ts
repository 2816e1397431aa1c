// The JSON of `Timeline` in ../timeline.rs, which explains the fields.
// An index is a process's place in `ids`.

export interface Timeline {
  title: string;
  options: string;
  verdict: string;
  explanation: string;
  headlines: Remark[];
  looks: Looks;
  unit: "round" | "step";
  topology: "ring" | "complete" | "graph";
  ids: string[];
  names: string[];
  links: Link[];
  weights: string[];
  end: number;
  moments: number[];
  lulls: Lull[];
  kinds: Kind[];
  flights: Flight[];
  steps: Step[];
  lives: Span[][];
  standings: Standing[];
  states: State[][];
  timers: (Period & { name: string; due: number })[][];
  dots: Dot[];
  milestones: Milestone[];
  phases: { number: number; time: number }[];
  tree_links: TreeLink[];
  defeats: Defeat[];
  pauses: Pause[];
  partitions: Partition[];
  link_faults: LinkFault[];
  process_faults: ProcessFault[];
  clocks: { index: number; at_moments: number[] }[];
  overlaps: (Period & { text: string })[];
  operations: Operation[];
  elected: { time: number; index: number } | null;
  failure: Failure | null;
}

/** ../looks.rs has the names of the statuses, dots, marks, harms and bars. Only those that occur are here. */
export interface Looks {
  palette: Record<
    "ink" | "slate" | "muted" | "grey" | "pale" | "red" | "grid" | "pause",
    string
  > & {
    star: number;
    sides: string[];
    border: Stroke;
    dropped: number[];
    copy: number[];
  };
  statuses: Record<string, { row: Stroke; node: Shape; ink: string; rank: number }>;
  dots: Record<string, { name: string; shape: Shape; news: string | null }>;
  marks: Record<string, { colour: string; head: Shape | null }>;
  harms: Record<string, Stroke>;
  bars: Record<string, { name: string; fill: string; edge: Stroke }>;
}

export interface Stroke {
  colour: string;
  width: number;
  dashes: number[];
}

export interface Shape {
  corners: number;
  angle: number;
  fill: string;
  edge: Stroke;
}

export interface Remark {
  time: number;
  text: string;
}

export type Link = [number, number];

export interface Lull {
  from: number;
  until: number;
  start: number;
  end: number;
}

export interface Kind {
  name: string;
  colour: string;
  corners: number;
}

export interface Flight {
  from: number;
  to: number;
  number: number;
  sent: number;
  ended: number | null;
  kind: number;
  text: string;
  way: number;
  origin: number | null;
  lane: number;
  is_copy?: true;
  is_dropped?: true;
  fate: string;
  mark?: string;
  later?: Fate;
}

export interface Fate {
  time: number;
  fate: string;
  mark?: string;
}

export interface Step {
  time: number;
  index: number;
  got: number | null;
  deeds: (number | string)[];
}

export interface Standing {
  status: string;
  name: string;
  colour?: string;
}

export interface Span extends Standing {
  from: number;
  caption: string;
  term: string | null;
}

export interface State {
  from: number;
  values: [string, string][];
}

export interface Dot {
  time: number;
  index: number;
  kind: string;
  label: string;
  room: number | null;
  text: string;
}

export interface Milestone {
  time: number;
  index: number;
  text: string;
  is_bold: boolean;
}

export interface TreeLink extends Period {
  link: Link;
  reach: "parent" | "half" | "whole";
  root: number | null;
}

export interface Defeat {
  time: number;
  index: number;
  text: string;
}

export interface Period {
  from: number;
  until: number | null;
}

export interface Pause extends Period {
  index: number;
}

export interface Partition extends Period {
  text: string;
  groups: number[][];
}

export interface LinkFault extends Period {
  text: string;
  link: Link;
  is_one_way: boolean;
  harm: string;
}

export interface ProcessFault extends Period {
  index: number;
  text: string;
  harm: string;
}

export interface Failure {
  time: number;
  is_sudden: boolean;
  since: number;
  loops_to: number | null;
  indices: number[];
  story: { number: number; time: number; text: string }[];
  states: string[];
  remarks: Remark[];
}

// What the page and `ringleader play` say to each other. ../../cli/play/exchange.rs explains it.

export type Order =
  | "look"
  | "undo"
  | "redo"
  | "finish"
  | { take: number }
  | { choose: { place: number; value: string } }
  | { search: { reorder: boolean; lose: boolean; crash: boolean; early_timeouts: boolean } };

export interface Answer {
  revision: number;
  timeline: Timeline | null;
  at: number;
  moves: Move[];
  choices: RandomChoice[];
  can_redo: boolean;
  notice: string;
  assumes: string;
}

export interface Move {
  verb: "deliver" | "lose" | "copy" | "fire" | "start" | "crash" | "restart" | "ask" | "give-up";
  index: number;
  from: number | null;
  nth: number;
  timer: string;
  /** What a client would ask for. Its number is in `nth`. */
  operation: string;
}

export interface RandomChoice {
  index: number;
  least: string;
  most: string;
  value: string;
}

/** One operation of a store's client. */
export interface Operation {
  lane: number;
  from: number;
  until: number;
  is_open: boolean;
  labels: [string, string];
  text: string;
  kind: string;
  is_blamed: boolean;
}
