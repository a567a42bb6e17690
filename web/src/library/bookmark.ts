// Where this tab is, so that a reload comes back to it whatever other tabs have done.

import { type StoredGame, VERSION } from "./game";
import { SITE_FOLDER } from "./library";

const KEY = `vibria-${VERSION}:${SITE_FOLDER}`;

export interface Bookmark {
  /** The whole game, as the library may lack it. */
  game: StoredGame;
  isUnstored: boolean;
  moves: string[];
}

export function readBookmark(): Bookmark | null {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Bookmark | null;
  } catch {
    return null;
  }
}

export function writeBookmark(bookmark: Bookmark): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(bookmark));
  } catch {
    // A reload then opens the newest game.
  }
}
