// The playing page: a board, and the panels beside it.

import type { Desk } from "../backend/desk";
import { Board } from "../board/board";
import type { Pointer } from "../board/drawing";
import { button, html, select, setOptions } from "../dom";
import { attempt } from "../notice";
import type { Line, LoadedGame, Site } from "../protocol";
import { AnalysisPanel } from "./analysis";
import { choose } from "./chooser";
import { showLoading, showSaving, tag } from "./files";
import { showGuide } from "./guide";
import { MoveList, STEPS } from "./move-list";
import { Seats } from "./seats";
import { Sitting } from "./sitting";
import { NEW_GAME } from "./storage";

interface Action {
  label: string;
  key?: string;
  isOffered?: (sitting: Sitting) => boolean;
  act: (sitting: Sitting) => Promise<void> | void;
}

function status(sitting: Sitting): string {
  const { view, game, saved, isAtEnd } = sitting;
  const mover = game.sides[view.mover];
  if (view.ending !== null) return view.ending;
  if (isAtEnd && saved.resigned !== null)
    return `${game.sides[saved.resigned]} resigns: ${game.sides[1 - saved.resigned]} wins.`;
  if (isAtEnd && saved.result !== "*")
    return `The record ends ${saved.result} (${tag(saved, "Termination") ?? "no reason given"}).`;
  return `${mover} ${sitting.isThinking ? "is thinking…" : view.check === null ? "to move" : "is in check"}`;
}

function detail({ view, saved, game, hint }: Sitting): string {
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
    { label: "New game", act: (sitting) => sitting.replace(NEW_GAME) },
    {
      label: "Undo",
      key: "u",
      isOffered: ({ saved }) => saved.moves.length > 0 || saved.resigned !== null,
      act: (sitting) => sitting.undo(),
    },
    {
      label: "Hint",
      key: "h",
      isOffered: (sitting) => sitting.takesMoves,
      act: (sitting) => sitting.askForHint(),
    },
    {
      label: "Resign",
      isOffered: (sitting) => sitting.isAtEnd && !sitting.isOver && sitting.personsSide !== undefined,
      act: (sitting) => sitting.adjust({ resigned: sitting.personsSide ?? null }),
    },
    { label: "Flip", key: "f", isOffered: ({ view }) => view.has_armies, act: (sitting) => sitting.flip() },
    { label: "Analyse", key: "a", act: () => ((this.isAnalysing = !this.isAnalysing), this.show()) },
    { label: "Save", act: showSaving },
    {
      label: "Load",
      act: (sitting) => showLoading(sitting, this.site.games, (game, loaded) => this.open(game, loaded)),
    },
  ];
  private readonly buttons = this.actions.map((action) =>
    button({ "aria-keyshortcuts": action.key }, () => this.perform(action), action.label),
  );
  private readonly pause = button({}, () => this.sitting?.adjust({ isPaused: !this.sitting.saved.isPaused }));
  private readonly headline = html("strong");
  private readonly subline = html("small");
  private readonly board = new Board((choices) => {
    const { sitting } = this;
    if (sitting)
      choose(
        sitting.view,
        choices,
        (chosen) => void (sitting.view.legal.includes(chosen) && attempt(sitting.play(chosen.text))),
      );
  });
  private readonly seats = new Seats();
  private readonly moves = new MoveList();
  private readonly analysis = new AnalysisPanel(() => this.show());

  readonly gameChoice = select("Game", (name) => attempt(this.open(name)));
  readonly guideButton = button(
    {},
    () => this.sitting && showGuide(this.sitting.game, this.sitting.view),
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
  private sitting?: Sitting;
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
    if (game !== this.sitting?.game) {
      const opening = ++this.openings;
      const sitting = await Sitting.open(this.desk, game, () => this.show());
      if (opening !== this.openings) return;
      this.sitting?.close();
      this.sitting = sitting;
      sitting.net = name === this.site.run_game ? "best" : undefined;
      sitting.begin();
    }
    if (loaded) await this.sitting.load(loaded, ply);
  }

  offerCheckpoints(names: string[]): void {
    this.checkpoints = names;
    this.show();
  }

  private show(): void {
    const { sitting } = this;
    if (!sitting) return;
    const { game, view, saved, takesMoves } = sitting;
    setOptions(
      this.gameChoice,
      this.site.games.map(({ name, title }) => [name, title]),
      game.name,
    );
    this.analysis.follow(this.isAnalysing ? sitting : undefined);
    const hints = view.legal
      .filter((move) => move.text === sitting.hint)
      .map((gesture): Pointer => ({ gesture, weight: 0.8, style: "hint" }));
    this.board.show({
      view,
      sides: game.sides,
      isFlipped: saved.isFlipped,
      takesMoves,
      pointers: [...this.analysis.pointers, ...hints],
    });
    this.seats.show(sitting, game.name === this.site.run_game ? this.checkpoints : []);
    this.moves.show(sitting);

    // A screen reader repeats any text that is set, changed or not.
    for (const [element, text] of [
      [this.headline, status(sitting)],
      [this.subline, detail(sitting)],
    ] as const) {
      if (element.textContent !== text) element.textContent = text;
    }
    const engines = saved.seats.filter((seat) => seat.player !== "person").length;
    this.pause.hidden = sitting.isOver || engines < (saved.isPaused ? 1 : 2);
    this.pause.textContent = saved.isPaused ? "Resume" : "Pause";
    this.buttons.forEach((each, place) => {
      each.disabled = this.actions[place]?.isOffered?.(sitting) === false;
      if (each.textContent === "Analyse") each.ariaPressed = String(this.isAnalysing);
    });
    Object.assign(this.element.dataset, { game: game.name, ply: view.ply });
  }

  private perform({ act, isOffered }: Action): void {
    if (this.sitting && isOffered?.(this.sitting) !== false) attempt(Promise.resolve(act(this.sitting)));
  }

  private type(event: KeyboardEvent): void {
    const isTaken =
      event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
    if (
      !this.sitting ||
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
    if (step) attempt(this.sitting.goTo(step.ply(this.sitting.view)));
    if (action ?? step) event.preventDefault();
  }
}
