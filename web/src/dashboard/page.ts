// The page that watches runs. It tells of one, and draws the curves of the others of its game beside that one's.

import { button, html, setText } from "../dom";
import { clock, compact } from "../format";
import type { GameDescription, LoadedGame, Progress, Rating } from "../protocol";
import type { Run, Runs } from "../runs";
import { Chart, colourClass } from "./chart";
import { GateTable } from "./gates";
import { type Drawn, endings, losses, ratings, speed } from "./plots";
import { RecentGames } from "./recent-games";

const TERMS = {
  Iteration: "A batch of self-play games, and the learning that follows it.",
  Gate: "A match between the newest net, the candidate, and the best so far. A candidate that wins it is promoted, and becomes the best.",
  Ladder:
    "A row of fixed opponents that every run of a game is measured against, so that their ratings compare.",
  Rung: "One of those opponents. Rung 0 plays at random, and each rung above is the classical alpha-beta engine with twice the search of the one below.",
  Elo: "Strength, with random play at 0. A lead of 200 scores about three games in four. The ± is the 95% error.",
};

function eloText({ elo, elo_error: error, at_least: isLowerBound }: Rating): string {
  return isLowerBound ? `at least ${(elo - error).toFixed(0)}` : `${elo.toFixed(0)} ± ${error.toFixed(0)}`;
}

/** Whether a trainer holds the run, if the server says. */
function stateOf({ progress, fault }: Run): [text: string, style: string] {
  if (fault) return [progress ? `${fault}, so these figures may be old` : fault, "error"];
  if (!progress) return ["Asking the server…", "muted"];
  const hasTrained = progress.iterations.length > 0;
  if (progress.is_training) return [hasTrained ? "Training" : "Training: playing its first games", "good"];
  if (!hasTrained) return ["Not started: no trainer holds this run", "muted"];
  return [`Stopped: last written ${clock(progress.idle_seconds ?? 0)} ago`, "muted"];
}

function figures(progress?: Progress): HTMLElement[] {
  const last = progress?.iterations.at(-1);
  const gate = progress?.gates.at(-1);
  const rows = [
    ["Best net's Elo", gate?.best && eloText(gate.best)],
    ["Nearest rung", gate?.best && String(gate.best.nearest_rung)],
    ["Games", last && last.games.toLocaleString("en")],
    ["Time", last && clock(Math.max(last.seconds, gate?.seconds ?? 0))],
    ["Iterations", last && last.iteration.toLocaleString("en")],
    ["Simulations a second", last?.simulations_per_s === undefined ? null : compact(last.simulations_per_s)],
  ];
  return rows.map(([name, value]) =>
    html("div", { class: "card figure" }, html("small", {}, name), html("strong", {}, value ?? "–")),
  );
}

function terms(): HTMLElement {
  const entries = Object.entries(TERMS).flatMap(([term, meaning]) => [
    html("dt", {}, term),
    html("dd", {}, meaning),
  ]);
  return html(
    "section",
    { class: "card whole terms" },
    html("h3", {}, "What the words mean"),
    html("dl", {}, ...entries),
  );
}

export class Dashboard {
  private readonly choices = html("div", { class: "runs whole" });
  private readonly title = html("h2");
  private readonly state = html("span", { class: "state", role: "status" });
  private readonly standing = html("p", { class: "card whole standing" });
  private readonly figures = html("div", { class: "figures" });
  private readonly charts = {
    rating: new Chart(
      "Rating against the ladder",
      "Each gate's candidate, with its 95% interval, among the ladder's fixed opponents. A hollow one was not promoted.",
      "wide",
    ),
    value: new Chart("Value loss", "Targets move as the net learns, so losses need not fall."),
    policy: new Chart("Policy loss", "A dashed line is held out: on new games, before any is trained on."),
    speed: new Chart("Speed", "Simulations a second in self-play."),
    endings: new Chart("How games end", "The share of self-play games."),
  };
  private readonly gates = new GateTable();
  private readonly recent: RecentGames;
  readonly element = html("main", { class: "dashboard" });
  private chosen?: string;

  constructor(
    private readonly games: GameDescription[],
    private readonly runs: Runs,
    onReplay: (game: string, record: LoadedGame) => void,
  ) {
    this.recent = new RecentGames(onReplay);
    const { rating, ...others } = this.charts;
    this.element.append(
      this.choices,
      html("div", { class: "row whole" }, this.title, this.state),
      this.standing,
      this.figures,
      rating.element,
      this.gates.element,
      ...Object.values(others).map((chart) => chart.element),
      this.recent.element,
      terms(),
    );
  }

  show(): void {
    const { all } = this.runs;
    const run = all.find(({ name }) => name === this.chosen) ?? all[0];
    if (!run) return;
    const { progress } = run;
    const [state, style] = stateOf(run);
    this.showChoices(run);
    setText(
      this.title,
      `${this.games.find(({ name }) => name === run.game)?.title ?? run.game} in ${run.name}`,
    );
    setText(this.state, state);
    this.state.className = `state ${style}`;
    setText(this.standing, progress?.standing.join(" ") ?? "");
    this.standing.hidden = !progress;
    this.figures.replaceChildren(...figures(progress));
    this.gates.show(progress?.gates ?? []);
    this.recent.show(run, all.indexOf(run));

    // Each game has a scale of its own.
    const drawn = all.flatMap(({ name, game, progress: own }, colour): Drawn[] =>
      own && game === run.game ? [{ ...own, name, colour }] : [],
    );
    this.charts.rating.show(ratings(drawn));
    this.charts.value.show(losses(drawn, "value"));
    this.charts.policy.show(losses(drawn, "policy"));
    this.charts.speed.show(speed(drawn));
    this.charts.endings.show(endings(progress?.iterations ?? []));
  }

  /** The buttons last for as long as the runs do, so that they keep the focus. */
  private showChoices(shown: Run): void {
    const { all } = this.runs;
    const names = JSON.stringify(all.map(({ name }) => name));
    if (this.choices.dataset.names !== names) {
      this.choices.dataset.names = names;
      this.choices.replaceChildren(...all.map(({ name }, place) => this.choice(name, place)));
    }
    this.choices.hidden = all.length < 2;
    for (const [place, run] of all.entries()) {
      const choice = this.choices.children[place];
      if (!choice?.lastElementChild) continue;
      choice.ariaCurrent = run === shown ? "true" : null;
      setText(choice.lastElementChild, stateOf(run)[0]);
    }
  }

  private choice(name: string, place: number): HTMLElement {
    const choose = (): void => {
      this.chosen = name;
      this.show();
    };
    return button({ class: colourClass(place) }, choose, html("b", {}, name), html("small"));
  }
}
