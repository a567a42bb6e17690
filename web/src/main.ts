// Puts the pages together, for `vibria serve` and for an exported site alike.

import { Desk } from "./backend/desk";
import { askServer, fetchJson } from "./backend/server";
import { askWorker } from "./backend/workers";
import { pieceIcon } from "./board/pieces";
import { Dashboard } from "./dashboard/page";
import { html } from "./dom";
import { causeOf } from "./format";
import { attempt, noticeArea } from "./notice";
import { PlayPage } from "./play/page";
import { lastGame, takeLink } from "./play/storage";
import type { GameDescription, Site } from "./protocol";

function watchRun(game: GameDescription, play: PlayPage): Dashboard {
  const dashboard = new Dashboard(
    game,
    (names) => play.offerCheckpoints(names),
    (record) => {
      location.hash = "#play";
      attempt(play.open(game.name, record, 0));
    },
  );
  attempt(dashboard.watch());
  return dashboard;
}

async function start(): Promise<void> {
  if (location.protocol === "file:")
    throw new Error("browsers run this page only from a web server, such as: python3 -m http.server");
  const site = await fetchJson<Site>("site.json");
  const play = new PlayPage(site, new Desk(site.has_server ? askServer : askWorker));
  const runGame = site.games.find((game) => game.name === site.run_game);
  const dashboard = runGame && watchRun(runGame, play);
  const tabs = dashboard
    ? [html("a", { href: "#play" }, "Play"), html("a", { href: "#training" }, "Training")]
    : [];
  const brand = html("h1", {}, pieceIcon({ side: 1, kind: "wyvern" }), html("span", {}, "vibria"));

  const route = (): void => {
    const link = takeLink();
    if (link) attempt(play.open(link.game, link));
    const isWatching = dashboard !== undefined && location.hash === "#training";
    [play.element, play.gameChoice, play.guideButton].forEach((part) => (part.hidden = isWatching));
    if (dashboard) dashboard.element.hidden = !isWatching;
    tabs.forEach((tab, place) => (tab.ariaCurrent = place === Number(isWatching) ? "page" : null));
  };
  const first = site.games.find((game) => game.name === (site.run_game ?? lastGame())) ?? site.games[0];
  await play.open(first?.name ?? "");
  route();
  addEventListener("hashchange", route);
  const header = html("header", {}, brand, html("nav", {}, ...tabs), play.gameChoice, play.guideButton);
  document.body.replaceChildren(header, play.element, dashboard?.element ?? "", noticeArea);
}

document.body.replaceChildren(html("p", { class: "splash" }, "Loading…"));
start().catch((error: unknown) =>
  document.body.replaceChildren(html("p", { class: "splash error", role: "alert" }, causeOf(error))),
);
