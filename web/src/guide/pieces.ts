// How each game is won, and how its pieces move. docs/rules has the whole rules.

import { pieceIcon } from "../board/pieces";
import { html, openDialog } from "../dom";
import { capitalised } from "../format";
import type { GameDescription, View } from "../protocol";

const HEX_LINES =
  "Straight lines cross a hex's sides. Diagonals leave by its corners, and stay on one colour.";
const CESCACS = `Give checkmate. Stalemating scores 2 points to 1. ${HEX_LINES} The game is by Cesc Sasal i Lasaosa.`;

const AIMS: Record<string, string> = {
  cescacs: CESCACS,
  "grand-cescacs": CESCACS,
  glinski: `Give checkmate. Stalemating scores ¾ to ¼. ${HEX_LINES}`,
  mccooey: `Give checkmate. Stalemate is a draw. ${HEX_LINES}`,
  "mini-hexchess": `Give checkmate. Stalemate is a draw. ${HEX_LINES}`,
  chess: "Give checkmate. Stalemate is a draw.",
  "ultimate-tictactoe":
    "Three in a line wins a small board, and three small boards in a line win the game. The cell you mark sends your opponent to the matching small board, or anywhere if that one is finished. With no line, more small boards win.",
  connect4: "Drop discs into the columns. Four in a line, in any direction, wins.",
  tictactoe: "Three marks in a line win.",
};

const COMMON: Record<string, string> = {
  king: "One step, straight or diagonally.",
  queen: "Slides straight or diagonally.",
  rook: "Slides straight.",
  bishop: "Slides diagonally.",
  knight: "Jumps over anything: two steps straight, then one turning aside.",
  wyvern: "Slides like a rook, or jumps like a knight.",
  pegasus: "Slides like a bishop, or jumps like a knight.",
  elephant: "One or two hexes forward, or one diagonal step that is not sideways. It captures the same way.",
  almogaver: "Marches exactly two empty hexes in any straight line. It captures one diagonal step away.",
};

const OF_CESCACS = {
  king: `${COMMON.king} Its first move may be a knight's leap, alone or as a castling with one rook or both.`,
  knight: `${COMMON.knight} It may also ride: the same jump twice, onto empty hexes.`,
  pawn: "One or two hexes forward, three from some starting hexes, or one obliquely forward. It captures one diagonal step forward. At the far edge it becomes a piece that its side has lost.",
};

const OWN: Record<string, Record<string, string>> = {
  cescacs: OF_CESCACS,
  "grand-cescacs": OF_CESCACS,
  glinski: {
    pawn: "One hex forward, or two from a starting hex. It captures on the adjacent hexes obliquely ahead, and promotes at the far edge.",
  },
  mccooey: {
    pawn: "One hex forward, or two at first (not the centre pawn). It captures one diagonal step forward, and promotes at the far edge.",
  },
  "mini-hexchess": {
    pawn: "One hex forward. It captures one diagonal step forward, and promotes at the far edge.",
  },
  chess: {
    king: `${COMMON.king} To castle, move it two squares towards a rook.`,
    pawn: "One square forward, or two at first. It captures diagonally forward, and promotes on the last rank.",
  },
};

const KEYS =
  "On the board, the arrow keys move and Enter picks. Elsewhere they step through the game. F flips, H hints, U takes back and A analyses.";

export function showGuide(game: GameDescription, view: View): void {
  const entry = (kind: string): HTMLElement =>
    html(
      "li",
      {},
      pieceIcon({ side: 0, kind }),
      html("span", {}, html("b", {}, `${capitalised(kind)}. `), OWN[game.name]?.[kind] ?? COMMON[kind]),
    );
  openDialog(
    game.title,
    html("p", {}, AIMS[game.name]),
    html("ul", { class: "guide", tabindex: 0 }, ...view.kinds.map(entry)),
    html("p", { class: "muted" }, KEYS),
  );
}
