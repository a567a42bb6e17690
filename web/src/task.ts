// Work in the background that follows what is on show.

import { attempt } from "./notice";

export class Task {
  private subject?: unknown[];
  private work = new AbortController();

  /** Cancels the work under way and starts anew, unless the subject is the same. */
  follow(subject: unknown[], start: (signal: AbortSignal) => Promise<void>): void {
    if (this.subject && subject.every((part, place) => part === this.subject?.[place])) return;
    this.stop();
    this.subject = subject;
    attempt(start(this.work.signal));
  }

  stop(): void {
    this.work.abort();
    this.work = new AbortController();
    this.subject = undefined;
  }
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal?.throwIfAborted();
}
