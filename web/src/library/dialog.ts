// The list of the library's games, to open or delete.

import { button, confirmThen, html, openDialog } from "../dom";
import { counted } from "../format";
import { attempt } from "../notice";
import type { GameDescription } from "../protocol";
import { players, type StoredGame, tag } from "./game";
import type { Library } from "./library";
import { MoveTree } from "./tree";

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export interface Shelf {
  library: Library;
  games: GameDescription[];
  shownId: string;
  open: (game: StoredGame) => Promise<void>;
  delete: (game: StoredGame) => Promise<void>;
}

function summary(game: StoredGame): string {
  const end = new MoveTree(game.nodes).mainEnd;
  const others = game.nodes.length - 1 - end.ply;
  const parts = [
    game.start !== "startpos" && "A set position",
    counted(end.ply, "ply", "plies") + (others > 0 ? ` and ${others} in variations` : ""),
    end.result !== "*" && end.result,
    tag(game, "Event"),
    DATES.format(game.changed),
  ];
  return parts.filter(Boolean).join(" · ");
}

export async function showLibrary(shelf: Shelf): Promise<void> {
  const row = (game: StoredGame, title: string): HTMLElement => {
    const name = `${title}: ${players(game)}`;
    const open = (): void => {
      dialog.close();
      attempt(shelf.open(game));
    };
    const erase = (): void => attempt(shelf.delete(game).then(() => element.remove()));
    const isShown = game.id === shelf.shownId;
    const element = html(
      "li",
      { class: "row" },
      button(
        { "aria-current": isShown && "true" },
        open,
        html("b", {}, name),
        html("small", {}, summary(game)),
      ),
      button({}, () => confirmThen("Delete this game?", `${name} · ${summary(game)}`, erase), "Delete"),
    );
    return element;
  };
  const rows = [];
  for (const game of await shelf.library.all()) {
    const title = shelf.games.find(({ name }) => name === game.game)?.title;
    if (title !== undefined) rows.push(row(game, title));
  }
  const dialog = openDialog(
    "Games",
    html(
      "p",
      { class: "muted" },
      "Every game that you play or load stays in this browser until you delete it.",
    ),
    rows.length > 0 ? html("ul", { class: "library" }, ...rows) : html("p", {}, "There are none yet."),
  );
}
