// A run's newest self-play games, to replay.

import { button, html } from "../dom";
import { causeOf, counted } from "../format";
import { endingOf, tag } from "../library/game";
import type { LoadedGame } from "../protocol";
import { askSoon, type Run } from "../runs";
import { Task } from "../task";

/** Games change more slowly than figures, so that there is time to pick one. */
const REFRESH_MS = 10_000;

export class RecentGames {
  private readonly list = html("div", { class: "games" });
  readonly element = html(
    "section",
    { class: "card wide" },
    html("h3", {}, "Recent self-play games"),
    html("small", {}, "Pick one to replay it."),
    this.list,
  );
  private readonly task = new Task();
  private runName?: string;
  private period = 0;

  constructor(private readonly onReplay: (game: string, record: LoadedGame) => void) {}

  /** `number` is the run's place among those that are served. */
  show(run: Run, number: number): void {
    if (run.name !== this.runName) this.list.replaceChildren();
    this.runName = run.name;
    const isBeingPicked = this.list.querySelector("button:hover, button:focus") !== null;
    if (!isBeingPicked) this.period = Math.floor(performance.now() / REFRESH_MS);
    if (run.fault) return;
    const hasPlayed = Boolean(run.progress?.iterations.length);
    this.task.follow([run.name, this.period, hasPlayed], (signal) => this.fetch(run, number, signal));
  }

  private async fetch(run: Run, number: number, signal: AbortSignal): Promise<void> {
    let rows: HTMLElement[];
    try {
      const records = await askSoon<LoadedGame[]>(`api/run/games?run=${number}`);
      rows = records.map((record) => this.gameButton(run, record));
    } catch (error) {
      rows = [html("p", { class: "error" }, causeOf(error))];
    }
    signal.throwIfAborted();
    this.list.replaceChildren(
      ...(rows.length > 0 ? rows : [html("p", { class: "muted" }, "There are none yet.")]),
    );
  }

  private gameButton(run: Run, record: LoadedGame): HTMLElement {
    const result = record.result === "*" ? "no result" : record.result;
    return button(
      {},
      () => this.onReplay(run.game, record),
      html("b", {}, `Game ${tag(record, "Round") ?? ""}: ${result}`),
      html("small", {}, `${counted(record.moves.length, "ply", "plies")}, ${endingOf(record) ?? ""}`),
    );
  }
}
