// Lets the engine whose turn it is move.

import { sleep, Task } from "../task";
import { engineOf, searchTerms, slips } from "./levels";
import type { GameSession } from "./session";

/** An engine waits this long, so that its moves can be followed. */
const QUICKEST_MOVE_MS = 300;

export class Opponent {
  private readonly task = new Task();

  /** With no session, as when nobody is looking, it stops. */
  follow(session?: GameSession): void {
    if (!session?.isEnginesTurn) return this.task.stop();
    const { player, level } = session.seatToMove;
    this.task.follow([session.view, player, level, session.net], (signal) => move(session, signal));
  }
}

async function choose(session: GameSession, signal: AbortSignal): Promise<string | undefined> {
  const { level } = session.seatToMove;
  const { legal } = session.view;
  const engine = engineOf(session.seatToMove, session.game, session.net);
  if (!engine) return undefined;
  if (slips(level)) return legal[Math.floor(Math.random() * legal.length)]?.text;
  const analysis = await session.search(searchTerms(engine, level), signal);
  return analysis.lines[0]?.first;
}

async function move(session: GameSession, signal: AbortSignal): Promise<void> {
  const { view } = session;
  try {
    const [chosen] = await Promise.all([choose(session, signal), sleep(QUICKEST_MOVE_MS, signal)]);
    if (chosen === undefined) throw new Error("the engine found no move");
    await session.play(chosen, view);
  } catch (error) {
    // Halting leaves a button to try again with.
    if (!signal.aborted) session.halt();
    throw error;
  }
}
