// Who plays each side, and with which net.

import { pieceIcon } from "../board/pieces";
import { html, select, setOptions } from "../dom";
import type { Side } from "../protocol";
import { LEVELS, PLAYERS, type Seat } from "./levels";
import type { GameSession } from "./session";

export class Seats {
  private readonly rows = ([0, 1] as const).map((side) => ({
    side,
    name: html("span", { class: "side" }),
    player: select("Player", (player) => this.change(side, { player: player as Seat["player"] })),
    level: select("Level", (level) => this.change(side, { level: Number(level) })),
  }));
  private readonly net = select("Net", (name) => {
    if (this.session) this.session.net = name || undefined;
    this.session?.begin();
  });
  private readonly netRow = html("div", { class: "seat" }, html("span", { class: "side" }, "Net"), this.net);
  readonly element = html(
    "section",
    { class: "card", "aria-label": "Players" },
    ...this.rows.map(({ name, player, level }) => html("div", { class: "seat" }, name, player, level)),
    this.netRow,
  );
  private session?: GameSession;

  /** `checkpoints` are those of the served run, if it is of this game. */
  show(session: GameSession, checkpoints: string[]): void {
    const { game, view, saved } = (this.session = session);
    const players = Object.entries(PLAYERS).filter(
      ([kind]) => session.hasNet || !["net", "hybrid"].includes(kind),
    );
    for (const { side, name, player, level } of this.rows) {
      name.replaceChildren(
        pieceIcon({ side, kind: view.has_armies ? "king" : "mark" }, view.cells[0]?.name === ""),
        game.sides[side],
      );
      setOptions(player, players, saved.seats[side].player);
      setOptions(
        level,
        LEVELS.map((each, place) => [String(place), each.name]),
        String(saved.seats[side].level),
      );
      [player.ariaLabel, level.ariaLabel] = [`${game.sides[side]} player`, `${game.sides[side]} level`];
      level.hidden = saved.seats[side].player === "person";
    }
    const nets = checkpoints.map((name): [string, string] => [
      name,
      /^\d/.test(name) ? `The run's iteration ${Number(name)}` : `The run's ${name}`,
    ]);
    setOptions(this.net, game.has_net ? [["", "Shipped"], ...nets] : nets, session.net ?? "");
    this.netRow.hidden = checkpoints.length === 0;
  }

  private change(side: Side, changes: Partial<Seat>): void {
    this.session?.seat(side, { ...this.session.saved.seats[side], ...changes });
  }
}
