// Who can take a side, and how hard an engine tries.

import type { Engine, GameDescription, SearchTerms } from "../protocol";
import { splitNet } from "../runs";

export const PLAYERS = {
  person: "Person",
  vibria: "Vibria",
  net: "Net",
  hybrid: "Hybrid",
  alphabeta: "Alpha-beta",
  rollouts: "Rollouts",
};

export interface Seat {
  player: keyof typeof PLAYERS;
  level: number;
}

interface Level {
  name: string;
  ms: number;
  /** For a tree search. Alpha-beta gets more. */
  simulations?: number;
  /** The share of its moves that are random, since even the shortest search beats a beginner. */
  slips?: number;
}

const FULL_STRENGTH: Level = { name: "Full strength", ms: 4000 };
/** About 500 Elo apart for the C'escacs net; docs/browser.md has their ratings. */
export const LEVELS: Level[] = [
  { name: "Beginner", ms: 1000, simulations: 1, slips: 0.2 },
  { name: "Novice", ms: 1000, simulations: 4, slips: 0.07 },
  { name: "Casual", ms: 1000, simulations: 12, slips: 0.02 },
  { name: "Club", ms: 1000, simulations: 35 },
  { name: "Strong", ms: 1500, simulations: 110 },
  { name: "Expert", ms: 2000, simulations: 700 },
  FULL_STRENGTH,
];
export const DEFAULT_LEVEL = 2;
const NODES_PER_SIMULATION = 10;

/** Vibria is the net, by which the levels are spaced, and at full strength the game's strongest player. */
export function engineOf({ player, level }: Seat, game: GameDescription, net?: string): Engine | undefined {
  if (player === "person") return undefined;
  if (player !== "vibria") return player;
  // Only the shipped net has been measured.
  return LEVELS[level] === FULL_STRENGTH && !net ? game.strongest_player : "net";
}

export function slips(level: number): boolean {
  return Math.random() < (LEVELS[level]?.slips ?? 0);
}

export function searchTerms(engine: Engine, level: number): SearchTerms {
  const { ms, simulations } = LEVELS[level] ?? FULL_STRENGTH;
  // A search of varying size does not play the same game every time.
  const scale =
    (engine === "alphabeta" || engine === "hybrid" ? NODES_PER_SIMULATION : 1) * (0.7 + 0.6 * Math.random());
  return { engine, ms, nodes: simulations && Math.round(simulations * scale) };
}

/** "iteration 57 of a", for `runs/a/000057`. The folders above the run have no place in a record that is shared. */
export function netName(net: string, hasFolders = false): string {
  const [run, checkpoint] = splitNet(net);
  const which = /^\d/.test(checkpoint) ? `iteration ${Number(checkpoint)}` : checkpoint;
  return `${which} of ${hasFolders ? run : run.split("/").at(-1)}`;
}

export function seatName({ player, level }: Seat, net: string | null): string {
  if (player === "person") return PLAYERS.person;
  const terms = [LEVELS[level]?.name];
  if (player === "net" || player === "hybrid" || (player === "vibria" && net))
    terms.push(net ? netName(net) : "shipped");
  return `${PLAYERS[player]} (${terms.join(", ")})`;
}
