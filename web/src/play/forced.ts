// Positions that leave little choice, and why a piece cannot move.

import type { Pointer } from "../board/drawing";
import type { Gesture, View } from "../protocol";

function mustPromote({ legal }: View): boolean {
  return legal.length > 0 && legal.every(({ from, to }) => from === to);
}

/** The moves to show on the board, because nothing else is allowed. */
export function forcedMoves(view: View): Pointer[] {
  if (!view.has_armies) return [];
  const byEnds = new Map<string, Gesture>();
  for (const gesture of view.legal) byEnds.set(`${gesture.from} ${gesture.to}`, gesture);
  if (byEnds.size > 1 && !mustPromote(view)) return [];
  return [...byEnds.values()].map((gesture) => ({ gesture, weight: 0.8, style: "forced" }));
}

/** What the side to move has to do, if the rules make it do something other than move. */
export function duty(view: View, mover: string): string | undefined {
  if (!mustPromote(view)) return undefined;
  const cells = new Set(view.legal.map(({ to }) => view.cells[to]?.name));
  return `${mover} must promote the pawn on ${[...cells].join(" or ")}`;
}

export function whyStuck(view: View, mover: string, cell: number): string {
  const kind = view.cells[cell]?.piece?.kind;
  const required = duty(view, mover);
  if (required) return `${required}: it waits at the edge, and there is now a piece for it to become.`;
  if (view.check !== null) return `${mover} is in check, and no move of that ${kind} ends it.`;
  return `That ${kind} has no legal move: it is blocked, or a move would leave its king attacked.`;
}
