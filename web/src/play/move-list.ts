// The moves so far, to step through, and a field to type one in.

import { button, html, svg } from "../dom";
import { attempt } from "../notice";
import type { View } from "../protocol";
import type { GameSession } from "./session";

export const STEPS = [
  { key: "Home", label: "First position", icon: "M5 4v12M15 4l-6 6 6 6", ply: () => 0 },
  { key: "ArrowLeft", label: "Previous move", icon: "M13 4l-6 6 6 6", ply: (view: View) => view.ply - 1 },
  { key: "ArrowRight", label: "Next move", icon: "M7 4l6 6-6 6", ply: (view: View) => view.ply + 1 },
  {
    key: "End",
    label: "Last position",
    icon: "M15 4v12M5 4l6 6-6 6",
    ply: (view: View) => view.moves.length,
  },
];

export class MoveList {
  private readonly list = html("div", { class: "moves" });
  private readonly field = html("input", {
    "aria-label": "Type a move",
    placeholder: "Type a move",
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  private readonly steps = STEPS.map(({ label, icon, ply }) =>
    button(
      { "aria-label": label, title: label },
      () => this.session && attempt(this.session.goTo(ply(this.session.view))),
      svg("svg", { class: "glyph", viewBox: "0 0 20 20" }, svg("path", { d: icon })),
    ),
  );
  readonly element = html(
    "section",
    { class: "card record", "aria-label": "Moves" },
    this.list,
    html("div", { class: "row" }, ...this.steps, this.field),
  );
  private session?: GameSession;
  private view?: View;

  constructor() {
    this.field.addEventListener("keydown", (event) => {
      const text = this.field.value.trim();
      if (event.key === "Enter" && text && this.session?.takesMoves)
        attempt(this.session.play(text).then(() => (this.field.value = "")));
    });
  }

  show(session: GameSession): void {
    const { view } = session;
    if (view === this.view) return;
    [this.session, this.view] = [session, view];
    const entries = view.recorded.flatMap((text, ply) => {
      const turn = view.first_mover + ply;
      const number =
        (turn % 2 === 0 || ply === 0) &&
        html("span", {}, `${view.first_move_number + Math.floor(turn / 2)}.`);
      const isCurrent = ply + 1 === view.ply;
      const move = button(
        { class: `by-${turn % 2}`, tabindex: -1, "aria-current": isCurrent && "true" },
        () => attempt(session.goTo(ply + 1)),
        text,
      );
      return number ? [number, move] : [move];
    });
    this.list.replaceChildren(
      ...(entries.length > 0 ? entries : [html("p", { class: "muted" }, "No moves yet.")]),
    );
    // Scrolling it into view would move the whole page on a phone.
    this.list.scrollTop =
      (this.list.querySelector<HTMLElement>("[aria-current]")?.offsetTop ?? 0) - this.list.clientHeight / 2;
  }
}
