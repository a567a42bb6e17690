// Picks among moves that have the same ends: promotions, and the castlings that share a king's leap.

import { pieceIcon } from "../board/pieces";
import { button, html, openDialog } from "../dom";
import type { Gesture, View } from "../protocol";

export function choose(view: View, choices: Gesture[], onChoice: (chosen: Gesture) => void): void {
  const [only] = choices;
  if (only && choices.length === 1) return onChoice(only);
  const isCastling = choices.some((choice) => choice.arrivals.length > 1);
  const option = (choice: Gesture, place: number): HTMLElement => {
    const arrivals = choice.arrivals.toSorted(
      ([a], [b]) => Number(b === choice.to) - Number(a === choice.to),
    );
    const figures = arrivals.map(([cell, piece]) =>
      html("span", { class: "arrival" }, pieceIcon(piece), isCastling ? view.cells[cell]?.name : piece.kind),
    );
    const words = arrivals.map(([cell, piece]) => `${piece.kind} on ${view.cells[cell]?.name}`).join(", ");
    return button(
      { "aria-label": words, "data-move": choice.text, autofocus: place === 0 },
      () => {
        dialog.close();
        onChoice(choice);
      },
      html("span", {}, ...figures),
      html("small", {}, choice.recorded),
    );
  };
  // The game lists its pieces from the strongest down.
  const rank = ({ arrivals }: Gesture): number => view.kinds.indexOf(arrivals[0]?.[1].kind ?? "");
  const ordered = isCastling ? choices : choices.toSorted((a, b) => rank(a) - rank(b));
  const dialog = openDialog(
    isCastling ? "Leap alone, or castle" : "Promote to",
    html("div", { class: "choices" }, ...ordered.map(option)),
  );
}
