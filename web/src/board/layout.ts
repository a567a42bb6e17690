// Where a board's cells lie in the picture. Neighbours' centres are 100 apart.

import type { View } from "../protocol";

export interface Point {
  x: number;
  y: number;
}

const HEX_RADIUS = 100 / Math.sqrt(3);
const BLOCK_GAP = 14;

export class Layout {
  readonly centres: Point[];
  /** A cell's outline, about the origin. */
  readonly outline: string;
  readonly viewBox: string;
  /** Whether a move names only a column. */
  readonly dropsMarks: boolean;

  constructor(
    private readonly view: View,
    isFlipped: boolean,
  ) {
    const turn = isFlipped && view.has_armies ? -1 : 1;
    const along = (place: number): number =>
      100 * place + BLOCK_GAP * Math.floor(place / (view.block ?? Infinity));
    this.centres = view.cells.map(({ column, row }) => ({
      x: turn * (view.is_hexagonal ? 1.5 * HEX_RADIUS * column : along(column)),
      y: -turn * (view.is_hexagonal ? 50 * row : along(row)),
    }));
    const [half, whole] = [HEX_RADIUS / 2, HEX_RADIUS];
    this.outline = view.is_hexagonal
      ? `M${-whole} 0L${-half} -50H${half}L${whole} 0L${half} 50H${-half}z`
      : "M-50 -50h100v100h-100z";
    this.dropsMarks = view.cells.every((cell) => cell.name === "");

    const [xs, ys] = [this.centres.map((centre) => centre.x), this.centres.map((centre) => centre.y)];
    const margin = 50 + this.labelSize * (view.is_hexagonal ? 1.5 : 1.4);
    const [left, top] = [Math.min(...xs) - margin, Math.min(...ys) - (view.is_hexagonal ? 64 : 56)];
    this.viewBox = [left, top, Math.max(...xs) + margin - left, Math.max(...ys) + margin - top].join(" ");
  }

  /** About the same on the screen for every board. */
  get labelSize(): number {
    return 4 + 1.9 * this.view.columns.length;
  }

  centre(cell: number): Point {
    return this.centres[cell] ?? { x: 0, y: 0 };
  }

  cellAt(point: Point): number | undefined {
    const nearest = this.least((centre) => Math.hypot(centre.x - point.x, centre.y - point.y));
    const { x, y } = this.centre(nearest ?? 0);
    return Math.max(Math.abs(x - point.x), Math.abs(y - point.y)) <= HEX_RADIUS ? nearest : undefined;
  }

  /** The next cell in a direction. Sideways steps zigzag along a row of hexes. */
  neighbour(cell: number, [dx, dy]: [number, number]): number {
    const from = this.centre(cell);
    const zigzag = (this.view.cells[cell]?.column ?? 0) % 2 === 0 ? 0.01 : -0.01;
    const cost = ({ x, y }: Point): number => {
      const [ahead, aside] = [(x - from.x) * dx + (y - from.y) * dy, (x - from.x) * dy + (y - from.y) * dx];
      return ahead < 1 ? Infinity : ahead + Math.abs(aside) + zigzag * aside * dx;
    };
    return this.least(cost) ?? cell;
  }

  /** Each column's letter below it, and each rank's number to the left of the board. */
  labels(): (Point & { text: string })[] {
    const { cells, columns, is_hexagonal: isHexagonal } = this.view;
    const gap = 50 + 0.75 * this.labelSize;
    const letters = columns.map((text, column) => {
      const { x, y } = this.centre(
        this.least(({ y }, cell) => (cells[cell]?.column === column ? -y : Infinity)) ?? 0,
      );
      return { text, x, y: y + gap };
    });
    const rank = (cell: number): string => cells[cell]?.name.replace(/^\D+/, "") ?? "";
    const numbers = [...new Set(cells.map((_, cell) => rank(cell)))].map((text) => {
      const { x, y } = this.centre(this.least(({ x }, cell) => (rank(cell) === text ? x : Infinity)) ?? 0);
      return { text, x: x - gap + (isHexagonal ? 6 : 0), y: y - (isHexagonal ? 30 : 0) };
    });
    const isClear = (point: Point): boolean =>
      this.centres.every(({ x, y }) => Math.hypot(x - point.x, y - point.y) > 56);
    const isApart = (point: Point): boolean =>
      letters.every(({ x, y }) => Math.hypot(x - point.x, y - point.y) > 1.3 * this.labelSize);
    return [...letters, ...numbers.filter((number) => isClear(number) && isApart(number))];
  }

  private least(cost: (centre: Point, cell: number) => number): number | undefined {
    const costs = this.centres.map(cost);
    const lowest = Math.min(...costs);
    return lowest < Infinity ? costs.indexOf(lowest) : undefined;
  }
}
