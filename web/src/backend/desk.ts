// Asking the rules and the engines, wherever they run.

import type { Line, Questions, Request } from "../protocol";

export type Transport = (request: Request, signal?: AbortSignal) => Promise<unknown>;

/** The rules or an engine said no. Any other error means that they could not be asked. */
export class Refusal extends Error {}

export class Desk {
  constructor(private readonly transport: Transport) {}

  async ask<Kind extends keyof Questions>(
    kind: Kind,
    game: string,
    line: Partial<Line>,
    terms: Questions[Kind][0],
    signal?: AbortSignal,
  ): Promise<Questions[Kind][1]> {
    signal?.throwIfAborted();
    const answer = await this.transport(
      { game, start: line.start, moves: line.moves, ask: { for: kind, ...terms } },
      signal,
    );
    signal?.throwIfAborted();
    return answer as Questions[Kind][1];
  }
}
