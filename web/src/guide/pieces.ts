// How the pieces move.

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

export function movesOf(game: string, kind: string): string | undefined {
  return OWN[game]?.[kind] ?? COMMON[kind];
}
