// Says how the game stands, and offers to pause or resume the engines.

import { button, html, setText } from "../dom";
import { endingOf, namedPlayers } from "../library/game";
import { attempt } from "../notice";
import type { Gesture } from "../protocol";
import { duty } from "./forced";
import type { GameSession } from "./session";

function headline(session: GameSession): string {
  const { view, game, node } = session;
  const mover = game.sides[view.mover];
  if (view.ending !== null) return view.ending;
  if (node.resigned !== undefined) {
    return `${game.sides[node.resigned]} resigns: ${game.sides[1 - node.resigned]} wins.`;
  }
  if (session.isEnginesTurn) return `${mover} is thinking…`;
  const reason = endingOf(session.open.stored);
  if (node.result === "*" && reason) return `The record stops here with no result (${reason}).`;
  if (node.result && node.result !== "*")
    return `The record ends ${node.result} (${reason ?? "no reason given"}).`;
  return duty(view, mover) ?? `${mover} ${view.check === null ? "to move" : "is in check"}`;
}

function details(session: GameSession, isWaiting: boolean, hint?: Gesture): string {
  const { view, game, node, premoves } = session;
  const parts = [
    isWaiting && "Paused: you may move for either side",
    namedPlayers(session.open.stored),
    node.parent && `${game.sides[1 - view.mover]} played ${node.recorded}`,
    premoves.length > 0 && `Then you play ${premoves.join(", ")}`,
    hint && `Hint: ${hint.recorded}`,
  ];
  return parts.filter(Boolean).join(" · ") || game.title;
}

export class Status {
  private readonly headline = html("strong");
  private readonly details = html("small");
  private readonly warning = html(
    "small",
    { class: "error" },
    "This browser does not store the game. Save it before you close the tab.",
  );
  private readonly pause = button({}, () => {
    if (this.session) attempt(this.session.setPaused(!this.session.isHalted));
  });
  readonly element = html(
    "section",
    { class: "card status" },
    html("div", { role: "status" }, this.headline, this.details, this.warning),
    this.pause,
  );
  private session?: GameSession;

  show(session: GameSession, hint?: Gesture): void {
    this.session = session;
    if (!session.isSettled) return;
    const engines = session.open.stored.seats.filter(({ player }) => player !== "person").length;
    const isWaiting = session.isHalted && !session.isOver && engines > 0;
    setText(this.headline, headline(session));
    setText(this.details, details(session, isWaiting, hint));
    this.warning.hidden = !session.open.isUnstored;
    this.pause.hidden = !isWaiting && (session.isOver || engines < 2);
    setText(this.pause, isWaiting ? "Resume" : "Pause");
  }
}
