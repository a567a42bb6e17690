// Moves the games of release 1, which kept one of each kind in `localStorage`, into the library.

import { type Desk, Refusal } from "../backend/desk";
import { causeOf } from "../format";
import { notify } from "../notice";
import type { GameDescription, Line, Side, Tag } from "../protocol";
import { isBlank, newGame, recordOfLine, type Setup, type StoredGame, withRecord } from "./game";
import { type Library, SITE_FOLDER } from "./library";
import { MoveTree } from "./tree";

const PREFIX = `vibria-1:${SITE_FOLDER}:`;

interface Saved extends Line, Pick<StoredGame, "seats" | "isFlipped" | "isPaused"> {
  tags: Tag[];
  result: string;
  resigned: Side | null;
}

function read(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

async function convert(desk: Desk, name: string, saved: Saved, net: Setup["net"]): Promise<StoredGame> {
  const view = await desk.ask("view", name, saved, {});
  const record = { ...recordOfLine(view), tags: saved.tags, result: saved.result };
  const game = withRecord(newGame(name, { ...saved, net }), record);
  const tree = new MoveTree(game.nodes);
  tree.mainEnd.resigned = saved.resigned ?? undefined;
  return { ...game, nodes: tree.flatten(), isPaused: saved.isPaused };
}

/** An old game is removed only once the library has it. */
export async function migrate(
  library: Library,
  desk: Desk,
  games: GameDescription[],
  netOf: (game: GameDescription) => Setup["net"],
): Promise<void> {
  const last = read("last");
  // The newest game is the one that opens.
  for (const game of games.toSorted((a, b) => Number(a.name === last) - Number(b.name === last))) {
    const key = `game:${game.name}`;
    const saved = read(key) as Partial<Saved> | null;
    if (!Array.isArray(saved?.seats) || !Array.isArray(saved.tags)) continue;
    try {
      const converted = await convert(desk, game.name, saved as Saved, netOf(game));
      if (!isBlank(converted)) await library.add(converted);
      localStorage.removeItem(PREFIX + key);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof DOMException)) throw error;
      notify(
        `An earlier game of ${game.title} could not be opened, and is left as it was. ${causeOf(error)}`,
      );
    }
  }
}
