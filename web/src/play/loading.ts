// Loading a file or pasted text, and telling which game it is of.

import { Refusal } from "../backend/desk";
import { button, html, openDialog } from "../dom";
import { causeOf, counted } from "../format";
import { namedPlayers } from "../library/game";
import { attempt } from "../notice";
import type { Entry, GameDescription, LoadedGame } from "../protocol";
import type { Sessions } from "./sessions";

const MAX_BYTES = 900_000;
/** The rules read no more of a file than this. */
const MAX_GAMES = 200;

interface Reading {
  game: GameDescription;
  entries: Entry[];
}

function isGame(entry: Entry): entry is LoadedGame {
  return !("fault" in entry);
}

/** UTF-16 if it has the mark, or else UTF-8 if it can be, or else Windows' Western encoding. */
async function textOf(file: File): Promise<string> {
  if (file.size > MAX_BYTES)
    throw new Error(`${file.name} is longer than the limit of ${MAX_BYTES / 1000} kB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** The games that a text may be of, the likeliest first: by its file's name, the game on show, and its tags. */
function candidates(
  games: GameDescription[],
  shown: GameDescription,
  text: string,
  fileName: string,
): GameDescription[] {
  const name = fileName.toLowerCase();
  const named = games
    .filter((game) => name.includes(game.name))
    .sort((a, b) => b.name.length - a.name.length);
  const isOfFormat = (game: GameDescription): boolean => name.endsWith(`.${game.record_extension}`);
  const hasVariant = /^\s*\[Variant\b/im.test(text);
  if (name.endsWith(".ctl-pgn") && !hasVariant) return [...named, shown, ...games].filter(isOfFormat);

  const chess = games.filter((game) => game.name === "chess");
  const likely = [...named.slice(0, 1), shown];
  if (hasVariant) return [...likely, ...games];
  // PGN with no Variant tag is chess, unless the game on show can read it.
  return name.endsWith(".pgn") || /^\s*\[Event\b/im.test(text) ? [...likely, ...chess] : likely;
}

/** Reads the text as the first candidate that finds no fault in it, or else as the one that finds the most games. */
async function read(
  sessions: Sessions,
  shown: GameDescription,
  text: string,
  fileName: string,
): Promise<Reading> {
  const count = (reading?: Reading): number => reading?.entries.filter(isGame).length ?? 0;
  let best: Reading | undefined;
  let refusal: Error | undefined;
  for (const game of new Set(candidates(sessions.games, shown, text, fileName))) {
    try {
      const reading = { game, entries: await sessions.desk.ask("read", game.name, {}, { text }) };
      if (reading.entries.every(isGame)) return reading;
      if (count(reading) > count(best)) best = reading;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal ??= new Error(`as ${game.title}, ${error.message}`);
    }
  }
  if (best) return best;
  throw refusal ?? new Error(`${fileName} is a record of C'escacs, which this site does not play`);
}

function title(record: LoadedGame): string {
  if (record.moves.length === 0) return record.start;
  return `${namedPlayers(record) || counted(record.moves.length, "ply", "plies")} ${record.result}`;
}

export function showLoading(sessions: Sessions, shown: GameDescription): void {
  const field = html("textarea", {
    rows: 6,
    "aria-label": "Record or position",
    placeholder: "Paste a record or a position",
    autofocus: true,
  });
  const file = html("input", { type: "file", "aria-label": "File" });
  const outcome = html("div", { class: "list", role: "alert" });

  const offer = ({ game, entries }: Reading): void => {
    const take = (record: LoadedGame): void => {
      dialog.close();
      attempt(sessions.load(game.name, record));
    };
    const [only] = entries;
    if (only && isGame(only) && entries.length === 1) return take(only);
    const rows = entries.map((entry, place) =>
      isGame(entry)
        ? button({}, () => take(entry), `${place + 1}. ${title(entry)}`)
        : html("p", { class: "error" }, `${place + 1}. ${causeOf(entry.fault)}`),
    );
    if (entries.length === MAX_GAMES)
      rows.push(html("p", { class: "muted" }, "Any later games are not listed."));
    outcome.replaceChildren(...rows);
  };
  const load = async (text: Promise<string> | string, fileName = ""): Promise<void> => {
    try {
      offer(await read(sessions, shown, await text, fileName));
    } catch (error) {
      outcome.replaceChildren(html("p", { class: "error" }, causeOf(error)));
    }
  };
  file.addEventListener("change", () => {
    const chosen = file.files?.[0];
    if (chosen) void load(textOf(chosen), chosen.name);
  });
  const loadText = button({ class: "primary" }, () => void load(field.value), "Load the text");
  const dialog = openDialog("Load", field, html("div", { class: "row" }, file, loadText), outcome);
}
