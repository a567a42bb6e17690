// One message at a time, at the foot of the window.

import { button, html } from "./dom";
import { causeOf } from "./format";

const SHOWN_MS = 8000;

export const noticeArea = html("div", { class: "notices", role: "alert" });

export function notify(text: string): void {
  const dismiss = button({ class: "plain", "aria-label": "Dismiss" }, () => notice.remove(), "✕");
  const notice = html("div", { class: "notice" }, html("span", {}, text), dismiss);
  noticeArea.replaceChildren(notice);
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/** Lets work go on in the background, and says so if it fails. Cancelled work is no failure. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => {
    if (!(error instanceof DOMException && error.name === "AbortError")) notify(causeOf(error));
  });
}
