// What survives a reload, and what a link carries.

import type { GameDescription, Line, Side } from "../protocol";
import { LEVELS, PLAYERS, type Seat } from "./levels";

export interface Saved extends Line {
  /** A loaded record's tags, and the result that it states. */
  tags: [string, string][];
  result: string;
  resigned: Side | null;
  seats: [Seat, Seat];
  isFlipped: boolean;
  /** While paused no engine moves, and a person may move for either side. */
  isPaused: boolean;
}

// Other sites can share this origin, in other folders.
const PREFIX = `vibria-1:${location.pathname.replace(/index\.html$/, "")}:`;

export const NEW_GAME = {
  start: "startpos",
  moves: [],
  tags: [],
  result: "*",
  resigned: null,
  isPaused: false,
} satisfies Partial<Saved>;

function read(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

function isSound(saved: Partial<Saved>): boolean {
  const isSeat = (seat?: Seat): boolean =>
    Object.hasOwn(PLAYERS, seat?.player ?? "") && Object.hasOwn(LEVELS, seat?.level ?? -1);
  return (
    isSeat(saved.seats?.[0]) &&
    isSeat(saved.seats?.[1]) &&
    Array.isArray(saved.tags) &&
    saved.tags.every(Array.isArray)
  );
}

export function restore(game: GameDescription): Saved {
  const opponent: Seat = { player: game.has_net ? "net" : "alphabeta", level: 2 };
  const fresh: Saved = {
    ...NEW_GAME,
    seats: [{ ...opponent, player: "person" }, opponent],
    isFlipped: false,
  };
  const saved = (read(`game:${game.name}`) ?? {}) as Partial<Saved>;
  return isSound(saved) ? { ...fresh, ...saved } : fresh;
}

export function store(game: GameDescription, saved: Saved): void {
  try {
    localStorage.setItem(`${PREFIX}game:${game.name}`, JSON.stringify(saved));
    localStorage.setItem(`${PREFIX}last`, JSON.stringify(game.name));
  } catch {
    // A browser that keeps nothing can still play.
  }
}

export function lastGame(): unknown {
  return read("last");
}

export function linkTo(game: string, { start, moves }: Line): string {
  const fields = new URLSearchParams({
    game,
    ...(start !== "startpos" && { start }),
    ...(moves.length > 0 && { moves: moves.join(" ") }),
  });
  return new URL(`#${fields.toString()}`, location.href).href;
}

/** Reads the address's link, and removes it so that a reload keeps the moves made since. */
export function takeLink(): (Line & { game: string }) | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  const game = fields.get("game");
  if (game === null) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  return {
    game,
    start: fields.get("start") ?? "startpos",
    moves: (fields.get("moves") ?? "").split(" ").filter(Boolean),
  };
}
