// A game in an address.

import type { Line } from "../protocol";

export interface Link extends Line {
  game: string;
}

export function linkTo({ game, start, moves }: Link): string {
  const fields = new URLSearchParams({ game });
  if (start !== "startpos") fields.set("start", start);
  if (moves.length > 0) fields.set("moves", moves.join(" "));
  return new URL(`#${fields.toString()}`, location.href).href;
}

export function linkInAddress(): Link | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  const game = fields.get("game");
  if (game === null) return undefined;
  const moves = (fields.get("moves") ?? "").split(" ").filter(Boolean);
  return { game, start: fields.get("start") ?? "startpos", moves };
}

/** Once a link has been followed, a reload must keep the moves made since. */
export function forgetLink(): void {
  history.replaceState(null, "", location.pathname + location.search);
}
