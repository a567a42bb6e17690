// The games that this browser keeps, which all its tabs share.

import { createStore, del, get, update, values } from "idb-keyval";
import { type StoredGame, VERSION } from "./game";

/** Other sites can share this origin, in other folders. */
export const SITE_FOLDER = location.pathname.replace(/index\.html$/, "");

export class Library {
  private readonly store = createStore(`vibria:${SITE_FOLDER}`, "games");
  private readonly otherTabs = new BroadcastChannel(`vibria:${SITE_FOLDER}`);

  /** Calls back with the identity of each game that another tab changes. */
  watch(onChange: (id: string) => void): void {
    this.otherTabs.addEventListener("message", (event: MessageEvent<string>) => onChange(event.data));
  }

  async get(id: string): Promise<StoredGame | undefined> {
    return get<StoredGame>(id, this.store);
  }

  /** The most recently changed first. */
  async all(): Promise<StoredGame[]> {
    const games = await values<StoredGame>(this.store);
    return games.filter(({ version }) => version === VERSION).sort((a, b) => b.changed - a.changed);
  }

  /** Changes a game as it is stored now, in one transaction, so that no tab writes over what another has added. */
  async change(id: string, edit: (stored?: StoredGame) => StoredGame): Promise<void> {
    await update(id, edit, this.store);
    this.otherTabs.postMessage(id);
  }

  async add(game: StoredGame): Promise<void> {
    await this.change(game.id, () => game);
  }

  async delete(id: string): Promise<void> {
    await del(id, this.store);
    this.otherTabs.postMessage(id);
  }
}
