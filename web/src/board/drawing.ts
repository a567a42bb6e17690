// The layers of a board's picture.

import { svg } from "../dom";
import type { Gesture, Piece, View } from "../protocol";
import type { Layout, Point } from "./layout";
import { drawPiece } from "./pieces";

/** A move to point out. A weight from 0 to 1 sets how boldly. */
export interface Pointer {
  gesture: Gesture;
  weight: number;
  style: "hint" | "policy" | "mistake" | "forced";
  label?: string;
}

export function at({ x, y }: Point): string {
  return `translate(${x.toFixed(1)} ${y.toFixed(1)})`;
}

export function outlined(layout: Layout, cell: number, style: string): SVGPathElement {
  return svg("path", { class: style, d: layout.outline, transform: at(layout.centre(cell)) });
}

export function ground(view: View, layout: Layout): SVGElement[] {
  const cells = view.cells.map(({ name, shade, column, row }, cell) => {
    const shape = outlined(layout, cell, `cell shade-${shade}`);
    shape.dataset.cell = name || `${view.columns[column]}.${row + 1}`;
    if (name) shape.append(svg("title", {}, name));
    return shape;
  });
  const holes = layout.centres
    .filter(() => layout.dropsMarks)
    .map((centre) => svg("circle", { class: "hole", r: 41, transform: at(centre) }));
  const labels = layout
    .labels()
    .map(({ text, x, y }) => svg("text", { class: "label", x, y, "font-size": layout.labelSize }, text));
  const lastMove = view.changed.map((cell) => outlined(layout, cell, "last-move"));
  return [
    ...cells,
    ...lastMove,
    ...holes,
    ...labels,
    ...(view.check === null ? [] : [outlined(layout, view.check, "check")]),
  ];
}

export function placed(view: View, layout: Layout, cell: number, piece: Piece): SVGGElement {
  const picture = drawPiece(piece, view.is_hexagonal ? 90 : 94, layout.dropsMarks);
  return svg("g", { transform: at(layout.centre(cell)) }, svg("g", {}, picture));
}

/** A large mark over each small board that has been won. */
export function blockMarks({ block, block_owners: owners, cells }: View, layout: Layout): SVGElement[] {
  return owners.flatMap((side, place) => {
    if (side === null || block === null) return [];
    const middle = (index: number): number => block * index + Math.floor(block / 2);
    const cell = cells.findIndex(
      ({ column, row }) => column === middle(place % block) && row === middle(Math.floor(place / block)),
    );
    const veil = svg("rect", {
      class: "veil",
      x: -50 * block,
      y: -50 * block,
      width: 100 * block,
      height: 100 * block,
    });
    return [
      svg("g", { transform: at(layout.centre(cell)) }, veil, drawPiece({ side, kind: "mark" }, 100 * block)),
    ];
  });
}

export function target(view: View, layout: Layout, cell: number): SVGElement {
  const isTaken = Boolean(view.cells[cell]?.piece);
  return svg("circle", {
    class: isTaken ? "target capture" : "target",
    r: isTaken ? 44 : view.has_armies ? 16 : 7,
    transform: at(layout.centre(cell)),
  });
}

/** Every arrow, and then every disc, so that no arrow covers a label. */
export function pointers(layout: Layout, all: Pointer[]): SVGElement[] {
  const parts = all.map((each) => pointer(layout, each));
  return [...parts.map(([arrow]) => arrow), ...parts.map(([, disc]) => disc)];
}

function pointer(
  layout: Layout,
  { gesture: { from, to }, weight, style, label }: Pointer,
): [SVGElement, SVGElement] {
  const [tail, head] = [layout.centre(from ?? to), layout.centre(to)];
  const [length, width] = [Math.hypot(head.x - tail.x, head.y - tail.y), 4 + 9 * weight];
  const degrees = (Math.atan2(head.y - tail.y, head.x - tail.x) * 180) / Math.PI;
  const neck = length - (label ? 26 : 0) - 2.6 * width - 8;
  const arrow = `M24 ${-width}H${neck}v${-width - 6}l${2.6 * width + 8} ${2 * width + 6}L${neck} ${2 * width + 6}v${-width - 6}H24z`;
  const look = { class: `pointer ${style}`, opacity: 0.6 + 0.35 * weight };
  // A disc would hide a pawn that promotes where it stands.
  const isInPlace = from === to && label === undefined;
  const hasDisc = length === 0 || label !== undefined;
  return [
    svg(
      "g",
      length > 0 ? look : {},
      length > 0 && svg("path", { d: arrow, transform: `${at(tail)} rotate(${degrees})` }),
    ),
    svg(
      "g",
      { ...look, transform: at(head) },
      hasDisc &&
        svg("circle", { class: isInPlace && "ring", r: isInPlace ? 46 : length > 0 ? 29 : 20 + 16 * weight }),
      label !== undefined && svg("text", { "font-size": length > 0 ? 30 : 20 }, label),
    ),
  ];
}
