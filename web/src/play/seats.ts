// Who plays each side, and with which net.

import { pieceIcon } from "../board/pieces";
import { html, select, setOptions } from "../dom";
import { capitalised } from "../format";
import { attempt } from "../notice";
import type { Side } from "../protocol";
import { isOfRun, type Run } from "../runs";
import { LEVELS, netName, PLAYERS, type Seat } from "./levels";
import type { GameSession } from "./session";

const SIDES: Side[] = [0, 1];

/** Hybrid needs a sparse net. */
function hasHybrid(net: string | null, runs: Run[]): boolean {
  return runs.find((run) => isOfRun(net, run))?.progress?.has_hybrid !== false;
}

function netOptions({ game, net }: GameSession, runs: Run[]): [string, string][] {
  const options: [string, string][] = game.has_net ? [["", "Shipped"]] : [];
  for (const run of runs) {
    for (const checkpoint of run.progress?.checkpoints ?? []) {
      const offered = `${run.name}/${checkpoint}`;
      options.push([offered, capitalised(netName(offered, true))]);
    }
  }
  if (net !== undefined && options.every(([offered]) => offered !== net)) {
    const isUnheardOf = runs.some((run) => isOfRun(net, run) && !run.progress);
    options.push([net, isUnheardOf ? capitalised(netName(net, true)) : `Gone: ${netName(net, true)}`]);
  }
  return options;
}

export class Seats {
  private readonly rows = SIDES.map((side) => ({
    side,
    name: html("span", { class: "side" }),
    player: select("Player", (player) => this.change(side, { player: player as Seat["player"] })),
    level: select("Level", (level) => this.change(side, { level: Number(level) })),
  }));
  private readonly net = select("Net", (net) => this.changeNet(net));
  private readonly netRow = html("div", { class: "seat" }, html("span", { class: "side" }, "Net"), this.net);
  readonly element = html(
    "section",
    { class: "card", "aria-label": "Players" },
    ...this.rows.map(({ name, player, level }) => html("div", { class: "seat" }, name, player, level)),
    this.netRow,
  );
  private session?: GameSession;

  /** `runs` are the served ones that are of this game. */
  show(session: GameSession, runs: Run[]): void {
    this.session = session;
    const { game, view } = session;
    const { seats, net } = session.open.stored;
    let unavailable: string[] = [];
    if (!session.hasNet) unavailable = ["vibria", "net", "hybrid"];
    else if (!hasHybrid(net, runs)) unavailable = ["hybrid"];
    const players = Object.entries(PLAYERS).filter(([kind]) => !unavailable.includes(kind));
    const levels = LEVELS.map((level, place): [string, string] => [String(place), level.name]);
    for (const { side, name, player, level } of this.rows) {
      const seat = seats[side];
      // A change of net, or of the served run, can leave a seat with a player that cannot play.
      if (unavailable.includes(seat.player))
        this.change(side, { player: session.hasNet ? "net" : "alphabeta" });
      const icon = pieceIcon({ side, kind: view.has_armies ? "king" : "mark" }, view.cells[0]?.name === "");
      name.replaceChildren(icon, game.sides[side]);
      setOptions(player, players, seat.player);
      setOptions(level, levels, String(seat.level));
      player.ariaLabel = `${game.sides[side]} player`;
      level.ariaLabel = `${game.sides[side]} level`;
      level.hidden = seat.player === "person";
    }
    setOptions(this.net, netOptions(session, runs), net ?? "");
    this.netRow.hidden = runs.length === 0 && !net;
  }

  private change(side: Side, changes: Partial<Seat>): void {
    if (this.session) attempt(this.session.seat(side, changes));
  }

  private changeNet(net: string): void {
    if (this.session) attempt(this.session.edit((game) => (game.net = net)));
  }
}
