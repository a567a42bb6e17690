// What the server says of its runs. It is asked again and again, as it may be restarted on others.

import { fetchJson } from "./backend/server";
import { causeOf } from "./format";
import type { GameDescription, Progress, RunDescription, Site } from "./protocol";
import { sleep } from "./task";

const POLL_MS = 2000;
/** A server that takes longer than this is taken to hang. */
const PATIENCE_MS = 5000;

export interface Run extends RunDescription {
  /** The last that was heard. */
  progress?: Progress;
  /** Why that may be out of date. */
  fault?: string;
}

export function askSoon<T>(path: string): Promise<T> {
  return fetchJson<T>(path, { signal: AbortSignal.timeout(PATIENCE_MS) });
}

export function bestNetOf(run: Run): string {
  return `${run.name}/best`;
}

/** The two parts of RUN/CHECKPOINT. */
export function splitNet(net: string): [run: string, checkpoint: string] {
  const slash = net.lastIndexOf("/");
  return [net.slice(0, slash), net.slice(slash + 1)];
}

export function isOfRun(net: string | null, run: Run): boolean {
  return Boolean(net) && splitNet(net ?? "")[0] === run.name;
}

export class Runs {
  all: Run[];

  constructor(site: Site) {
    this.all = site.runs;
  }

  of(game: GameDescription): Run[] {
    return this.all.filter((run) => run.game === game.name);
  }

  /** Follows them for as long as the page is open, through any breaks in the connection. */
  async watch(onChange: () => void): Promise<never> {
    for (;;) {
      if (!document.hidden) {
        await this.refresh();
        onChange();
      }
      await sleep(POLL_MS);
    }
  }

  private async refresh(): Promise<void> {
    try {
      const site = await askSoon<Site>("site.json");
      this.all = await Promise.all(site.runs.map((run, number) => this.ask(run, number)));
    } catch (error) {
      this.all = this.all.map((run) => ({ ...run, fault: causeOf(error) }));
    }
  }

  private async ask(run: RunDescription, number: number): Promise<Run> {
    try {
      const progress = await askSoon<Progress>(`api/run?run=${number}`);
      // The server may have been restarted between the two questions.
      return progress.name === run.name ? { ...run, progress } : run;
    } catch (error) {
      const progress = this.all.find(({ name }) => name === run.name)?.progress;
      return { ...run, progress, fault: causeOf(error) };
    }
  }
}
