// From a run's metrics to what its charts show.

import { percent } from "../format";
import type { GateMetrics, IterationMetrics, Rating } from "../protocol";
import type { Plot, Series } from "./chart";

const MOST_ENDINGS = 6;
/** Iterations are small, so each figure is a mean over up to this share of them. */
const SMOOTHING = 0.03;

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

/** A run may measure steps of the ladder as it goes, so an older rating keeps its distance from its nearest rung. */
export function ratings(gates: GateMetrics[]): Plot {
  const last = gates.at(-1);
  const rungs = last?.rung_elos ?? [];
  const moved = ({ elo, nearest_rung: nearest }: Rating, then: number[]): number => {
    const rung = Math.min(nearest, then.length - 1, rungs.length - 1);
    return elo + (rungs[rung] ?? 0) - (then[rung] ?? 0);
  };
  const samples = gates.flatMap(
    ({ candidate, seconds, promoted, rung_elos: then = [], baseline_version: version }) =>
      candidate && version === last?.baseline_version
        ? [{ seconds, value: moved(candidate, then), error: candidate.elo_error, isHollow: !promoted }]
        : [],
  );
  return {
    series: [{ name: "Elo", samples }],
    levels: rungs.map((elo, rung) => [`rung ${rung}`, elo]),
    format: (elo) => elo.toFixed(0),
  };
}

export function losses(iterations: IterationMetrics[], head: "value" | "policy"): Plot {
  const training = series("training", iterations, (line) => line[`${head}_loss`]);
  return { series: [training, series("held out", iterations, (line) => line[`held_out_${head}_loss`])] };
}

export function speed(iterations: IterationMetrics[]): Plot {
  return { series: [series("simulations", iterations, (line) => line.simulations_per_s)] };
}

export function endings(iterations: IterationMetrics[]): Plot {
  const totals = new Map<string, number>();
  for (const [cause, games] of iterations.flatMap((line) => Object.entries(line.endings)))
    totals.set(cause, games + (totals.get(cause) ?? 0));
  const commonest = [...totals]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_ENDINGS)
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
