// Shows a review: a graph of the chances, and each mistake with the better move.

import type { Pointer } from "../board/drawing";
import { button, html, setText, svg } from "../dom";
import { capitalised, percent } from "../format";
import { type MoveNode, movesTo } from "../library/tree";
import { Task } from "../task";
import { moveNumber } from "./move-list";
import { type Judgement, Review } from "./review";
import type { GameSession } from "./session";

const HEIGHT = 100;

type Judged = [MoveNode, Judgement][];

/** The top of the graph is a win for the first player. */
function heightOf({ mover }: Judgement, score: number): number {
  return HEIGHT * (mover === 0 ? 1 - score : score);
}

/** One unit across is a ply. The picture is stretched, so dots are strokes of no length. */
function graph(judged: Judged): SVGElement[] {
  const first = judged[0]?.[1];
  if (!first) return [];
  const points = [`0,${heightOf(first, first.possible)}`];
  const dots = [];
  for (const [{ ply }, judgement] of judged) {
    const point = `${ply},${heightOf(judgement, judgement.actual)}`;
    points.push(point);
    if (judgement.fault) dots.push(svg("path", { class: `dot ${judgement.fault}`, d: `M${point}h0` }));
  }
  return [svg("polygon", { points: `0,${HEIGHT} ${points.join(" ")} ${judged.length},${HEIGHT}` }), ...dots];
}

function faultButton(session: GameSession, node: MoveNode, judgement: Judgement): HTMLElement {
  const { fault = "", possible, actual, best } = judgement;
  const side = session.game.sides[judgement.mover];
  const showIt = (): void => {
    session.goTo(node.parent ?? node);
    // On a phone the board is above.
    scrollTo({ top: 0 });
  };
  return button(
    { class: `line ${fault}` },
    showIt,
    html("b", {}, `${moveNumber(node, session.view)} ${node.recorded}`),
    ` ${capitalised(fault)}: ${side} falls from ${percent(possible)} to ${percent(actual)}.`,
    html("small", {}, `Better: ${best.text}`),
  );
}

export class ReviewPanel {
  private readonly caption = html("small");
  private readonly curve = svg("g");
  private readonly middle = svg("path", { class: "middle" });
  private readonly marker = svg("path", { class: "marker" });
  private readonly picture = svg(
    "svg",
    { preserveAspectRatio: "none", role: "img", "aria-label": "The chances after each move" },
    this.curve,
    this.middle,
    this.marker,
  );
  private readonly faults = html("div", { class: "faults" });
  readonly element = html(
    "section",
    { class: "card review", "aria-label": "Review", hidden: true },
    this.caption,
    this.picture,
    this.faults,
  );
  /** In the position before a mistake: the move that was played, and the better one. */
  pointers: Pointer[] = [];
  private readonly task = new Task();
  private review?: Review;
  private drawn: Judged = [];

  constructor(private readonly onJudged: () => void) {
    this.picture.addEventListener("click", (event) => this.jump(event));
  }

  /** With no session, it stops. */
  follow(session?: GameSession): void {
    this.element.hidden = !session;
    this.pointers = [];
    if (!session) return this.task.stop();
    if (this.review?.session !== session || this.review.net !== session.net)
      this.review = new Review(session);
    const { review } = this;
    const moves = movesTo(session.open.tree.mainEnd);
    this.task.follow([review, moves.join()], (signal) => review.extend(moves, signal, this.onJudged));

    const judged = review.judged();
    const width = Math.max(1, moves.length);
    this.picture.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
    this.middle.setAttribute("d", `M0 ${HEIGHT / 2}H${width}`);
    this.marker.setAttribute("d", `M${session.view.ply} 0V${HEIGHT}`);
    setText(this.caption, caption(session, judged, moves.length));
    this.draw(session, judged);
    this.pointers = pointers(session, judged);
  }

  /** The list only grows while it can, so that its buttons can be pressed during the review. */
  private draw(session: GameSession, judged: Judged): void {
    const isContinued = this.drawn.every(([, judgement], ply) => judgement === judged[ply]?.[1]);
    if (!isContinued) {
      this.drawn = [];
      this.faults.replaceChildren();
    }
    for (const [node, judgement] of judged.slice(this.drawn.length)) {
      if (judgement.fault) this.faults.append(faultButton(session, node, judgement));
    }
    this.curve.replaceChildren(...graph(judged));
    this.drawn = judged;
  }

  private jump({ clientX }: MouseEvent): void {
    const session = this.review?.session;
    if (!session) return;
    const { left, width } = this.picture.getBoundingClientRect();
    const moves = movesTo(session.open.tree.mainEnd);
    const ply = Math.round((moves.length * (clientX - left)) / width);
    session.goTo(session.open.tree.find(moves.slice(0, ply)));
  }
}

function caption({ game, hasNet }: GameSession, judged: Judged, plies: number): string {
  if (plies === 0) return "There are no moves to review yet.";
  if (judged.length < plies) return `Reviewing: ${judged.length} of ${plies} plies…`;
  const hasFaults = judged.some(([, { fault }]) => fault);
  const advice = hasFaults ? "Pick a mistake to see the better move." : "It finds no mistake.";
  return `${game.sides[0]}'s expected score, as ${hasNet ? "the net" : "alpha-beta"} sees it. ${advice}`;
}

function pointers({ view, node }: GameSession, judged: Judged): Pointer[] {
  const [next, judgement] = judged[view.ply] ?? [];
  if (next?.parent !== node || !judgement?.fault) return [];
  const found: Pointer[] = [];
  for (const gesture of view.legal) {
    if (gesture.text === judgement.move) found.push({ gesture, weight: 0.6, style: "mistake" });
    if (gesture.text === judgement.best.first) found.push({ gesture, weight: 0.8, style: "hint" });
  }
  return found;
}
