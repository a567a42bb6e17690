// How each game is won and written, and the rules that surprise a newcomer. docs/rules has the whole rules.

import type { Line } from "../protocol";

export interface Rule {
  name: string;
  text: string;
  /** A position in which the side to move can use it. */
  example?: Line;
}

const HEX_LINES =
  "Straight lines cross a hex's sides. Diagonals leave by its corners, and stay on one colour.";
const CESCACS = `Give checkmate. Stalemating scores 2 points to 1. ${HEX_LINES} The game is by Cesc Sasal i Lasaosa.`;

export const AIMS: Record<string, string> = {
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

const CESCACS_PROMOTION: Rule = {
  name: "Forced promotion",
  text: "A pawn that reaches the far edge must become a piece that its side has lost. If none is lost, it waits there as a pawn. As soon as one is, promoting it where it stands is the only legal move, unless the king is in check.",
  example: { start: "/27:1k/24:P4/3:R3/1:1K/ w - - 0 1", moves: [] },
};
const CESCACS_EN_PASSANT: Rule = {
  name: "En passant",
  text: "When a pawn has just stepped two or three hexes, an enemy pawn that attacks a hex that it crossed may move there and take it. That is allowed on the very next move only.",
  example: { start: "/27:1k/12:3p3/7:4P3/1:1K/ w - - 0 1", moves: ["g7g13"] },
};
const SCORNFUL_CAPTURE: Rule = {
  name: "Scornful capture",
  text: "A pawn that is blocked by an enemy pawn may step obliquely past it. The pawn that it has scorned may then take it, by an oblique step onto its hex, on the very next move only.",
  example: { start: "/27:1k/15:3p4/13:3P4/1:1K/ w - - 0 1", moves: ["e13f14"] },
};
const CASTLING: Rule = {
  name: "Castling",
  text: "A king that has not moved and is not in check may leap, and one unmoved rook or both may slide next to it in the same move. Pick the king and then the hex of its leap, and the castlings are offered.",
  example: { start: "/28:k/3:R2R/1:1K/ w RKR - 0 1", moves: [] },
};
const CESCACS_NOTATION: Rule = {
  name: "Notation",
  text: "A hex is its column and its line, as in G7. The columns run P T A B C D E F G H I K L X Z. NE3-D8 is a move, and a pawn has no letter. × is a capture, @ is en passant or a scornful capture, =D a promotion, and KRK-II a castling. The letters are K king, D queen, V wyvern, R rook, G pegasus, N knight, J bishop and E elephant. You may also type two hexes, as in g7g13.",
};
const DRAWS: Rule = {
  name: "Draws",
  text: "The game is drawn when a position stands for the third time, or after fifty moves each with no capture or pawn move.",
};
const EN_PASSANT_TEXT =
  "When a pawn has just made a double step, an enemy pawn that attacks the cell that it skipped may move there and take it. That is allowed on the very next move only.";
const PROMOTION: Rule = {
  name: "Forced promotion",
  text: "A pawn that reaches the far edge must become a queen, a rook, a bishop or a knight.",
};
const HEX_NOTATION: Rule = {
  name: "Notation",
  text: "A hex is its file and its rank, as in e4. Ranks bend at the middle file. A move is its two hexes, with the new piece's letter after a promotion, as in e4e5 or f10f11q.",
};

export const RULES: Record<string, Rule[]> = {
  cescacs: [CESCACS_PROMOTION, CESCACS_EN_PASSANT, SCORNFUL_CAPTURE, CASTLING, DRAWS, CESCACS_NOTATION],
  "grand-cescacs": [
    CESCACS_PROMOTION,
    {
      ...CESCACS_EN_PASSANT,
      text: `${CESCACS_EN_PASSANT.text} Elephants and almogavers take and are taken in the same way.`,
    },
    {
      ...SCORNFUL_CAPTURE,
      text: `${SCORNFUL_CAPTURE.text} A pawn that captures its way past is scornful too.`,
    },
    { ...CASTLING, example: { start: "/28:k/4:R3R/1:1K/ w RKR - 0 1", moves: [] } },
    DRAWS,
    { ...CESCACS_NOTATION, text: `${CESCACS_NOTATION.text} M is the almogaver.` },
  ],
  glinski: [PROMOTION, { name: "En passant", text: EN_PASSANT_TEXT }, DRAWS, HEX_NOTATION],
  mccooey: [PROMOTION, { name: "En passant", text: EN_PASSANT_TEXT }, DRAWS, HEX_NOTATION],
  "mini-hexchess": [
    { ...PROMOTION, text: "A pawn that reaches the far edge must become a rook, a bishop or a knight." },
    DRAWS,
    { ...HEX_NOTATION, text: "A hex is its file and its rank. A move is its two hexes, as in b1b2." },
  ],
  chess: [
    { ...PROMOTION, example: { start: "4k3/1P6/8/8/8/8/8/4K3 w - - 0 1", moves: [] } },
    {
      name: "En passant",
      text: EN_PASSANT_TEXT,
      example: { start: "startpos", moves: ["e2e4", "a7a6", "e4e5", "d7d5"] },
    },
    DRAWS,
    {
      name: "Notation",
      text: "A move is the piece's letter and its square, as in Nf3. A pawn has no letter, x is a capture, =Q a promotion, and O-O a castling. You may also type two squares, as in g1f3.",
    },
  ],
  "ultimate-tictactoe": [{ name: "Notation", text: "A move is its cell's column and row, from a1 to i9." }],
  connect4: [{ name: "Notation", text: "A move is its column's number, from 1 on the left to 7." }],
  tictactoe: [{ name: "Notation", text: "A move is its cell's column and row, from a1 to c3." }],
};
