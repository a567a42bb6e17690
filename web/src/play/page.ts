// The playing page: a board, and the panels beside it.

import type { Desk } from "../backend/desk";
import { Board } from "../board/board";
import type { Pointer } from "../board/drawing";
import { button, html, select, setOptions } from "../dom";
import { attempt } from "../notice";
import type { Line, LoadedGame, Site } from "../protocol";
import { AnalysisPanel } from "./analysis";
import { choose } from "./chooser";
import { endingOf, showLoading, showSaving, tag } from "./files";
import { showGuide } from "./guide";
import { MoveList, STEPS } from "./move-list";
import { Seats } from "./seats";
import { GameSession } from "./session";
import { NEW_GAME } from "./storage";

interface Action {
  label: string;
  key?: string;
  isOffered?: (session: GameSession) => boolean;
  act: (session: GameSession) => Promise<void> | void;
}

function status(session: GameSession): string {
  const { view, game, saved, isAtEnd } = session;
  const mover = game.sides[view.mover];
  if (view.ending !== null) return view.ending;
  if (isAtEnd && saved.resigned !== null)
    return `${game.sides[saved.resigned]} resigns: ${game.sides[1 - saved.resigned]} wins.`;
  if (isAtEnd && saved.result !== "*")
    return `The record ends ${saved.result} (${endingOf(saved) ?? "no reason given"}).`;
  return `${mover} ${session.isThinking ? "is thinking…" : view.check === null ? "to move" : "is in check"}`;
}

function detail({ view, saved, game, hint }: GameSession): string {
  const players = [tag(saved, "White"), tag(saved, "Black")].filter(Boolean).join(" – ");
  const last = view.recorded[view.ply - 1];
  const hinted = view.legal.find((move) => move.text === hint);
  return (
    [players, last && `${game.sides[1 - view.mover]} played ${last}`, hinted && `Hint: ${hinted.recorded}`]
      .filter(Boolean)
      .join(" · ") || game.title
  );
}

export class PlayPage {
  private readonly actions: Action[] = [
    { label: "New game", act: (session) => session.replace(NEW_GAME) },
    {
      label: "Undo",
      key: "u",
      isOffered: ({ saved }) => saved.moves.length > 0 || saved.resigned !== null,
      act: (session) => session.undo(),
    },
    {
      label: "Hint",
      key: "h",
      isOffered: (session) => session.takesMoves,
      act: (session) => session.askForHint(),
    },
    {
      label: "Resign",
      isOffered: (session) => session.isAtEnd && !session.isOver && session.personsSide !== undefined,
      act: (session) => session.adjust({ resigned: session.personsSide ?? null }),
    },
    { label: "Flip", key: "f", isOffered: ({ view }) => view.has_armies, act: (session) => session.flip() },
    { label: "Analyse", key: "a", act: () => ((this.isAnalysing = !this.isAnalysing), this.show()) },
    { label: "Save", act: showSaving },
    {
      label: "Load",
      act: (session) => showLoading(session, this.site.games, (game, loaded) => this.open(game, loaded)),
    },
  ];
  private readonly buttons = this.actions.map((action) =>
    button({ "aria-keyshortcuts": action.key }, () => this.perform(action), action.label),
  );
  private readonly pause = button({}, () => this.session?.adjust({ isPaused: !this.session.saved.isPaused }));
  private readonly headline = html("strong");
  private readonly subline = html("small");
  private readonly board = new Board((choices) => {
    const { session } = this;
    if (session)
      choose(
        session.view,
        choices,
        (chosen) => void (session.view.legal.includes(chosen) && attempt(session.play(chosen.text))),
      );
  });
  private readonly seats = new Seats();
  private readonly moves = new MoveList();
  private readonly analysis = new AnalysisPanel(() => this.show());

  readonly gameChoice = select("Game", (name) => attempt(this.open(name)));
  readonly guideButton = button(
    {},
    () => this.session && showGuide(this.session.game, this.session.view),
    "Guide",
  );
  readonly element = html(
    "main",
    { class: "play" },
    this.board.element,
    html(
      "aside",
      {},
      html(
        "section",
        { class: "card status" },
        html("div", { role: "status" }, this.headline, this.subline),
        this.pause,
      ),
      html("div", { class: "actions" }, ...this.buttons),
      this.analysis.element,
      this.seats.element,
      this.moves.element,
    ),
  );
  private session?: GameSession;
  private isAnalysing = false;
  private checkpoints: string[] = [];
  private openings = 0;

  constructor(
    private readonly site: Site,
    private readonly desk: Desk,
  ) {
    addEventListener("keydown", (event) => this.type(event));
  }

  /** Shows a game where it was left, and then loads a record into it if one is given. */
  async open(name: string, loaded?: Line & Partial<LoadedGame>, ply?: number): Promise<void> {
    const game = this.site.games.find((offered) => offered.name === name);
    if (!game) throw new Error(`there is no game called '${name}'`);
    if (game !== this.session?.game) {
      const opening = ++this.openings;
      const session = await GameSession.open(this.desk, game, () => this.show());
      if (opening !== this.openings) return;
      this.session?.close();
      this.session = session;
      session.net = name === this.site.run_game ? "best" : undefined;
      session.begin();
    }
    if (loaded) await this.session.load(loaded, ply);
  }

  offerCheckpoints(names: string[]): void {
    this.checkpoints = names;
    this.show();
  }

  private show(): void {
    const { session } = this;
    if (!session) return;
    const { game, view, saved, takesMoves } = session;
    setOptions(
      this.gameChoice,
      this.site.games.map(({ name, title }) => [name, title]),
      game.name,
    );
    this.analysis.follow(this.isAnalysing ? session : undefined);
    const hints = view.legal
      .filter((move) => move.text === session.hint)
      .map((gesture): Pointer => ({ gesture, weight: 0.8, style: "hint" }));
    this.board.show({
      view,
      sides: game.sides,
      isFlipped: saved.isFlipped,
      takesMoves,
      pointers: [...this.analysis.pointers, ...hints],
    });
    this.seats.show(session, game.name === this.site.run_game ? this.checkpoints : []);
    this.moves.show(session);

    // A screen reader repeats any text that is set, changed or not.
    for (const [element, text] of [
      [this.headline, status(session)],
      [this.subline, detail(session)],
    ] as const) {
      if (element.textContent !== text) element.textContent = text;
    }
    const engines = saved.seats.filter((seat) => seat.player !== "person").length;
    this.pause.hidden = session.isOver || engines < (saved.isPaused ? 1 : 2);
    this.pause.textContent = saved.isPaused ? "Resume" : "Pause";
    this.buttons.forEach((each, place) => {
      each.disabled = this.actions[place]?.isOffered?.(session) === false;
      if (each.textContent === "Analyse") each.ariaPressed = String(this.isAnalysing);
    });
    Object.assign(this.element.dataset, { game: game.name, ply: view.ply });
  }

  private perform({ act, isOffered }: Action): void {
    if (this.session && isOffered?.(this.session) !== false) attempt(Promise.resolve(act(this.session)));
  }

  private type(event: KeyboardEvent): void {
    const isTaken =
      event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
    if (
      !this.session ||
      this.element.hidden ||
      isTaken ||
      event.defaultPrevented ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey
    )
      return;
    const [action, step] = [
      this.actions.find(({ key }) => key === event.key.toLowerCase()),
      STEPS.find(({ key }) => key === event.key),
    ];
    if (action) this.perform(action);
    if (step) attempt(this.session.goTo(step.ply(this.session.view)));
    if (action ?? step) event.preventDefault();
  }
}
