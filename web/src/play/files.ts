// Saving, loading and linking to a game.

import { button, html, openDialog } from "../dom";
import { causeOf } from "../format";
import { attempt } from "../notice";
import type { GameDescription, LoadedGame } from "../protocol";
import { seatName } from "./levels";
import type { GameSession } from "./session";
import { linkTo } from "./storage";

const MOST_BYTES = 900_000;

export type OpenGame = (game: string, loaded: LoadedGame) => Promise<void>;

export function tag({ tags }: Pick<LoadedGame, "tags">, name: string): string | undefined {
  return tags.find(([key, value]) => key === name && !/^[?.\s]*$/.test(value))?.[1];
}

/** How a record says that its game ended, in the most detail that it has. */
export function endingOf(game: Pick<LoadedGame, "tags">): string | undefined {
  return tag(game, "TerminationDetails") ?? tag(game, "Termination");
}

function recordOf({ desk, game, saved }: GameSession): Promise<string> {
  const own: [string, string][] = [
    ["Date", new Date().toISOString().slice(0, 10)],
    ["White", seatName(saved.seats[0])],
    ["Black", seatName(saved.seats[1])],
  ];
  // A loaded game's own ending no longer holds once its moves have changed.
  const kept = saved.tags.filter(
    ([name]) => saved.result !== "*" || !/^(result|termination(details)?|plycount)$/i.test(name),
  );
  const tags: [string, string][] = [...(kept.length > 0 ? kept : own), ["Result", saved.result]];
  return desk.ask("write", game.name, saved, { tags, resigned: saved.resigned });
}

function copyable(label: string, text: string, rows: number, fileName?: string): HTMLElement {
  const field = html("textarea", { readonly: true, rows, "aria-label": label }, text);
  const copyText = async (): Promise<void> => {
    field.select();
    // The clipboard is closed to pages that are not served securely.
    copy.textContent = await Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(
        () => "Copied",
        () => "Press Ctrl-C",
      );
  };
  const copy = button({ "aria-label": `Copy the ${label.toLowerCase()}` }, () => attempt(copyText()), "Copy");
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`;
  const download =
    fileName &&
    html(
      "a",
      { class: "button", href, download: fileName, "aria-label": `Download the ${label.toLowerCase()}` },
      "Download",
    );
  return html("section", {}, html("div", { class: "row" }, html("h3", {}, label), download, copy), field);
}

export async function showSaving(session: GameSession): Promise<void> {
  const { name, record_extension: extension } = session.game;
  openDialog(
    "Save or share",
    copyable("Record", await recordOf(session), 8, `${name}.${extension}`),
    copyable("Position", session.view.position, 2, `${name}.fen`),
    copyable("Link", linkTo(name, session.line), 2),
  );
}

/** UTF-16 if it has the mark, or else UTF-8 if it can be, or else Windows' Western encoding. */
async function textOf(file: File): Promise<string> {
  if (file.size > MOST_BYTES)
    throw new Error(`${file.name} is longer than the limit of ${MOST_BYTES / 1000} kB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** Reads text as the game on show. A record with tags may turn out to be of another. */
async function read(
  { desk, game }: GameSession,
  games: GameDescription[],
  text: string,
): Promise<[string, LoadedGame[]]> {
  const readAs = async ({ name }: GameDescription): Promise<[string, LoadedGame[]]> => [
    name,
    await desk.ask("read", name, {}, { text }),
  ];
  try {
    return await readAs(game);
  } catch (error) {
    const others = games.filter(({ name }) =>
      /^\s*\[Variant /im.test(text) ? true : name === "chess" && /^\s*\[Event /im.test(text),
    );
    for (const other of others) {
      const found = await readAs(other).catch(() => undefined);
      if (found) return found;
    }
    throw error;
  }
}

function title(loaded: LoadedGame, place: number): string {
  const players = [tag(loaded, "White"), tag(loaded, "Black")].filter(Boolean).join(" – ");
  return `${place + 1}. ${loaded.moves.length > 0 ? `${players} ${loaded.result}` : loaded.start}`;
}

export function showLoading(session: GameSession, games: GameDescription[], open: OpenGame): void {
  const field = html("textarea", {
    rows: 6,
    "aria-label": "Record or position",
    placeholder: "Paste a record or a position",
  });
  const file = html("input", { type: "file", "aria-label": "File" });
  const outcome = html("div", { class: "list", role: "alert" });
  const load = async (text: Promise<string> | string): Promise<void> => {
    try {
      const [game, found] = await read(session, games, await text);
      const take = (loaded: LoadedGame): void => (dialog.close(), attempt(open(game, loaded)));
      if (found.length === 1) return found.forEach(take);
      outcome.replaceChildren(
        ...found.map((loaded, place) => button({}, () => take(loaded), title(loaded, place))),
      );
    } catch (error) {
      outcome.replaceChildren(html("p", { class: "error" }, causeOf(error)));
    }
  };
  file.addEventListener("change", () =>
    Array.from(file.files ?? []).forEach((chosen) => void load(textOf(chosen))),
  );
  const dialog = openDialog(
    "Load",
    field,
    html(
      "div",
      { class: "row" },
      file,
      button({ class: "primary" }, () => void load(field.value), "Load the text"),
    ),
    outcome,
  );
}
