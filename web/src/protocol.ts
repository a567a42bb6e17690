// What the page and the Rust side say to each other. crates/browser has the same types.

export type Side = 0 | 1;
export type Engine = "alphabeta" | "rollouts" | "net" | "hybrid";

export interface GameDescription {
  name: string;
  title: string;
  sides: [string, string];
  record_extension: string;
  has_net: boolean;
  strongest_player: Engine;
}

export interface RunDescription {
  name: string;
  game: string;
}

export interface Site {
  has_server: boolean;
  games: GameDescription[];
  runs: RunDescription[];
}

/** A game so far: the text of its first position, and its moves in coordinates. */
export interface Line {
  start: string;
  moves: string[];
}

export interface Piece {
  side: Side;
  kind: string;
}

export interface Cell {
  column: number;
  row: number;
  name: string;
  shade: number;
  piece: Piece | null;
}

/** A legal move. Cells go by their place in the view's list. */
export interface Gesture {
  text: string;
  recorded: string;
  from: number | null;
  to: number;
  arrivals: [number, Piece][];
}

export interface View extends Line {
  recorded: string[];
  first_move_number: number;
  first_mover: Side;
  ply: number;
  position: string;
  mover: Side;
  ending: string | null;
  legal: Gesture[];
  changed: number[];
  check: number | null;
  is_hexagonal: boolean;
  has_armies: boolean;
  cells: Cell[];
  columns: string[];
  block: number | null;
  block_owners: (Side | null)[];
  kinds: string[];
}

export type Tag = [name: string, value: string];

/** A remark is a program's comment. A variation is kept as a note only if its moves cannot be played. */
export interface Note {
  kind: "mark" | "comment" | "remark" | "variation";
  text: string;
}

/** A move of a tree. The first node is the position before any, and a node's first child continues its line. */
export interface FlatNode {
  /** Its place in the list, which is an earlier one. */
  parent: number | null;
  text: string;
  recorded: string;
  /** What is said before a variation's first move. */
  preface?: Note[];
  notes?: Note[];
}

export interface LoadedGame extends Line {
  nodes: FlatNode[];
  closing_notes: Note[];
  tags: Tag[];
  result: string;
}

/** A game of a file, or why that one cannot be read. */
export type Entry = LoadedGame | { fault: string };

export interface Analysis {
  /** Values are for the side to move. `score` is what it expects, from 0 to 1. */
  lines: {
    first: string;
    text: string;
    outlook: string;
    score: number;
    chances: [number, number, number] | null;
  }[];
  depth: number;
  nodes: number;
  ms: number;
}

export interface SearchTerms {
  engine: Engine;
  /** RUN/CHECKPOINT, or a checkpoint of the first run that is served. The game's shipped net if absent. */
  net?: string;
  ms: number;
  nodes?: number;
  lines?: number;
  /** The one move to search. */
  only?: string;
}

/** What each question takes, and what it gives. */
export interface Questions {
  view: [{ ply?: number }, View];
  read: [{ text: string }, Entry[]];
  write: [{ tags: Tag[]; resigned: Side | null; nodes?: FlatNode[]; closing_notes?: Note[] }, string];
  think: [SearchTerms, Analysis];
  policy: [{ net?: string }, Record<string, number>];
}

export interface Request extends Partial<Line> {
  game: string;
  ask: { for: keyof Questions; engine?: Engine; net?: string };
}

export interface Rating {
  iteration: number;
  elo: number;
  elo_error: number;
  nearest_rung: number;
  at_least?: boolean;
}

export interface IterationMetrics {
  iteration: number;
  games: number;
  seconds: number;
  endings: Record<string, number>;
  value_loss: number | null;
  policy_loss: number | null;
  held_out_value_loss: number | null;
  held_out_policy_loss: number | null;
  simulations_per_s?: number;
}

export interface GateMetrics {
  baseline_version: number;
  iteration: number;
  seconds: number;
  gate_games: number;
  candidate_score: number;
  verdict: string;
  promoted: boolean;
  waiting?: boolean;
  candidate: Rating | null;
  best: Rating | null;
  rung_elos: number[];
}

export interface Progress {
  name: string;
  /** Whether a trainer holds the run. */
  is_training: boolean;
  has_hybrid: boolean;
  checkpoints: string[];
  idle_seconds: number | null;
  iterations: IterationMetrics[];
  gates: GateMetrics[];
  /** Sentences on how strong the best net is. */
  standing: string[];
}
