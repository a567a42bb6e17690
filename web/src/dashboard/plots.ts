// From a run's metrics to what its charts show.

import { percent } from "../format";
import type { GateMetrics, IterationMetrics, Rating } from "../protocol";
import type { Plot, Series } from "./chart";

const MAX_ENDINGS = 6;
/** Iterations are small, so each figure is a mean over up to this share of them. */
const SMOOTHING = 0.03;

/** One of the runs that are drawn together. */
export interface Drawn {
  name: string;
  colour: number;
  iterations: IterationMetrics[];
  gates: GateMetrics[];
}

function series(
  name: string,
  iterations: IterationMetrics[],
  read: (line: IterationMetrics) => number | null | undefined,
): Series {
  const raw = iterations.flatMap((line) => {
    const value = read(line);
    return typeof value === "number" ? [{ seconds: line.seconds, value }] : [];
  });
  const samples = raw.map(({ seconds }, place) => {
    const recent = raw.slice(Math.max(0, place - Math.floor(SMOOTHING * raw.length)), place + 1);
    return { seconds, value: recent.reduce((sum, { value }) => sum + value, 0) / recent.length };
  });
  return { name, samples };
}

/** Ratings compare only on one version of the ladder, so the newest is drawn. */
export function ratings(runs: Drawn[]): Plot {
  const lastGates = runs.flatMap(({ gates }) => gates.slice(-1));
  const version = Math.max(...lastGates.map((gate) => gate.baseline_version));
  const ladders = lastGates
    .filter((gate) => gate.baseline_version === version)
    .map((gate) => gate.rung_elos ?? []);
  const [rungs = []] = ladders.sort((a, b) => b.length - a.length);
  // A run may measure steps of the ladder as it goes, so an older rating keeps its distance from its nearest rung.
  const moved = ({ elo, nearest_rung: nearest }: Rating, then: number[]): number => {
    const rung = Math.min(nearest, then.length - 1, rungs.length - 1);
    return elo + (rungs[rung] ?? 0) - (then[rung] ?? 0);
  };
  const curve = ({ name, colour, gates }: Drawn): Series => {
    const samples = gates.flatMap(
      ({ candidate, seconds, promoted, rung_elos: then = [], baseline_version: own }) =>
        candidate && own === version
          ? [{ seconds, value: moved(candidate, then), error: candidate.elo_error, isHollow: !promoted }]
          : [],
    );
    const isOlder = gates.length > 0 && gates.at(-1)?.baseline_version !== version;
    return { name: isOlder ? `${name} (on an older ladder)` : name, colour, samples };
  };
  return {
    series: runs.map(curve),
    levels: rungs.map((elo, rung) => [`rung ${rung}`, elo]),
    format: (elo) => elo.toFixed(0),
  };
}

export function losses(runs: Drawn[], head: "value" | "policy"): Plot {
  const curves = ({ name, colour, iterations }: Drawn): Series[] => [
    { ...series(name, iterations, (line) => line[`${head}_loss`]), colour },
    { ...series(name, iterations, (line) => line[`held_out_${head}_loss`]), colour, isDashed: true },
  ];
  return { series: runs.flatMap(curves) };
}

export function speed(runs: Drawn[]): Plot {
  const curve = ({ name, colour, iterations }: Drawn): Series => ({
    ...series(name, iterations, (line) => line.simulations_per_s),
    colour,
  });
  return { series: runs.map(curve) };
}

export function endings(iterations: IterationMetrics[]): Plot {
  const totals = new Map<string, number>();
  for (const [cause, games] of iterations.flatMap((line) => Object.entries(line.endings)))
    totals.set(cause, games + (totals.get(cause) ?? 0));
  const commonest = [...totals]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_ENDINGS)
    .map(([cause]) => cause);
  const share = ({ endings: counts }: IterationMetrics, cause: string): number =>
    (counts[cause] ?? 0) /
    Math.max(
      1,
      Object.values(counts).reduce((a, b) => a + b, 0),
    );
  return {
    series: commonest.sort().map((cause) => series(cause, iterations, (line) => share(line, cause))),
    format: percent,
  };
}
