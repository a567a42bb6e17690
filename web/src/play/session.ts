// One game on show: the position that is looked at, and all that can be done to the game.
//
// Only `deleteFromHere` removes a move. Changes take their turn in a queue, so none is dropped however fast they come.

import type { Desk } from "../backend/desk";
import type { Edit, OpenGame } from "../library/open-game";
import { lineEnd, lineTo, type MoveNode, movesTo, prefer, remove, setComment } from "../library/tree";
import { attempt } from "../notice";
import type { Analysis, GameDescription, Line, SearchTerms, Side, View } from "../protocol";
import type { Seat } from "./levels";

export class GameSession {
  /** Moves that were typed while an engine thought. */
  premoves: string[] = [];
  /** The moves to the position that is wanted. The view catches up with it. */
  private wanted: string[];
  /** False where a person is only looking, so that engines wait. */
  private enginesMayMove: boolean;
  /** After an undo, a new move takes the place of the one taken back, which becomes a variation. */
  private isTakingBack = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly desk: Desk,
    readonly game: GameDescription,
    readonly open: OpenGame,
    public view: View,
    private readonly onChange: () => void,
  ) {
    this.wanted = view.moves;
    this.enginesMayMove = this.node.children.length === 0;
  }

  /** The last move of the position on show. */
  get node(): MoveNode {
    return this.open.tree.find(this.view.moves);
  }

  /** The same for the position that is wanted, from which steps count. */
  get cursor(): MoveNode {
    return this.open.tree.find(this.wanted);
  }

  /** Whether the view is of the position that is wanted. */
  get isSettled(): boolean {
    return this.view.moves.join() === this.wanted.join();
  }

  get isOver(): boolean {
    return this.view.ending !== null || this.node.resigned !== undefined;
  }

  get seatToMove(): Seat {
    return this.open.stored.seats[this.view.mover];
  }

  /** Whether engines are waiting for Resume. */
  get isHalted(): boolean {
    return this.open.stored.isPaused || (!this.enginesMayMove && this.seatToMove.player !== "person");
  }

  get isEnginesTurn(): boolean {
    return this.isSettled && !this.isOver && !this.isHalted && this.seatToMove.player !== "person";
  }

  get takesMoves(): boolean {
    return this.isSettled && !this.isOver && !this.isEnginesTurn;
  }

  /** The side that a person would resign for. */
  get personsSide(): Side | undefined {
    const sides: Side[] = this.view.mover === 0 ? [0, 1] : [1, 0];
    return sides.find((side) => this.open.stored.seats[side].player === "person");
  }

  /** The name by which requests ask for the game's net. */
  get net(): string | undefined {
    return this.open.stored.net || undefined;
  }

  get hasNet(): boolean {
    return this.game.has_net || this.net !== undefined;
  }

  search(terms: SearchTerms, signal: AbortSignal, line: Line = this.view): Promise<Analysis> {
    return this.desk.ask("think", this.game.name, line, { ...terms, net: this.net }, signal);
  }

  goTo(node: MoveNode): void {
    this.wanted = movesTo(node);
    this.enginesMayMove = node.children.length === 0;
    this.isTakingBack = false;
    this.premoves = [];
    attempt(this.enqueue(() => this.catchUp()));
    this.onChange();
  }

  /** Plays a move that was chosen in `view`, unless another has been played meanwhile. */
  play(move: string, view: View): Promise<void> {
    return this.enqueue(async () => {
      if (view === this.view && this.isSettled) await this.addMove(move);
    });
  }

  /** Plays a move now, or once the engine has answered. */
  playTyped(move: string): Promise<void> {
    return this.enqueue(async () => {
      if (this.isOver) throw new Error("the game is over here; step back to try another move");
      if (!this.isEnginesTurn) return this.addMove(move);
      if (this.personsSide === undefined) throw new Error("engines play both sides; pause them to move");
      this.premoves.push(move);
    });
  }

  /** Takes back a resignation, or goes back to a person's last turn. Between two engines it goes back one ply. */
  undo(): Promise<void> {
    return this.enqueue(async () => {
      const { node } = this;
      if (node.resigned !== undefined) return this.editNode((same) => (same.resigned = undefined));
      const { seats, isPaused } = this.open.stored;
      const lastMover = this.view.mover === 0 ? 1 : 0;
      const skipsEngine = !isPaused && seats[lastMover].player !== "person" && this.personsSide !== undefined;
      this.wanted = this.view.moves.slice(0, skipsEngine ? -2 : -1);
      this.enginesMayMove = false;
      this.isTakingBack = true;
      this.premoves = [];
      await this.catchUp();
    });
  }

  resign(): Promise<void> {
    const loser = this.personsSide;
    return this.enqueue(() => this.editNode((node) => (node.resigned = loser)));
  }

  setPaused(isPaused: boolean): Promise<void> {
    return this.enqueue(async () => {
      await this.open.edit((game) => (game.isPaused = isPaused));
      this.enginesMayMove = true;
    });
  }

  /** Makes engines wait for Resume in this tab. */
  halt(): void {
    this.enginesMayMove = false;
    this.onChange();
  }

  seat(side: Side, changes: Partial<Seat>): Promise<void> {
    return this.edit((game) => {
      game.seats[side] = { ...game.seats[side], ...changes };
      const persons = game.seats.filter(({ player }) => player === "person");
      if (changes.player && persons.length === 1) game.isFlipped = persons[0] === game.seats[1];
      this.enginesMayMove = this.node.children.length === 0;
    });
  }

  /** For changes that leave the moves alone. */
  edit(edit: Edit): Promise<void> {
    return this.enqueue(() => this.open.edit(edit));
  }

  comment(view: View, text: string): Promise<void> {
    return this.edit((_, tree) => setComment(tree.add(view), text));
  }

  makeMainLine(): Promise<void> {
    return this.enqueue(() => this.editNode((node) => lineTo(node).forEach(prefer)));
  }

  /** Deletes the last move of `view`, and all that follows it. */
  deleteFromHere(view: View): Promise<void> {
    return this.enqueue(async () => {
      await this.open.edit((_, tree) => remove(tree.add(view)));
      this.enginesMayMove = false;
      await this.catchUp();
    });
  }

  /** Takes in another tab's change. The engines are then that tab's to run, but for a search that is under way. */
  refresh(): Promise<void> {
    return this.enqueue(async () => {
      const wasAtEnd = this.cursor.children.length === 0;
      const wasThinking = this.isEnginesTurn;
      await this.open.refresh();
      if (wasAtEnd) this.wanted = movesTo(lineEnd(this.cursor));
      this.enginesMayMove = wasThinking && this.isSettled;
      await this.catchUp();
    });
  }

  /** Waits until all that was asked for has been done. */
  async finish(): Promise<void> {
    await this.queue;
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(work).finally(this.onChange);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private viewAfter(moves: string[]): Promise<View> {
    return this.desk.ask("view", this.game.name, { start: this.view.start, moves }, {});
  }

  private async catchUp(): Promise<void> {
    this.wanted = movesTo(this.cursor);
    if (this.isSettled) return;
    try {
      this.view = await this.viewAfter(this.wanted);
    } catch (error) {
      this.wanted = this.view.moves;
      throw error;
    }
  }

  private editNode(edit: (node: MoveNode) => void): Promise<void> {
    return this.open.edit((_, tree) => edit(tree.add(this.view)));
  }

  private async addMove(move: string): Promise<void> {
    const { wanted, isTakingBack } = this;
    const view = await this.viewAfter([...this.view.moves, move]);
    await this.open.edit((_, tree) => {
      const node = tree.add(view);
      if (isTakingBack) prefer(node);
    });
    // Someone may have stepped elsewhere meanwhile.
    if (wanted !== this.wanted) return;
    this.view = view;
    this.wanted = view.moves;
    this.enginesMayMove = true;
    if (this.takesMoves) {
      for (const premove of this.premoves.splice(0)) attempt(this.playTyped(premove));
    }
  }
}
