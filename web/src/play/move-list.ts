// The game's moves, with their comments and variations.

import { button, html } from "../dom";
import type { MoveNode, MoveTree } from "../library/tree";
import type { Note, View } from "../protocol";
import type { GameSession } from "./session";

/** The standard's numbered marks that have a well-known sign. */
const SIGNS: Record<string, string> = {
  $1: "!",
  $2: "?",
  $3: "!!",
  $4: "??",
  $5: "!?",
  $6: "?!",
  $10: "=",
  $13: "∞",
  $14: "⩲",
  $15: "⩱",
  $16: "±",
  $17: "∓",
  $18: "+−",
  $19: "−+",
};

/** Half-moves since the start of the first numbered move, before this one is played. */
function turnOf(node: MoveNode, view: View): number {
  return view.first_mover + node.ply - 1;
}

/** "12." for the first player's move, and "12…" for the second's. */
export function moveNumber(node: MoveNode, view: View): string {
  const turn = turnOf(node, view);
  return `${view.first_move_number + Math.floor(turn / 2)}${turn % 2 === 0 ? "." : "…"}`;
}

function remarks(notes: Note[] = []): HTMLElement[] {
  const spoken = notes.filter(({ kind }) => kind !== "mark");
  return spoken.map(({ kind, text }) => html("i", {}, kind === "variation" ? `(${text})` : text));
}

/** The moves that could be played in place of one that continues its line. */
function alternatives(node: MoveNode): MoveNode[] {
  const [first, ...others] = node.parent?.children ?? [];
  return first === node ? others : [];
}

export class MoveList {
  readonly element = html("div", { class: "moves" });
  private buttons = new Map<MoveNode, HTMLElement>();
  private tree?: MoveTree;
  private current?: HTMLElement;

  constructor() {
    new ResizeObserver(() => this.scrollToCurrent()).observe(this.element);
  }

  show(session: GameSession): void {
    if (session.open.tree !== this.tree) {
      this.tree = session.open.tree;
      this.buttons = new Map();
      const rows = this.mainLine(session);
      this.element.replaceChildren(
        ...(rows.length > 0 ? rows : [html("p", { class: "muted" }, "No moves yet.")]),
      );
    }
    const current = this.buttons.get(session.node);
    if (current === this.current) return;
    this.current?.removeAttribute("aria-current");
    current?.setAttribute("aria-current", "true");
    this.current = current;
    this.scrollToCurrent();
  }

  /** `scrollIntoView` would move the whole page on a phone. */
  private scrollToCurrent(): void {
    this.element.scrollTop = (this.current?.offsetTop ?? 0) - this.element.clientHeight / 2;
  }

  private mainLine(session: GameSession): HTMLElement[] {
    const { tree, stored } = session.open;
    const paragraph = (part: HTMLElement): HTMLElement => html("p", {}, part);
    const rows = remarks(tree.root.notes).map(paragraph);
    let needsNumber = true;
    for (let node = tree.root.children[0]; node; node = node.children[0]) {
      const side = turnOf(node, session.view) % 2;
      rows.push(...remarks(node.preface).map(paragraph));
      if (side === 0 || needsNumber) rows.push(html("span", {}, moveNumber(node, session.view)));
      rows.push(this.moveButton(session, node, `by-${side}`));
      const asides = [
        ...remarks(node.notes),
        ...alternatives(node).map((other) => this.variation(session, other)),
      ];
      rows.push(...asides.map(paragraph));
      needsNumber = asides.length > 0;
    }
    return [...rows, ...remarks(stored.closingNotes).map(paragraph)];
  }

  private variation(session: GameSession, first: MoveNode): HTMLElement {
    const parts = [];
    let needsNumber = true;
    for (let node: MoveNode | undefined = first; node; node = node.children[0]) {
      parts.push(...remarks(node.preface));
      if (needsNumber || turnOf(node, session.view) % 2 === 0) {
        parts.push(html("span", {}, moveNumber(node, session.view)));
      }
      const asides = [
        ...remarks(node.notes),
        ...alternatives(node).map((other) => this.variation(session, other)),
      ];
      parts.push(this.moveButton(session, node), ...asides);
      needsNumber = asides.length > 0;
    }
    return html("span", { class: "variation" }, ...parts.flatMap((part) => [part, " "]));
  }

  private moveButton(session: GameSession, node: MoveNode, style?: string): HTMLElement {
    const marks = (node.notes ?? [])
      .filter(({ kind }) => kind === "mark")
      .map(({ text }) => SIGNS[text] ?? text);
    const element = button(
      { class: style, tabindex: -1 },
      () => session.goTo(node),
      [node.recorded, ...marks].join(" "),
    );
    this.buttons.set(node, element);
    return element;
  }
}
