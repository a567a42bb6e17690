// The page that watches a run.

import { fetchJson } from "../backend/server";
import { button, html } from "../dom";
import { causeOf, clock, compact } from "../format";
import { endingOf, tag } from "../play/files";
import type { GameDescription, GateMetrics, LoadedGame, Progress, Rating } from "../protocol";
import { Chart } from "./chart";
import { endings, losses, ratings, speed } from "./plots";

const POLL_MS = 2000;
/** Games change more slowly than figures, so that there is time to pick one. */
const GAMES_MS = 10_000;
/** A run that has written nothing for this long is taken to have stopped. */
const QUIET_SECONDS = 60;

function eloText({ elo, elo_error: error, at_least: isLowerBound }: Rating): string {
  return isLowerBound ? `at least ${(elo - error).toFixed(0)}` : `${elo.toFixed(0)} ± ${error.toFixed(0)}`;
}

function decision(gate: GateMetrics): HTMLElement {
  if (gate.promoted) return html("span", { class: "good" }, "promoted");
  if (gate.waiting) return html("span", { class: "muted" }, "waiting");
  return html("span", { class: "error" }, "rejected");
}

function gateRow(gate: GateMetrics): HTMLElement {
  const cells = [
    clock(gate.seconds),
    gate.gate_games > 0 ? gate.candidate_score.toFixed(2) : "–",
    String(gate.gate_games),
    gate.verdict,
    decision(gate),
  ];
  return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
}

function figures({ iterations, gates }: Progress): HTMLElement[] {
  const [last, best] = [iterations.at(-1), gates.at(-1)?.best];
  const rows = [
    ["Best net's Elo", best && eloText(best)],
    ["Nearest rung", best && String(best.nearest_rung)],
    ["Games", last && last.games.toLocaleString("en")],
    ["Time", last && clock(Math.max(last.seconds, gates.at(-1)?.seconds ?? 0))],
    ["Iterations", last && last.iteration.toLocaleString("en")],
    ["Simulations a second", last?.simulations_per_s === undefined ? null : compact(last.simulations_per_s)],
  ];
  return rows.map(([name, value]) =>
    html("div", { class: "card figure" }, html("small", {}, name), html("strong", {}, value ?? "–")),
  );
}

export class Dashboard {
  private readonly title = html("h2");
  private readonly state = html("span", { class: "state" });
  private readonly figures = html("div", { class: "figures" });
  private readonly standing = html("p", { class: "card whole standing", hidden: "" });
  private readonly charts = {
    rating: new Chart(
      "Rating against the ladder",
      "Each gate's candidate, with its 95% interval. A hollow one was rejected.",
      "wide",
    ),
    value: new Chart("Value loss", "Targets move as the net learns, so losses need not fall."),
    policy: new Chart("Policy loss", "Held out means on new games, before any is trained on."),
    speed: new Chart("Speed", "Simulations a second in self-play."),
    endings: new Chart("How games end", "The share of self-play games."),
  };
  private readonly gates = html("tbody");
  private readonly games = html("div", { class: "games" });
  readonly element = html(
    "main",
    { class: "dashboard" },
    html("div", { class: "row whole" }, this.title, this.state),
    this.standing,
    this.figures,
    this.charts.rating.element,
    html(
      "section",
      { class: "card gates" },
      html("h3", {}, "Gates"),
      html("small", {}, "The candidate's match against the best net."),
      html(
        "div",
        { tabindex: 0 },
        html(
          "table",
          {},
          html(
            "thead",
            {},
            html(
              "tr",
              {},
              ...["Time", "Score", "Games", "Verdict", "Decision"].map((name) => html("th", {}, name)),
            ),
          ),
          this.gates,
        ),
      ),
    ),
    ...[this.charts.value, this.charts.policy, this.charts.speed, this.charts.endings].map(
      (chart) => chart.element,
    ),
    html(
      "section",
      { class: "card wide" },
      html("h3", {}, "Recent self-play games"),
      html("small", {}, "Pick one to replay it."),
      this.games,
    ),
  );
  private gamesShownAt = -Infinity;

  constructor(
    private readonly game: GameDescription,
    private readonly onCheckpoints: (names: string[]) => void,
    private readonly onReplay: (game: LoadedGame) => void,
  ) {}

  /** Follows the run for as long as the page is open, through any breaks in the connection. */
  async watch(): Promise<never> {
    for (;;) {
      try {
        if (!document.hidden) await this.refresh();
      } catch (error) {
        this.setState(causeOf(error), "error");
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  private async refresh(): Promise<void> {
    const progress = await fetchJson<Progress>("api/run");
    const { name, iterations, gates, idle_seconds: idle } = progress;
    this.onCheckpoints(progress.checkpoints);
    this.title.textContent = `${this.game.title} in ${name}`;
    if (idle !== null && idle < QUIET_SECONDS) this.setState("Live", "good");
    else this.setState(idle === null ? "Not started" : `Last written ${clock(idle)} ago`, "muted");
    this.standing.textContent = progress.standing.join(" ");
    this.standing.hidden = progress.standing.length === 0;
    this.figures.replaceChildren(...figures(progress));
    this.gates.replaceChildren(...gates.toReversed().map(gateRow));
    this.charts.rating.show(ratings(gates));
    this.charts.value.show(losses(iterations, "value"));
    this.charts.policy.show(losses(iterations, "policy"));
    this.charts.speed.show(speed(iterations));
    this.charts.endings.show(endings(iterations));

    const isDue = this.games.childElementCount === 0 || performance.now() - this.gamesShownAt > GAMES_MS;
    if (isDue && !this.games.matches(":hover, :focus-within")) {
      this.games.replaceChildren(
        ...(await fetchJson<LoadedGame[]>("api/run/games")).map((game) => this.gameButton(game)),
      );
      this.gamesShownAt = performance.now();
    }
  }

  private gameButton(game: LoadedGame): HTMLElement {
    const summary = `${game.moves.length} plies, ${endingOf(game) ?? ""}`;
    return button(
      {},
      () => this.onReplay(game),
      html("b", {}, `Game ${tag(game, "Round") ?? ""}: ${game.result}`),
      html("small", {}, summary),
    );
  }

  private setState(text: string, style: string): void {
    [this.state.textContent, this.state.className] = [text, `state ${style}`];
  }
}
