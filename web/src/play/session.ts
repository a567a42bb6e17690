// One game in progress: its moves, who plays them, and the ply on show.

import type { Desk } from "../backend/desk";
import { causeOf } from "../format";
import { attempt, notify } from "../notice";
import type { Analysis, GameDescription, Line, LoadedGame, SearchTerms, Side, View } from "../protocol";
import { type Seat, searchTerms, slips } from "./levels";
import { NEW_GAME, restore, type Saved, store } from "./storage";

/** An engine waits this long, so that its moves can be followed. */
const QUICKEST_MOVE_MS = 300;
const HINT_MS = 700;

export class GameSession {
  hint?: string;
  isThinking = false;
  /** The served run's checkpoint that nets play with. */
  net?: string;
  /** Cancels all that was begun for the position on show. */
  private work = new AbortController();
  private changing = new AbortController();

  private constructor(
    readonly desk: Desk,
    readonly game: GameDescription,
    public saved: Saved,
    public view: View,
    private readonly onChange: () => void,
  ) {}

  /** Takes up the game where it was left. No engine moves until `begin`. */
  static async open(desk: Desk, game: GameDescription, onChange: () => void): Promise<GameSession> {
    let saved = restore(game);
    const view = await desk.ask("view", game.name, saved, {}).catch(async (error: unknown) => {
      saved = { ...saved, ...NEW_GAME };
      const fresh = await desk.ask("view", game.name, saved, {});
      notify(`The stored game could not be restored. ${causeOf(error)}`);
      return fresh;
    });
    return new GameSession(desk, game, saved, view, onChange);
  }

  /** The game up to the ply on show. */
  get line(): Line {
    return { start: this.view.start, moves: this.view.moves.slice(0, this.view.ply) };
  }

  get isAtEnd(): boolean {
    return this.view.ply === this.view.moves.length;
  }

  get isOver(): boolean {
    return this.view.ending !== null || (this.isAtEnd && this.saved.resigned !== null);
  }

  get takesMoves(): boolean {
    return !this.isOver && (this.saved.isPaused || this.saved.seats[this.view.mover].player === "person");
  }

  /** The side that a person would resign for. */
  get personsSide(): Side | undefined {
    const sides: Side[] = this.view.mover === 0 ? [0, 1] : [1, 0];
    return sides.find((side) => this.saved.seats[side].player === "person");
  }

  get hasNet(): boolean {
    return this.game.has_net || this.net !== undefined;
  }

  /** Cancels what was under way, and lets an engine move if it is its turn. */
  begin(): void {
    this.work.abort();
    [this.work, this.hint, this.isThinking] = [new AbortController(), undefined, false];
    store(this.game, this.saved);
    if (this.isAtEnd && !this.isOver && !this.takesMoves) attempt(this.answer(this.work.signal));
    this.onChange();
  }

  close(): void {
    this.work.abort();
    this.changing.abort();
  }

  /** Nothing changes if the rules refuse the new game. */
  async change(changes: Partial<Saved>, ply?: number): Promise<void> {
    this.changing.abort();
    this.changing = new AbortController();
    const view = await this.desk.ask(
      "view",
      this.game.name,
      { ...this.saved, ...changes },
      { ply },
      this.changing.signal,
    );
    [this.saved, this.view] = [{ ...this.saved, ...changes, start: view.start, moves: view.moves }, view];
    this.begin();
  }

  /** Like `change`, but offers to bring back any moves that it drops. */
  async replace(changes: Partial<Saved>, ply?: number): Promise<void> {
    const before = this.saved;
    await this.change(changes, ply);
    const isKept =
      before.start === this.saved.start &&
      before.moves.every((move, place) => move === this.saved.moves[place]);
    if (before.moves.length > 0 && !isKept)
      notify("The earlier game was replaced.", ["Bring it back", () => attempt(this.change(before))]);
  }

  load({ start, moves, tags = [], result = "*" }: Line & Partial<LoadedGame>, ply?: number): Promise<void> {
    return this.replace(
      { ...NEW_GAME, start, moves, tags, result, isPaused: moves.length > 0 || start !== "startpos" },
      ply,
    );
  }

  play(move: string): Promise<void> {
    return this.replace({ moves: [...this.line.moves, move], resigned: null, result: "*" });
  }

  goTo(ply: number): Promise<void> {
    return this.change({}, Math.max(0, ply));
  }

  /** Goes back to the last turn of a person. Between two engines it pauses. */
  undo(): Promise<void> {
    const { moves, seats, resigned, isPaused } = this.saved;
    if (resigned !== null) return this.change({ resigned: null });
    const wasByPerson = (ply: number): boolean =>
      isPaused || seats[(this.view.first_mover + ply) % 2]?.player === "person";
    const ply = [moves.length - 1, moves.length - 2].find((earlier) => earlier >= 0 && wasByPerson(earlier));
    return this.change({
      moves: moves.slice(0, ply ?? -1),
      result: "*",
      isPaused: isPaused || ply === undefined,
    });
  }

  seat(side: Side, seat: Seat): void {
    const [first, second] = side === 0 ? [seat, this.saved.seats[1]] : [this.saved.seats[0], seat];
    const hasOnePerson = (first.player === "person") !== (second.player === "person");
    this.adjust({
      seats: [first, second],
      isFlipped: hasOnePerson ? second.player === "person" : this.saved.isFlipped,
    });
  }

  /** For changes that leave the moves alone. */
  adjust(changes: Partial<Omit<Saved, keyof Line>>): void {
    this.saved = { ...this.saved, ...changes };
    this.begin();
  }

  flip(): void {
    this.saved = { ...this.saved, isFlipped: !this.saved.isFlipped };
    store(this.game, this.saved);
    this.onChange();
  }

  async askForHint(): Promise<void> {
    this.hint = (await this.search({ engine: "alphabeta", ms: HINT_MS }, this.work.signal)).lines[0]?.first;
    this.onChange();
  }

  search(terms: SearchTerms, signal: AbortSignal): Promise<Analysis> {
    return this.desk.ask("think", this.game.name, this.line, { ...terms, net: this.net }, signal);
  }

  private async answer(signal: AbortSignal): Promise<void> {
    const { player, level } = this.saved.seats[this.view.mover];
    if (player === "person") return;
    this.isThinking = true;
    const slip = slips(level)
      ? this.view.legal[Math.floor(Math.random() * this.view.legal.length)]?.text
      : undefined;
    const pause = new Promise((resolve) => setTimeout(resolve, QUICKEST_MOVE_MS));
    try {
      const move = slip ?? (await this.search(searchTerms(player, level), signal)).lines[0]?.first;
      await pause;
      signal.throwIfAborted();
      if (move !== undefined) await this.play(move);
    } catch (error) {
      // Pausing leaves a button to try again with.
      if (!signal.aborted && !(error instanceof DOMException)) this.adjust({ isPaused: true });
      throw error;
    }
  }
}
