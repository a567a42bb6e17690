// Every move that is played was chosen, and nothing that is typed, pressed or loaded is dropped.

import assert from "node:assert/strict";
import { test } from "node:test";
import { exportSite, mishaps, PHONE, serve, testInBoth, visit } from "./harness.js";

const address = await exportSite("site");
const OPERA =
  "1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6 9. Bg5 b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 *";

async function loadFile(visitor, name, text) {
  await visitor.press("Load");
  await visitor.page
    .getByLabel("File")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
}

test("the tap that opens a chooser picks nothing, and the queen comes first", async (t) => {
  const visitor = await visit(t, `${address}#game=chess`, PHONE);
  const choices = visitor.page.locator(".choices button");
  for (const [position, cells, first] of [
    ["4k3/8/8/8/8/8/1p6/4K3 b - - 0 1", ["b2", "b1"], "b2b1q"],
    ['[Variant "C\'escacs"]\n[PDTL "/28:k/3:R2R/1:1K/ w RKR - 0 1"]\n*', ["g1", "h6"], "g1h6"],
  ]) {
    await visitor.load(position);
    await visitor.sees("Paused");
    await visitor.page.evaluate(() => {
      window.clicks = 0;
      addEventListener("click", () => window.clicks++, true);
    });
    await visitor.tap(...cells);
    await choices.first().waitFor();
    // Any click would have come by the time that a later tap has had its effect.
    await visitor.page.locator("dialog h2").tap();
    await visitor.page.waitForFunction(() => window.clicks > 0);
    assert.deepEqual(await visitor.moves(), []);
    assert.equal(await choices.first().getAttribute("data-move"), first);
    await choices.first().tap();
    await visitor.reachesPly(1);
  }
});

for (const [where, page] of Object.entries({ "the site": address, "the server": await serve("") })) {
  testInBoth(`on ${where}, twenty quick steps go twenty plies, with analysis on`, async (t, options) => {
    const visitor = await visit(t, `${page}#game=chess`, options);
    await visitor.load(OPERA);
    await visitor.reachesPly(22);
    await visitor.press("First position");
    await visitor.press("Analyse");
    await visitor.sees("depth", ".analysis");
    for (let press = 0; press < 20; press++) await visitor.page.keyboard.press("ArrowRight");
    await visitor.reachesPly(20);
  });
}

testInBoth("a move typed while the engine thinks is played after its answer", async (t, options) => {
  const visitor = await visit(t, `${address}#game=connect4`, options);
  await visitor.choose("O player", "Rollouts");
  await visitor.choose("O level", "Full strength");
  await visitor.type("4", "1");
  await visitor.sees("Then you play 1");
  await visitor.choose("O level", "Club");
  await visitor.reachesPly(4);
  assert.equal((await visitor.moves())[2], "1");
});

test("analysis in several tabs waits for the server, and is never turned away", async (t) => {
  const page = `${await serve("--threads 1")}#game=chess`;
  const first = await visit(t, page);
  const second = await first.newTab(page);
  // Other people's searches take every place, for longer than a request waits.
  const body = JSON.stringify({ game: "chess", ask: { for: "think", engine: "alphabeta", ms: 10_000 } });
  const others = new AbortController();
  for (let count = 0; count < 3; count++) {
    fetch(new URL("api/desk", page), { method: "POST", body, signal: others.signal }).catch(() => {});
  }
  const turnedAway = first.page.waitForResponse((response) => response.status() === 503);
  for (const tab of [first, second]) await tab.press("Analyse");
  await turnedAway;
  others.abort();
  for (const tab of [first, second]) {
    for (const text of ["simulations", "depth"]) await tab.sees(text, ".analysis");
    assert.equal(await tab.page.locator(".notice").count(), 0);
  }
});

testInBoth("a bad download of a net is fetched again", async (t, options) => {
  const cutShort = (response) => {
    response.writeHead(200, { "Content-Length": 1000 });
    response.write("part", () => response.destroy());
  };
  const portal = (response) => response.end("<html>Sign in to this network</html>");
  mishaps.set("/site/nets/connect4.safetensors", [cutShort, portal]);
  const visitor = await visit(t, `${address}#game=connect4`, options);
  await visitor.choose("O level", "Club");
  await visitor.click("4.1");
  await visitor.page.locator(".notice").waitFor();
  await visitor.press("Resume");
  await visitor.reachesPly(2);
});

testInBoth("a .ctl-pgn with no tags is C'escacs, whatever is on show", async (t, options) => {
  const visitor = await visit(t, `${address}#game=glinski`, options);
  // These moves are legal in Gliński's chess too.
  await loadFile(visitor, "game.ctl-pgn", "1. F5-F6");
  await visitor.sees("As C'escacs, line 1", "dialog");
  await visitor.press("Close");
  await loadFile(visitor, "game.CTL-PGN", "1. E7-E13, E21-E15\n{ A comment }\n");
  await visitor.page.locator('main[data-game="cescacs"][data-ply="2"]').waitFor();
  await visitor.sees("A comment", ".moves");
});

test("a file's good games are offered beside its bad ones", async (t) => {
  const visitor = await visit(t, address);
  await loadFile(visitor, "games.pgn", "1. e4 e4 *\n\n1. d4 d5 2. c4 1-0\n");
  await visitor.sees("'e4' is not a legal move", "dialog");
  await visitor.press("2. 3 plies 1-0");
  await visitor.page.locator('main[data-game="chess"][data-ply="3"]').waitFor();
});
