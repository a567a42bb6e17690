// The net's and alpha-beta's views of the position on show, from longer and longer searches.

import type { Pointer } from "../board/drawing";
import { button, html } from "../dom";
import { compact, percent } from "../format";
import { attempt } from "../notice";
import type { Analysis, Engine } from "../protocol";
import { sleep, Task } from "../task";
import { PLAYERS } from "./levels";
import type { GameSession } from "./session";

const SEARCH_MS = [150, 800, 4000];
/** Someone who steps through a game quickly starts no search. */
const SETTLE_MS = 120;
const LINES = 3;
const MAX_POINTERS = 6;
const MIN_SHARE = 0.02;

export class AnalysisPanel {
  private readonly chances = html("div", { class: "chances" });
  private readonly columns = { net: html("div"), alphabeta: html("div") };
  readonly element = html(
    "section",
    { class: "card analysis", "aria-label": "Analysis", hidden: true },
    this.chances,
    html("div", { class: "columns" }, ...Object.values(this.columns)),
  );
  /** The policy's favourite moves. */
  pointers: Pointer[] = [];
  private readonly task = new Task();

  constructor(private readonly onPolicy: () => void) {}

  /** Analyses the session's position, unless it has already. With none, it stops. */
  follow(session?: GameSession): void {
    this.element.hidden = session?.view.ending !== null;
    if (session && !this.element.hidden) {
      return this.task.follow([session.view, session.net], (signal) => this.analyse(session, signal));
    }
    this.task.stop();
    this.pointers = [];
  }

  private async analyse(session: GameSession, signal: AbortSignal): Promise<void> {
    this.pointers = [];
    this.element.setAttribute("aria-busy", "true");
    for (const part of [this.chances, this.columns.net]) part.hidden = !session.hasNet;
    await sleep(SETTLE_MS, signal);
    attempt(this.deepen(session, "alphabeta", signal));
    if (!session.hasNet) return;
    await this.showPolicy(session, signal);
    await this.deepen(session, "net", signal);
  }

  private async showPolicy({ desk, game, net, view }: GameSession, signal: AbortSignal): Promise<void> {
    const policy = await desk.ask("policy", game.name, view, { net }, signal);
    const shares = view.legal
      .map((gesture) => ({ gesture, share: policy[gesture.text] ?? 0 }))
      .sort((a, b) => b.share - a.share);
    const shown = shares
      .filter(({ share }) => share >= MIN_SHARE)
      .slice(0, MAX_POINTERS)
      .reverse();
    this.pointers = shown.map(({ gesture, share }) => ({
      gesture,
      weight: share / (shares[0]?.share ?? 1),
      style: "policy",
      label: String(Math.round(100 * share)),
    }));
    this.onPolicy();
  }

  private async deepen(
    session: GameSession,
    engine: Engine & keyof AnalysisPanel["columns"],
    signal: AbortSignal,
  ): Promise<void> {
    for (const ms of SEARCH_MS) {
      const analysis = await session.search({ engine, ms, lines: LINES }, signal);
      this.element.removeAttribute("aria-busy");
      this.columns[engine].replaceChildren(...column(session, engine, analysis));
      const chances = analysis.lines[0]?.chances;
      if (engine === "net" && chances) this.chances.replaceChildren(...bar(session, chances));
    }
  }
}

function column(session: GameSession, engine: Engine, { lines, depth, nodes }: Analysis): HTMLElement[] {
  const { view } = session;
  const line = ({ first, text, outlook, chances }: Analysis["lines"][number]): HTMLElement => {
    const value = chances && outlook.includes("%") ? percent(chances[0] + chances[1] / 2) : outlook;
    const play = (): void => {
      if (session.takesMoves) attempt(session.play(first, view));
    };
    return button(
      { class: "line", title: `${outlook}: ${text}` },
      play,
      html("span", {}, html("b", {}, value), ` ${text}`),
    );
  };
  const effort = engine === "net" ? `${compact(nodes)} simulations` : `depth ${depth}`;
  return [html("h3", {}, PLAYERS[engine], html("small", {}, ` ${effort}`)), ...lines.map(line)];
}

function bar({ view, game }: GameSession, forMover: number[]): HTMLElement[] {
  const shares = view.mover === 0 ? forMover : forMover.toReversed();
  const names = [`${game.sides[0]} wins`, "Draw", `${game.sides[1]} wins`];
  const parts = shares.map((share) => {
    const part = html("span");
    part.style.flexGrow = String(share);
    return part;
  });
  const legend = shares.map((share, place) =>
    html("span", {}, `${names[place]} `, html("b", {}, percent(share))),
  );
  const note = html("small", {}, `Values are for ${game.sides[view.mover]}. The board has the policy in %.`);
  return [html("div", { class: "row" }, ...legend), html("div", { class: "bar" }, ...parts), note];
}
