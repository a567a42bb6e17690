// Giving the game as a record, a position and a link.

import { button, html, openDialog } from "../dom";
import { tag } from "../library/game";
import { linkTo } from "../library/link";
import { attempt } from "../notice";
import type { Tag } from "../protocol";
import { seatName } from "./levels";
import type { GameSession } from "./session";

const TAGS_OF_ENDING = /^(termination(details)?|plycount)$/i;

function localDate(time: number): string {
  const date = new Date(time);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

function recordOf({ desk, game, open }: GameSession): Promise<string> {
  const { start, nodes, seats, net, closingNotes, created } = open.stored;
  const { result, resigned = null } = open.tree.mainEnd;
  // A loaded game's own ending holds only while its main line ends where it did.
  const tags = open.stored.tags.filter(([name]) => result !== undefined || !TAGS_OF_ENDING.test(name));
  const own: Tag[] = [
    ["Date", localDate(created)],
    ["White", seatName(seats[0], net)],
    ["Black", seatName(seats[1], net)],
  ];
  const isRecord = tag(open.stored, "White") !== undefined || tag(open.stored, "Event") !== undefined;
  if (!isRecord) tags.push(...own.filter(([name]) => tag(open.stored, name) === undefined));
  if (result === undefined) tags.push(["Result", "*"]);
  else if (result !== "*") tags.push(["Result", result]);
  return desk.ask("write", game.name, { start }, { tags, resigned, nodes, closing_notes: closingNotes });
}

function copyable(label: string, text: string, rows: number, fileName?: string): HTMLElement {
  const field = html("textarea", { readonly: true, rows, "aria-label": label }, text);
  const copyText = async (): Promise<void> => {
    field.select();
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // The clipboard is closed to pages that are not served securely.
      copy.textContent = "Press Ctrl-C";
    }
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
  await session.finish();
  const { name, record_extension: extension } = session.game;
  const { start, moves, position } = session.view;
  openDialog(
    "Save or share",
    copyable("Record", await recordOf(session), 8, `${name}.${extension}`),
    copyable("Position", position, 2, `${name}.fen`),
    copyable("Link", linkTo({ game: name, start, moves }), 2),
  );
}
