// The playing page: a board, and the panels beside it.

import type { Desk } from "../backend/desk";
import { Board } from "../board/board";
import type { Pointer } from "../board/drawing";
import { button, html, select, setOptions } from "../dom";
import { showGuide } from "../guide/dialog";
import { showLibrary } from "../library/dialog";
import { attempt, notify } from "../notice";
import type { GameDescription, Gesture, LoadedGame, View } from "../protocol";
import type { Runs } from "../runs";
import { Task } from "../task";
import { AnalysisPanel } from "./analysis";
import { Annotating } from "./annotating";
import { choose } from "./chooser";
import { forcedMoves, whyStuck } from "./forced";
import { showLoading } from "./loading";
import { MoveList } from "./move-list";
import { Opponent } from "./opponent";
import { ReviewPanel } from "./review-panel";
import { showSaving } from "./saving";
import { Seats } from "./seats";
import type { GameSession } from "./session";
import { Sessions } from "./sessions";
import { Status } from "./status";
import { Steps } from "./steps";

const HINT_MS = 700;

type Panel = "analysis" | "review";

interface Action {
  label: string;
  key?: string;
  isOffered?: (session: GameSession) => boolean;
  /** The panel that it opens and closes. */
  panel?: Panel;
  act?: (session: GameSession) => Promise<void> | void;
}

export class PlayPage {
  private readonly actions: Action[] = [
    { label: "New game", act: ({ game }) => this.sessions.start(game.name) },
    {
      label: "Undo",
      key: "u",
      isOffered: ({ node }) => node.parent !== undefined || node.resigned !== undefined,
      act: (session) => session.undo(),
    },
    {
      label: "Hint",
      key: "h",
      isOffered: (session) => session.takesMoves,
      act: (session) => this.askForHint(session),
    },
    {
      label: "Resign",
      isOffered: ({ node, isOver, personsSide }) =>
        node.children.length === 0 && !isOver && personsSide !== undefined,
      act: (session) => session.resign(),
    },
    {
      label: "Flip",
      key: "f",
      isOffered: ({ view }) => view.has_armies,
      act: (session) => session.edit((game) => (game.isFlipped = !game.isFlipped)),
    },
    { label: "Analyse", key: "a", panel: "analysis" },
    { label: "Review", key: "r", panel: "review" },
    { label: "Games", key: "g", act: (session) => this.browse(session) },
    { label: "Save", act: showSaving },
    { label: "Load", act: ({ game }) => showLoading(this.sessions, game) },
  ];
  private readonly buttons = new Map(
    this.actions.map((action) => [
      action,
      button({ "aria-keyshortcuts": action.key }, () => this.perform(action), action.label),
    ]),
  );
  private readonly board = new Board(
    (view, choices) => this.move(view, choices),
    (view, cell) => notify(whyStuck(view, this.sessions.current?.game.sides[view.mover] ?? "", cell)),
  );
  private readonly status = new Status();
  private readonly steps = new Steps();
  private readonly seats = new Seats();
  private readonly moves = new MoveList();
  private readonly annotating = new Annotating();
  private readonly analysis = new AnalysisPanel(() => this.show());
  private readonly review = new ReviewPanel(() => this.show());
  private readonly opponent = new Opponent();
  private readonly hinting = new Task();

  readonly sessions: Sessions;
  readonly gameChoice = select("Game", (name) =>
    attempt(this.sessions.switchTo(name).finally(() => this.show())),
  );
  readonly guideButton = button({}, () => this.openGuide(), "Guide");
  readonly element = html(
    "main",
    { class: "play" },
    this.board.element,
    html(
      "aside",
      {},
      this.status.element,
      this.steps.element,
      html("div", { class: "actions" }, ...this.buttons.values()),
      this.analysis.element,
      this.review.element,
      html(
        "section",
        { class: "card record", "aria-label": "Moves" },
        this.moves.element,
        this.annotating.element,
      ),
      this.seats.element,
    ),
  );
  private readonly openPanels = new Set<Panel>();
  private hint?: Gesture;

  constructor(
    games: GameDescription[],
    desk: Desk,
    private readonly runs: Runs,
  ) {
    this.sessions = new Sessions(games, desk, runs, () => this.show());
    addEventListener("keydown", (event) => this.type(event));
    document.addEventListener("visibilitychange", () => this.show());
  }

  /** Adds a game to the library, and plays through it. */
  async replay(game: string, record: LoadedGame): Promise<void> {
    await this.sessions.load(game, record, []);
    this.steps.toggleAutoplay(this.sessions.current);
  }

  show(): void {
    const session = this.sessions.current;
    if (!session) return;
    const { game, view, takesMoves } = session;
    // Nothing plays or searches while nobody can see it.
    const seen = this.element.hidden || document.hidden ? undefined : session;
    this.opponent.follow(seen);
    this.steps.follow(seen);
    this.analysis.follow(this.openPanels.has("analysis") ? seen : undefined);
    this.review.follow(this.openPanels.has("review") ? seen : undefined);

    const hint = view.legal.find((move) => move === this.hint);
    const pointers: Pointer[] = [...this.analysis.pointers, ...this.review.pointers];
    if (takesMoves) pointers.push(...forcedMoves(view));
    if (hint) pointers.push({ gesture: hint, weight: 0.8, style: "hint" });
    this.board.show({
      view,
      sides: game.sides,
      isFlipped: session.open.stored.isFlipped,
      takesMoves,
      pointers,
    });
    this.status.show(session, hint);
    this.moves.show(session);
    this.annotating.show(session);
    this.seats.show(session, this.runs.of(game));
    for (const [{ isOffered, panel }, element] of this.buttons) {
      element.disabled = isOffered?.(session) === false;
      if (panel) element.ariaPressed = String(this.openPanels.has(panel));
    }
    const titles = this.sessions.games.map(({ name, title }): [string, string] => [name, title]);
    setOptions(this.gameChoice, titles, game.name);
    Object.assign(this.element.dataset, { game: game.name, ply: view.ply });
  }

  private move(view: View, choices: Gesture[]): void {
    const session = this.sessions.current;
    if (session) choose(view, choices, (chosen) => attempt(session.play(chosen.text, view)));
  }

  private askForHint(session: GameSession): void {
    const { view } = session;
    this.hinting.stop();
    this.hinting.follow([view], async (signal) => {
      const { lines } = await session.search({ engine: "alphabeta", ms: HINT_MS }, signal);
      this.hint = view.legal.find(({ text }) => text === lines[0]?.first);
      this.show();
    });
  }

  private async browse(session: GameSession): Promise<void> {
    const { sessions } = this;
    await session.finish();
    await showLibrary({
      library: sessions.library,
      games: sessions.games,
      shownId: session.open.stored.id,
      open: (game) => sessions.reopen(game),
      delete: (game) => sessions.delete(game),
    });
  }

  private openGuide(): void {
    const session = this.sessions.current;
    if (!session) return;
    const game = session.game.name;
    showGuide(session.game, session.view, (example) => attempt(this.sessions.follow({ game, ...example })));
  }

  private perform({ act, isOffered, panel }: Action): void {
    const session = this.sessions.current;
    if (!session || isOffered?.(session) === false) return;
    if (panel && !this.openPanels.delete(panel)) this.openPanels.add(panel);
    if (panel) this.show();
    attempt(Promise.resolve(act?.(session)));
  }

  private type(event: KeyboardEvent): void {
    const isTaken =
      event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (this.element.hidden || isTaken || isModified || event.defaultPrevented) return;
    const action = this.actions.find(({ key }) => key === event.key.toLowerCase());
    if (action) this.perform(action);
    if (action || this.steps.press(event.key)) event.preventDefault();
  }
}
