// A game's moves with their variations.

import type { FlatNode, Line, Note, Side } from "../protocol";

export interface MoveNode extends Omit<StoredNode, "parent"> {
  parent?: MoveNode;
  /** The first continues its line. */
  children: MoveNode[];
  ply: number;
}

/** An ending that the rules do not give belongs to the move after which it came. */
export interface StoredNode extends FlatNode {
  /** As a record states it. */
  result?: string;
  resigned?: Side;
}

export const ROOT: StoredNode = { parent: null, text: "", recorded: "" };

export class MoveTree {
  /** The position before any move. */
  readonly root: MoveNode;

  constructor(stored: StoredNode[]) {
    const nodes: MoveNode[] = [];
    for (const { parent: place, ...contents } of stored) {
      const parent = place === null ? undefined : nodes[place];
      const node = { ...contents, parent, children: [], ply: parent ? parent.ply + 1 : 0 };
      parent?.children.push(node);
      nodes.push(node);
    }
    this.root = nodes[0] ?? new MoveTree([ROOT]).root;
  }

  get mainEnd(): MoveNode {
    return lineEnd(this.root);
  }

  /** The node after these moves, or after as many of them as it has. */
  find(moves: string[]): MoveNode {
    let node = this.root;
    for (const move of moves) {
      const child = node.children.find(({ text }) => text === move);
      if (!child) break;
      node = child;
    }
    return node;
  }

  /** Adds those of a line's moves that it lacks, as a variation if there are others. Gives the last. */
  add({ moves, recorded }: Line & { recorded: string[] }): MoveNode {
    let node = this.find(moves);
    for (const text of moves.slice(node.ply)) {
      const child = {
        text,
        recorded: recorded[node.ply] ?? text,
        parent: node,
        children: [],
        ply: node.ply + 1,
      };
      node.children.push(child);
      node = child;
    }
    return node;
  }

  flatten(): StoredNode[] {
    const stored: StoredNode[] = [];
    const queue: [MoveNode, number | null][] = [[this.root, null]];
    for (const [{ text, recorded, preface, notes, result, resigned, children }, parent] of queue) {
      for (const child of children) queue.push([child, stored.length]);
      stored.push({ parent, text, recorded, preface, notes, result, resigned });
    }
    return stored;
  }
}

/** The moves that lead to a node, itself included. */
export function lineTo(node: MoveNode): MoveNode[] {
  const line = [];
  for (let step = node; step.parent; step = step.parent) line.push(step);
  return line.reverse();
}

export function movesTo(node: MoveNode): string[] {
  return lineTo(node).map(({ text }) => text);
}

export function lineEnd(node: MoveNode): MoveNode {
  let end = node;
  while (end.children[0]) end = end.children[0];
  return end;
}

export function isOnMainLine(node: MoveNode): boolean {
  return lineTo(node).every((step) => step.parent?.children[0] === step);
}

/** Puts a move before the others that could be played in its place. */
export function prefer(node: MoveNode): void {
  if (node.parent) node.parent.children = [node, ...node.parent.children.filter((child) => child !== node)];
}

/** Removes a move, and all that follows it. */
export function remove(node: MoveNode): void {
  if (node.parent) node.parent.children = node.parent.children.filter((child) => child !== node);
}

export function commentOf({ notes = [] }: MoveNode): string {
  const comments = notes.filter(({ kind }) => kind === "comment");
  return comments.map(({ text }) => text).join(" ");
}

export function setComment(node: MoveNode, text: string): void {
  const comment: Note[] = text ? [{ kind: "comment", text }] : [];
  node.notes = [...(node.notes ?? []).filter(({ kind }) => kind !== "comment"), ...comment];
}
