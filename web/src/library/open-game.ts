// A tab's copy of one game, kept in step with the library.

import { isBlank, type StoredGame } from "./game";
import type { Library } from "./library";
import { MoveTree } from "./tree";

export type Edit = (game: StoredGame, tree: MoveTree) => void;

function edited(before: StoredGame, edit: Edit): StoredGame {
  const game = structuredClone(before);
  const tree = new MoveTree(game.nodes);
  edit(game, tree);
  return { ...game, nodes: tree.flatten(), changed: Date.now() };
}

export class OpenGame {
  tree: MoveTree;
  /** Whether the browser refused to store it, so that this copy is the only whole one. */
  isUnstored = false;

  constructor(
    private readonly library: Library,
    public stored: StoredGame,
  ) {
    this.tree = new MoveTree(stored.nodes);
  }

  /** Makes a change, and has stored it by the time that it can be shown. A blank game is left out of the library. */
  async edit(edit: Edit): Promise<void> {
    let game = edited(this.stored, edit);
    if (!isBlank(game) || !isBlank(this.stored)) {
      try {
        await this.library.change(game.id, (newest) => {
          if (newest && !this.isUnstored) game = edited(newest, edit);
          return game;
        });
        this.isUnstored = false;
      } catch {
        this.isUnstored = true;
      }
    }
    this.take(game);
  }

  /** Takes in what other tabs have changed. */
  async refresh(): Promise<void> {
    const newest = await this.library.get(this.stored.id).catch(() => undefined);
    if (newest && !this.isUnstored) this.take(newest);
  }

  private take(game: StoredGame): void {
    this.stored = game;
    this.tree = new MoveTree(game.nodes);
  }
}
