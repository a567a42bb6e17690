// The pieces, each drawn in a square 100 wide: filled shapes from back to front, then thin lines over them.

import { svg } from "../dom";
import type { Piece } from "../protocol";

interface Drawing {
  shapes: string[];
  lines?: string;
}

const BASE = "M25 89v-5q0-8 9-9h32q9 1 9 9v5z";

function disc(x: number, y: number, radius: number): string {
  return `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
}

const DRAWINGS: Record<string, Drawing> = {
  pawn: {
    shapes: [
      "M30 87q0-11 8-15q6-8 6-22h12q0 14 6 22q8 4 8 15z",
      "M37 55q0-7 6-7h14q6 0 6 7z",
      disc(50, 36, 12.5),
    ],
  },
  rook: { shapes: ["M27 15h11v9h7v-9h10v9h7v-9h11v19l-8 7 2 35H33l2-35-8-7z", BASE], lines: "M37 41h26" },
  bishop: {
    shapes: [disc(50, 13, 5.5), "M50 18q22 17 17 34q-2 7-9 10l6 14H36l6-14q-7-3-9-10q-5-17 17-34z", BASE],
    lines: "M50 35v17M42 43h16M43 62h14",
  },
  knight: {
    shapes: ["M32 76q1-14 16-26q-8 1-13 5q-6 7-12 3q-7-4-4-10l14-22 2-14 9 8 5-9 4 10q24 7 20 55z", BASE],
    lines: "M38 32v2M25 50v1M57 29q9 12 8 38",
  },
  queen: {
    shapes: [
      "M31 76L15 31l19 21-3-31 13 28 6-33 6 33 13-28-3 31 19-21-16 45z",
      ...[
        [14, 28],
        [31, 18],
        [50, 13],
        [69, 18],
        [86, 28],
      ].map(([x = 0, y = 0]) => disc(x, y, 5)),
      BASE,
    ],
    lines: "M33 66q17-6 34 0",
  },
  king: {
    shapes: [
      "M46 6h8v8h8v8h-8v14h-8V22h-8v-8h8z",
      "M50 58q-16-21 0-27q16 6 0 27z",
      "M31 76Q9 55 19 42q14-12 31 12q17-24 31-12q10 13-12 34z",
      BASE,
    ],
    lines: "M50 55v9M33 68q17-6 34 0",
  },
  pegasus: {
    shapes: [
      "M28 76q0-13 10-24q-7 1-11 5q-5 6-11 3q-7-4-4-10l11-18 2-13 8 7 4-8 4 9q15 6 19 26l10 23z",
      "M46 68Q50 26 92 9q3 13-7 23l8-1q-1 12-13 17l8 1q-4 11-16 12l4 4q-14 10-30 3z",
      BASE,
    ],
    lines: "M27 38v2M58 58q8-16 22-24M62 60l13-10",
  },
  wyvern: {
    shapes: [
      "M46 62L22 24Q4 42 5 70q7-10 14-2q7-8 12 1q6-5 13 4z",
      "M54 62L80 20q17 20 15 50q-7-10-14-2q-7-8-12 1q-6-5-13 4z",
      "M50 70q-3 17 9 18q6 0 9-4l-4-4 17-4-3 16-4-3q-7 7-17 6q-19-2-16-25z",
      "M39 72q-4-12 6-25q4-7 1-13l-7 5-9-1 8-7-12-2 10-11q6-4 13-3l15-9-4 13 9 0-6 7q3 11-3 22q6 16-1 28q-11 12-20-4z",
    ],
    lines: "M45 21h1M22 35l-2 24M26 40l5 20M80 32l1 27M76 38l-6 22",
  },
  elephant: {
    shapes: [
      "M40 28Q13 14 10 38q-1 16 12 26q11 3 18-10z",
      "M60 28q27-14 30 10q1 16-12 26q-11 3-18-10z",
      "M40 54q-1 15-11 22q14 1 18-17z",
      "M60 54q1 15 11 22q-14 1-18-17z",
      "M33 38q0-18 17-18t17 18q0 13-10 21v19q0 5 7 4v9q-21 3-21-13V59q-10-8-10-21z",
    ],
    lines: "M42 39v2M58 39v2M47 62h6M47 70h6",
  },
  almogaver: {
    shapes: [
      "M13 61l37 15 37-15-37 13z",
      "M8 60q10-3 15-13q9-15 27-15t27 15q5 10 15 13l-4 7q-13-3-19-14q-6-10-19-10T31 53q-6 11-19 14z",
      "M50 5l13 22h-8.5v44l9 9v14l-13.5-8-13.5 8V80l9-9V27H37z",
    ],
  },
};

const MARKS = ["M24 24l52 52M76 24L24 76", disc(50, 50, 28)];

/** A piece about the origin, `size` wide. A mark is a disc where marks are dropped into columns. */
export function drawPiece({ side, kind }: Piece, size: number, isDropped = false): SVGGElement {
  const group = svg("g", { transform: `scale(${size / 100}) translate(-50 -50)` });
  const drawing = isDropped ? { shapes: [disc(50, 50, 42)], lines: MARKS[side] } : DRAWINGS[kind];
  group.classList.add(isDropped ? "disc" : drawing ? "piece" : "mark", `side-${side}`);
  group.append(...(drawing?.shapes ?? [MARKS[side]]).map((d) => svg("path", { d })));
  if (drawing?.lines) group.append(svg("path", { class: "lines", d: drawing.lines }));
  return group;
}

export function pieceIcon(piece: Piece, isDropped = false): SVGSVGElement {
  return svg(
    "svg",
    { class: "icon", viewBox: "-50 -50 100 100", "aria-hidden": "true" },
    drawPiece(piece, 100, isDropped),
  );
}
