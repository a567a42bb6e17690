// Judges every move of a game's main line.

import { lineTo, type MoveNode } from "../library/tree";
import type { Analysis, SearchTerms, Side } from "../protocol";
import type { GameSession } from "./session";

const SIMULATIONS = 1500;
const ALPHABETA_NODES = 20_000;
const MAX_SEARCH_MS = 400;

/** What a move is called if it lowers its side's expected score by this much, as in `vibria analyse --record`. */
const FAULTS = [
  { name: "blunder", minLoss: 0.2 },
  { name: "mistake", minLoss: 0.1 },
  { name: "inaccuracy", minLoss: 0.05 },
];

export interface Judgement {
  /** The moves before it. */
  before: string[];
  move: string;
  mover: Side;
  /** The mover's expected score with the best move, and with this one. */
  possible: number;
  actual: number;
  best: Analysis["lines"][number];
  fault?: string;
}

async function judge(
  session: GameSession,
  before: string[],
  move: string,
  signal: AbortSignal,
): Promise<Judgement> {
  const line = { start: session.view.start, moves: before };
  const terms: SearchTerms = session.hasNet
    ? { engine: "net", nodes: SIMULATIONS, ms: MAX_SEARCH_MS }
    : { engine: "alphabeta", nodes: ALPHABETA_NODES, ms: MAX_SEARCH_MS };
  const [best] = (await session.search(terms, signal, line)).lines;
  // Searching the move from the same side keeps the two values comparable.
  const [played] =
    best?.first === move ? [best] : (await session.search({ ...terms, only: move }, signal, line)).lines;
  if (!best || !played) throw new Error("the engine gave no value to judge by");
  const fault = FAULTS.find(({ minLoss }) => best.score - played.score >= minLoss)?.name;
  const mover = (session.view.first_mover + before.length) % 2 === 0 ? 0 : 1;
  return { before, move, mover, possible: best.score, actual: played.score, best, fault };
}

/** A review of one game by one net. It keeps its judgements as the game goes on. */
export class Review {
  private readonly known = new Map<string, Judgement>();

  constructor(
    readonly session: GameSession,
    readonly net = session.net,
  ) {}

  /** The main line's moves so far as they are judged, each with its judgement. */
  judged(): [MoveNode, Judgement][] {
    const judged: [MoveNode, Judgement][] = [];
    let key = "";
    for (const node of lineTo(this.session.open.tree.mainEnd)) {
      key += ` ${node.text}`;
      const judgement = this.known.get(key);
      if (!judgement) break;
      judged.push([node, judgement]);
    }
    return judged;
  }

  /** Judges those of these moves that it has not yet. */
  async extend(moves: string[], signal: AbortSignal, onJudged: () => void): Promise<void> {
    let key = "";
    for (const [ply, move] of moves.entries()) {
      key += ` ${move}`;
      if (this.known.has(key)) continue;
      this.known.set(key, await judge(this.session, moves.slice(0, ply), move, signal));
      onJudged();
    }
  }
}
