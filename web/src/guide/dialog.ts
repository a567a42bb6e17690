// The guide to the game on show.

import { pieceIcon } from "../board/pieces";
import { button, html, openDialog } from "../dom";
import { capitalised } from "../format";
import type { GameDescription, Line, View } from "../protocol";
import { movesOf } from "./pieces";
import { AIMS, type Rule, RULES } from "./rules";

const KEYS =
  "On the board, the arrow keys move and Enter picks. Elsewhere they step through the game, and P plays through it. F flips, H hints, U takes back, A analyses, R reviews and G lists your games.";

export function showGuide(game: GameDescription, view: View, onExample: (example: Line) => void): void {
  const piece = (kind: string): HTMLElement =>
    html(
      "li",
      {},
      pieceIcon({ side: 0, kind }),
      html("span", {}, html("b", {}, `${capitalised(kind)}. `), movesOf(game.name, kind)),
    );
  const rule = ({ name, text, example }: Rule): HTMLElement => {
    const tryIt = (): void => {
      dialog.close();
      if (example) onExample(example);
    };
    const offer = example && button({ "aria-label": `Try it: ${name}` }, tryIt, "Try it");
    return html(
      "section",
      { class: "rule" },
      html("div", { class: "row" }, html("h3", {}, name), offer),
      html("p", {}, text),
    );
  };
  const dialog = openDialog(
    game.title,
    html("p", {}, AIMS[game.name]),
    view.kinds.length > 0 && html("ul", { class: "guide" }, ...view.kinds.map(piece)),
    ...(RULES[game.name] ?? []).map(rule),
    html("p", { class: "muted" }, KEYS),
  );
}
