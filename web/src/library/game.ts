// A game as the library keeps it. docs/formats.md describes the format.

import { DEFAULT_LEVEL, type Seat, seatName } from "../play/levels";
import type { GameDescription, LoadedGame, Note, Tag, View } from "../protocol";
import { MoveTree, ROOT, type StoredNode } from "./tree";

export const VERSION = 2;

export interface StoredGame {
  version: typeof VERSION;
  id: string;
  /** The name of its rules. */
  game: string;
  /** Milliseconds since 1970. */
  created: number;
  changed: number;
  start: string;
  nodes: StoredNode[];
  tags: Tag[];
  closingNotes: Note[];
  seats: [Seat, Seat];
  /** RUN/CHECKPOINT, "" for the shipped net by choice, or null where there was no choice. */
  net: string | null;
  isFlipped: boolean;
  /** While paused no engine moves, and a person may move for either side. */
  isPaused: boolean;
}

/** What a new game takes over from the one before. */
export type Setup = Pick<StoredGame, "seats" | "net" | "isFlipped">;

export function defaultSetup(game: GameDescription, net: string | null): Setup {
  const person: Seat = { player: "person", level: DEFAULT_LEVEL };
  const opponent: Seat = { player: game.has_net ? "vibria" : "alphabeta", level: DEFAULT_LEVEL };
  if (net) opponent.player = "net";
  return { seats: [person, opponent], net, isFlipped: false };
}

export function newGame(game: string, { seats, net, isFlipped }: Setup): StoredGame {
  const now = Date.now();
  return {
    version: VERSION,
    // `randomUUID` is closed to pages that are not served securely.
    id: crypto.getRandomValues(new Uint32Array(3)).join("-"),
    game,
    created: now,
    changed: now,
    start: "startpos",
    nodes: [ROOT],
    tags: [],
    closingNotes: [],
    seats,
    net,
    isFlipped,
    isPaused: false,
  };
}

/** Whether there is nothing in it to lose. */
export function isBlank({ start, nodes, tags }: StoredGame): boolean {
  return start === "startpos" && nodes.length === 1 && !nodes[0]?.notes?.length && tags.length === 0;
}

export function hasSameRecord(one: StoredGame, other: StoredGame): boolean {
  const record = ({ game, start, nodes, tags, closingNotes }: StoredGame): string =>
    JSON.stringify([game, start, nodes, tags, closingNotes]);
  return one.nodes.length === other.nodes.length && record(one) === record(other);
}

export function withRecord(blank: StoredGame, record: LoadedGame): StoredGame {
  const tree = new MoveTree(record.nodes);
  tree.mainEnd.result = record.result;
  const { start, tags, closing_notes: closingNotes } = record;
  const game = { ...blank, start, nodes: tree.flatten(), tags, closingNotes };
  return { ...game, isPaused: !isBlank(game) };
}

/** A line with no variations or notes, as a record. */
export function recordOfLine(view: View): LoadedGame {
  const tree = new MoveTree([ROOT]);
  tree.add(view);
  const { start, moves } = view;
  return { start, moves, nodes: tree.flatten(), closing_notes: [], tags: [], result: "*" };
}

export function tag({ tags }: { tags: Tag[] }, name: string): string | undefined {
  return tags.find(([key, value]) => key === name && !/^[?.\s]*$/.test(value))?.[1];
}

/** How a record says that its game ended, in the most detail that it has. */
export function endingOf(game: { tags: Tag[] }): string | undefined {
  return tag(game, "TerminationDetails") ?? tag(game, "Termination");
}

/** The players that a record names, as in "Morphy – Anderssen". */
export function namedPlayers(game: { tags: Tag[] }): string {
  return [tag(game, "White"), tag(game, "Black")].filter(Boolean).join(" – ");
}

/** Those, or else the ones who have the seats. */
export function players(game: StoredGame): string {
  return namedPlayers(game) || game.seats.map((seat) => seatName(seat, game.net)).join(" – ");
}
