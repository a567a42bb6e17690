// Starting, reopening and deleting games. One is on show at a time, and none replaces another.

import { type Desk, Refusal } from "../backend/desk";
import { causeOf } from "../format";
import { readBookmark, writeBookmark } from "../library/bookmark";
import {
  defaultSetup,
  hasSameRecord,
  newGame,
  recordOfLine,
  type Setup,
  type StoredGame,
  withRecord,
} from "../library/game";
import { Library } from "../library/library";
import type { Link } from "../library/link";
import { OpenGame } from "../library/open-game";
import { movesTo } from "../library/tree";
import { migrate } from "../library/version-1";
import { attempt, notify } from "../notice";
import type { GameDescription, LoadedGame } from "../protocol";
import { bestNetOf, isOfRun, type Runs } from "../runs";
import { GameSession } from "./session";

export class Sessions {
  readonly library = new Library();
  current?: GameSession;
  private openings = 0;

  constructor(
    readonly games: GameDescription[],
    readonly desk: Desk,
    private readonly runs: Runs,
    private readonly onChange: () => void,
  ) {
    this.library.watch((id) => {
      if (id === this.current?.open.stored.id) attempt(this.current.refresh());
    });
  }

  /** Comes back to where this tab was, or else to the newest game. A served run's game goes first. */
  async restore(): Promise<void> {
    await migrate(this.library, this.desk, this.games, (game) => this.defaultNet(game));
    const bookmark = readBookmark();
    const newest = (await this.storedGames())[0];
    const first = this.describe(this.runs.all[0]?.game ?? newest?.game ?? this.games[0]?.name ?? "").name;
    try {
      if (bookmark && this.isOffered(bookmark.game)) {
        const open = new OpenGame(this.library, bookmark.game);
        open.isUnstored = bookmark.isUnstored;
        await this.show(open, bookmark.moves);
      } else {
        await this.switchTo(first);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notify(`The last game could not be opened, and is left as it was. ${causeOf(error)}`);
      await this.start(first);
    }
  }

  /** Shows the newest game of a kind, or a new one. */
  async switchTo(name: string): Promise<void> {
    const newest = (await this.storedGames()).find(({ game }) => game === name);
    await (newest ? this.reopen(newest) : this.start(name));
  }

  reopen(game: StoredGame): Promise<void> {
    return this.show(new OpenGame(this.library, game));
  }

  async start(name: string): Promise<void> {
    await this.reopen(newGame(name, await this.setupFor(name)));
  }

  /** Adds a record to the library, unless it is there unchanged, and shows it after these moves or at its end. */
  async load(name: string, record: LoadedGame, moves?: string[]): Promise<void> {
    const game = withRecord(newGame(name, await this.setupFor(name)), record);
    const same = (await this.storedGames()).find((stored) => hasSameRecord(stored, game));
    const open = new OpenGame(this.library, same ?? game);
    await open.edit((stored) => (stored.isPaused = game.isPaused));
    await this.show(open, moves);
  }

  async follow(link: Link): Promise<void> {
    const view = await this.desk.ask("view", this.describe(link.game).name, link, {});
    await this.load(link.game, recordOfLine(view));
  }

  async delete(game: StoredGame): Promise<void> {
    if (game.id === this.current?.open.stored.id) await this.start(game.game);
    await this.library.delete(game.id);
  }

  private describe(name: string): GameDescription {
    const game = this.games.find((offered) => offered.name === name);
    if (!game) throw new Refusal(`there is no game called '${name}' here`);
    return game;
  }

  private isOffered({ game }: StoredGame): boolean {
    return this.games.some(({ name }) => name === game);
  }

  /** A browser that keeps nothing can still play. */
  private async storedGames(): Promise<StoredGame[]> {
    const games = await this.library.all().catch(() => []);
    return games.filter((game) => this.isOffered(game));
  }

  private defaultNet(game: GameDescription): Setup["net"] {
    const run = this.runs.of(game)[0];
    return run ? bestNetOf(run) : null;
  }

  /** The players of the last game of its kind, and their net if it is still on offer. */
  private async setupFor(name: string): Promise<Setup> {
    const game = this.describe(name);
    await this.current?.finish();
    const shown = this.current?.open.stored;
    const last = shown?.game === name ? shown : (await this.storedGames()).find((each) => each.game === name);
    const net = this.defaultNet(game);
    if (!last || !(game.has_net || net)) return defaultSetup(game, net);
    const isOffered = last.net === "" || this.runs.of(game).some((run) => isOfRun(last.net, run));
    return isOffered ? last : { ...last, net };
  }

  private async show(open: OpenGame, moves?: string[]): Promise<void> {
    const opening = ++this.openings;
    const game = this.describe(open.stored.game);
    await open.refresh();
    const node = moves ? open.tree.find(moves) : open.tree.mainEnd;
    const view = await this.desk.ask(
      "view",
      game.name,
      { start: open.stored.start, moves: movesTo(node) },
      {},
    );
    await this.current?.finish();
    if (opening !== this.openings) return;
    if (
      this.current?.open.isUnstored &&
      !confirm("This browser could not store the game on show. Leave it?")
    ) {
      return this.changed();
    }
    this.current = new GameSession(this.desk, game, open, view, () => this.changed());
    this.changed();
  }

  private changed(): void {
    if (!this.current) return;
    const { open, view } = this.current;
    writeBookmark({ game: open.stored, isUnstored: open.isUnstored, moves: view.moves });
    this.onChange();
  }
}
