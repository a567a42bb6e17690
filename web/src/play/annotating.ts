// What can be done to the move on show: a comment, making its line the main one, and deleting it.

import { button, confirmThen, html, openDialog } from "../dom";
import { commentOf, isOnMainLine } from "../library/tree";
import { attempt } from "../notice";
import { moveNumber } from "./move-list";
import type { GameSession } from "./session";

function moveName({ node, view }: GameSession): string {
  return node.parent ? `${moveNumber(node, view)} ${node.recorded}` : "the first position";
}

/** The comment is stored as it is typed, so no way of leaving can lose it. */
function editComment(session: GameSession): void {
  const { view, node } = session;
  const field = html("textarea", { rows: 5, "aria-label": "Comment", autofocus: true }, commentOf(node));
  field.addEventListener("input", () => attempt(session.comment(view, field.value.trim())));
  const done = button({ class: "primary" }, () => dialog.close(), "Done");
  const dialog = openDialog(`Comment on ${moveName(session)}`, field, done);
}

function askToDelete(session: GameSession): void {
  const { view } = session;
  const consequence = "Every move after it goes too, with its comments and variations.";
  confirmThen(`Delete ${moveName(session)}?`, consequence, () => attempt(session.deleteFromHere(view)));
}

export class Annotating {
  private readonly comment = button({}, () => this.session && editComment(this.session), "Comment");
  private readonly promote = button(
    {},
    () => this.session && attempt(this.session.makeMainLine()),
    "Make main line",
  );
  private readonly erase = button({}, () => this.session && askToDelete(this.session), "Delete move");
  readonly element = html("div", { class: "row annotating" }, this.comment, this.promote, this.erase);
  private session?: GameSession;

  show(session: GameSession): void {
    this.session = session;
    this.promote.disabled = isOnMainLine(session.node);
    this.erase.disabled = session.node.parent === undefined;
  }
}
