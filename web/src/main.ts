// Puts the pages together, for `vibria serve` and for an exported site alike.

import { Desk, Refusal } from "./backend/desk";
import { askServer, fetchJson } from "./backend/server";
import { askWorker } from "./backend/workers";
import { pieceIcon } from "./board/pieces";
import { Dashboard } from "./dashboard/page";
import { button, html } from "./dom";
import { causeOf } from "./format";
import { forgetLink, linkInAddress } from "./library/link";
import { attempt, noticeArea, notify } from "./notice";
import { PlayPage } from "./play/page";
import type { Site } from "./protocol";
import { Runs } from "./runs";

/** A link stays in the address if it could not be read for now, so that a reload tries again. */
async function followLink(play: PlayPage): Promise<void> {
  const link = linkInAddress();
  if (!link) return;
  try {
    await play.sessions.follow(link);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(causeOf(error));
  }
  forgetLink();
}

async function start(): Promise<void> {
  if (location.protocol === "file:") {
    throw new Error("browsers run this page only from a web server, such as: python3 -m http.server");
  }
  const site = await fetchJson<Site>("site.json");
  const runs = new Runs(site);
  const play = new PlayPage(site.games, new Desk(site.has_server ? askServer : askWorker), runs);
  const dashboard = new Dashboard(site.games, runs, (game, record) => {
    location.hash = "#play";
    attempt(play.replay(game, record));
  });
  const playTab = html("a", { href: "#play" }, "Play");
  const trainingTab = html("a", { href: "#training" }, "Training");

  const show = (): void => {
    const hasRuns = runs.all.length > 0;
    const isWatching = hasRuns && location.hash === "#training";
    for (const tab of [playTab, trainingTab]) tab.hidden = !hasRuns;
    for (const part of [play.element, play.gameChoice, play.guideButton]) part.hidden = isWatching;
    dashboard.element.hidden = !isWatching;
    playTab.ariaCurrent = isWatching ? null : "page";
    trainingTab.ariaCurrent = isWatching ? "page" : null;
    play.show();
    if (isWatching) dashboard.show();
  };
  // No engine moves until the page knows what it is to show.
  play.element.hidden = true;
  await play.sessions.restore();
  await followLink(play);

  const [only] = site.games.length === 1 ? site.games : [];
  document.title = only?.title ?? "vibria";
  const brand = html("h1", {}, pieceIcon({ side: 1, kind: "wyvern" }), html("span", {}, document.title));
  const header = html(
    "header",
    {},
    brand,
    html("nav", {}, playTab, trainingTab),
    !only && play.gameChoice,
    play.guideButton,
  );
  document.body.replaceChildren(header, play.element, dashboard.element, noticeArea);
  show();
  addEventListener("hashchange", () => {
    attempt(followLink(play));
    show();
  });
  if (site.has_server) attempt(runs.watch(show));
}

function showFailure(error: unknown): void {
  const cause = html("p", { class: "error", role: "alert" }, causeOf(error));
  const retry = button({ class: "primary" }, () => location.reload(), "Try again");
  document.body.replaceChildren(
    html("div", { class: "splash" }, cause, html("p", {}, "Your games are untouched."), retry),
  );
}

document.body.replaceChildren(html("p", { class: "splash" }, "Loading…"));
start().catch(showFailure);
