// A board that takes moves by click, tap, drag or keyboard.

import { html, svg } from "../dom";
import type { Gesture, View } from "../protocol";
import { at, blockMarks, ground, outlined, placed, type Pointer, pointers, target } from "./drawing";
import { Layout, type Point } from "./layout";

const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export interface Scene {
  view: View;
  sides: [string, string];
  isFlipped: boolean;
  takesMoves: boolean;
  pointers: Pointer[];
}

export class Board {
  private readonly layers = {
    ground: svg("g"),
    selection: svg("g"),
    pieces: svg("g"),
    targets: svg("g"),
    pointers: svg("g"),
  };
  private readonly picture = svg(
    "svg",
    {
      class: "board",
      tabindex: 0,
      role: "application",
      "aria-label": "The board. Arrow keys move, Enter picks, Escape lets go.",
    },
    ...Object.values(this.layers),
  );
  private readonly speech = html("div", { class: "unseen", "aria-live": "polite" });
  readonly element = html("div", { class: "board-frame" }, this.picture, this.speech);

  private shown?: Scene & { layout: Layout };
  private pieces = new Map<number, SVGGElement>();
  private selected?: number;
  private cursor = 0;
  private drag?: { cell: number; wasSelected: boolean };
  private pressed?: number;
  private wasDragged = false;

  /** `onMove` gets every legal move with the ends that were picked, and `onStuck` the mover's piece that has none. */
  constructor(
    private readonly onMove: (view: View, choices: Gesture[]) => void,
    private readonly onStuck: (view: View, cell: number) => void,
  ) {
    this.picture.addEventListener("pointerdown", (event) => this.press(event));
    this.picture.addEventListener("pointermove", (event) => this.carry(this.pointOf(event)));
    this.picture.addEventListener("pointerup", (event) => this.release(this.pointOf(event)));
    this.picture.addEventListener("pointercancel", () => this.release());
    this.picture.addEventListener("keydown", (event) => this.type(event));
    // A finger on a piece drags it, and anywhere else scrolls the page.
    this.picture.addEventListener("touchmove", (event) => this.drag && event.preventDefault(), {
      passive: false,
    });
    // The click that follows a tap would land on whatever the tap has opened.
    this.picture.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  }

  show(scene: Scene): void {
    const before = this.shown;
    const isSame = before?.view === scene.view && before.isFlipped === scene.isFlipped;
    const layout = isSame ? before.layout : new Layout(scene.view, scene.isFlipped);
    this.shown = { ...scene, layout };
    if (!isSame) this.redraw(scene.view, layout, before?.view);
    this.layers.pointers.replaceChildren(...pointers(layout, scene.pointers));
    this.select(isSame && scene.takesMoves ? this.selected : undefined);
  }

  private redraw(view: View, layout: Layout, before?: View): void {
    const family = view.has_armies
      ? view.is_hexagonal
        ? "hexes"
        : "squares"
      : layout.dropsMarks
        ? "rack"
        : view.block
          ? "blocks"
          : "grid";
    this.picture.dataset.family = family;
    this.picture.setAttribute("viewBox", layout.viewBox);
    this.layers.ground.replaceChildren(...ground(view, layout));
    this.pieces = new Map(
      view.cells.flatMap(({ piece }, cell) =>
        piece ? [[cell, placed(view, layout, cell, piece)] as const] : [],
      ),
    );
    this.layers.pieces.replaceChildren(...this.pieces.values(), ...blockMarks(view, layout));
    if (before?.cells.length !== view.cells.length) this.cursor = Math.floor(view.cells.length / 2);

    const played =
      before?.ply === view.ply - 1
        ? before.legal.find((move) => move.text === view.moves[before.ply])
        : undefined;
    if (played && !this.wasDragged) this.slide(played, layout);
    [this.drag, this.wasDragged] = [undefined, false];
  }

  private slide({ from, to }: Gesture, layout: Layout): void {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const end = layout.centre(to);
    const start =
      from === null
        ? { x: end.x, y: layout.dropsMarks ? Math.min(...layout.centres.map(({ y }) => y)) : end.y }
        : layout.centre(from);
    const frames = { transform: [`translate(${start.x - end.x}px, ${start.y - end.y}px)`, "none"] };
    this.pieces.get(to)?.firstElementChild?.animate(frames, { duration: 180, easing: "ease-out" });
  }

  private movesFrom(cell: number | undefined): Gesture[] {
    return this.shown?.takesMoves ? this.shown.view.legal.filter((move) => move.from === (cell ?? null)) : [];
  }

  private select(cell: number | undefined): void {
    if (!this.shown) return;
    const { view, layout } = this.shown;
    this.selected = cell;
    this.layers.selection.replaceChildren(
      ...(cell === undefined ? [] : [outlined(layout, cell, "selected")]),
    );
    const targets = [...new Set(this.movesFrom(cell).map((move) => move.to))].map((to) =>
      target(view, layout, to),
    );
    this.layers.targets.replaceChildren(
      ...targets,
      outlined(layout, this.cursor, "cursor halo"),
      outlined(layout, this.cursor, "cursor"),
    );
  }

  /** Moves the selected piece to a cell, or a new mark if none is selected. Says whether that is legal. */
  private moveTo(cell: number): boolean {
    const column = (place: number): number | undefined => this.shown?.view.cells[place]?.column;
    const choices = this.movesFrom(this.selected).filter(({ to }) =>
      this.shown?.layout.dropsMarks ? column(to) === column(cell) : to === cell,
    );
    if (choices.length > 0 && this.shown) {
      this.select(undefined);
      this.onMove(this.shown.view, choices);
    }
    return choices.length > 0;
  }

  /** Says whether a piece is now selected. */
  private pick(cell: number): boolean {
    if (this.moveTo(cell) || !this.shown) return false;
    const { view, takesMoves } = this.shown;
    const moves = this.movesFrom(cell);
    if (moves.length === 0) {
      this.select(undefined);
      const isOwnPiece = view.has_armies && view.cells[cell]?.piece?.side === view.mover;
      if (isOwnPiece && takesMoves) this.onStuck(view, cell);
      return false;
    }
    this.select(cell);
    // A pawn that promotes where it stands needs no second pick.
    if (moves.every(({ to }) => to === cell)) this.moveTo(cell);
    return this.selected !== undefined;
  }

  private pointOf({ clientX, clientY }: PointerEvent): Point {
    return new DOMPoint(clientX, clientY).matrixTransform(this.picture.getScreenCTM()?.inverse());
  }

  private press(event: PointerEvent): void {
    const cell = this.shown?.layout.cellAt(this.pointOf(event));
    if (cell === undefined || event.button !== 0) return this.select(undefined);
    const wasSelected = this.selected === cell;
    this.cursor = cell;
    if (this.movesFrom(cell).some(({ to }) => to !== cell) && this.pick(cell)) {
      this.drag = { cell, wasSelected };
      this.picture.setPointerCapture(event.pointerId);
    } else {
      // A finger may be starting to scroll, so any other press counts only when it ends.
      this.pressed = cell;
    }
  }

  private carry(point: Point): void {
    const piece = this.drag && this.pieces.get(this.drag.cell);
    piece?.setAttribute("transform", at(point));
    if (piece?.nextSibling) this.layers.pieces.append(piece);
  }

  private release(point?: Point): void {
    const { drag, pressed, shown } = this;
    const cell = point && shown?.layout.cellAt(point);
    this.drag = this.pressed = undefined;
    if (!drag || !shown) return void (cell !== undefined && cell === pressed && this.pick(cell));
    this.pieces.get(drag.cell)?.setAttribute("transform", at(shown.layout.centre(drag.cell)));
    if (cell !== undefined && cell !== drag.cell) this.wasDragged = this.moveTo(cell);
    if (cell !== drag.cell || drag.wasSelected) this.select(undefined);
  }

  private type(event: KeyboardEvent): void {
    const direction = DIRECTIONS[event.key];
    if (!this.shown || event.altKey || !(direction || ["Enter", " ", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (direction) this.cursor = this.shown.layout.neighbour(this.cursor, direction);
    if (direction || event.key === "Escape") this.select(direction && this.selected);
    else this.pick(this.cursor);

    const { name, piece, column, row } = this.shown.view.cells[this.cursor] ?? { column: 0, row: 0 };
    const isTarget = this.movesFrom(this.selected).some((move) => move.to === this.cursor);
    const parts = [
      name || `column ${column + 1}, row ${row + 1}`,
      piece && `${this.shown.sides[piece.side]} ${piece.kind}`,
      this.selected === this.cursor && "selected",
      isTarget && "legal",
    ];
    this.speech.textContent = parts.filter(Boolean).join(", ");
  }
}
