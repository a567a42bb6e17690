// The table of a run's gates.

import { html } from "../dom";
import { counted } from "../format";
import type { GateMetrics } from "../protocol";

const HEADINGS = ["Iteration", "Score", "Verdict", "Decision"];

function score({ gate_games: games, candidate_score: share }: GateMetrics): string {
  return games > 0 ? `${share.toFixed(2)} in ${counted(games, "game", "games")}` : "No games";
}

function verdict(gate: GateMetrics): string {
  return gate.waiting || gate.gate_games === 0 ? "too early to tell" : gate.verdict;
}

function decision(gate: GateMetrics): HTMLElement {
  if (gate.promoted) return html("span", { class: "good" }, "promoted");
  if (gate.waiting) return html("span", { class: "muted" }, "waiting");
  return html("span", { class: "error" }, "rejected");
}

function row(gate: GateMetrics): HTMLElement {
  const cells = [String(gate.iteration), score(gate), verdict(gate), decision(gate)];
  return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
}

export class GateTable {
  private readonly rows = html("tbody");
  private readonly head = html("thead", {}, html("tr", {}, ...HEADINGS.map((name) => html("th", {}, name))));
  readonly element = html(
    "section",
    { class: "card gates" },
    html("h3", {}, "Gates"),
    html("small", {}, "Each candidate's match against the best net so far."),
    html("div", { tabindex: 0 }, html("table", {}, this.head, this.rows)),
  );

  show(gates: GateMetrics[]): void {
    this.rows.replaceChildren(...gates.toReversed().map(row));
  }
}
