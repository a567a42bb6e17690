// No game is lost, whatever is pressed, in however many tabs, and whatever fails.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { exportSite, testInBoth, visit } from "./harness.js";

const address = await exportSite("site");
const TEN_PLIES = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7".split(" ");

function frozen(path) {
  return JSON.parse(readFileSync(new URL(`../../tests/data/${path}`, import.meta.url), "utf8"));
}

async function twoPeople(t, options, moves) {
  const visitor = await visit(t, `${address}#game=chess`, options);
  await visitor.choose("Black player", "Person");
  await visitor.type(...moves);
  await visitor.reachesPly(moves.length);
  return visitor;
}

async function openFromLibrary(visitor, words) {
  await visitor.press("Games");
  await visitor.page.locator(".library button", { hasText: words }).click();
}

testInBoth("an older tab never takes moves from a newer one", async (t, options) => {
  const newer = await twoPeople(t, options, TEN_PLIES.slice(0, 2));
  // This tab hears nothing from the other, as if it had been asleep.
  await newer.page.context().addInitScript(() => (BroadcastChannel.prototype.addEventListener = () => {}));
  const older = await newer.newTab(address);
  await older.reachesPly(2);
  await newer.page.bringToFront();
  await newer.type(...TEN_PLIES.slice(2));
  await newer.reachesPly(10);

  await older.page.bringToFront();
  await older.press("Flip");
  await older.type("d4");
  await older.reachesPly(3);
  await older.page.goto(`${address}#game=chess&moves=d2d4`);
  await older.reachesPly(1);
  await newer.page.bringToFront();
  await newer.reload();
  await newer.reachesPly(10);
  assert.match(await newer.savedRecord(), /1\. e4 e5 2\. Nf3 \(2\. d4\) 2\.\.\. Nc6 .* 5\. O-O Be7 \*$/);
});

test("a second tab follows the game, and leaves the engine's moves to the first", async (t) => {
  const first = await visit(t, `${address}#game=chess`);
  await first.type("e4");
  await first.reachesPly(2);
  const second = await first.newTab(address);
  await first.type("Nf3");
  await Promise.all([first.reachesPly(4), second.reachesPly(4)]);
  assert.equal((await first.storedGames())[0].nodes.length, 5);
});

testInBoth("a failed fetch of the engine leaves the stored game alone", async (t, options) => {
  const visitor = await twoPeople(t, options, TEN_PLIES);
  await visitor.page.route("**/vibria.wasm", (route) => route.abort());
  await visitor.page.reload();
  await visitor.sees("wasm could not be fetched");
  await visitor.page.unroute("**/vibria.wasm");
  await visitor.press("Try again");
  await visitor.reachesPly(10);
  assert.deepEqual(await visitor.moves(), TEN_PLIES);
});

testInBoth("a new game, a load, a link, a branch and an undo replace nothing", async (t, options) => {
  const visitor = await twoPeople(t, options, ["e4", "e5", "Nf3"]);
  await visitor.press("Previous move");
  await visitor.reachesPly(2);
  await visitor.type("Bc4");
  await visitor.reachesPly(3);
  await visitor.press("Previous move");
  await visitor.reachesPly(2);
  await visitor.press("Undo");
  await visitor.reachesPly(1);
  assert.match(await visitor.savedRecord(), / 1\. e4 e5 2\. Nf3 \(2\. Bc4\) \*$/);
  await visitor.type("c5");
  await visitor.reachesPly(2);

  await visitor.press("New game");
  await visitor.reachesPly(0);
  await visitor.load("1. d4 *");
  await visitor.reachesPly(1);
  await visitor.page.goto(`${address}#game=chess&moves=c2c4+c7c5+g2g3+g7g6`);
  await visitor.reachesPly(4);
  // Loading the same game again adds nothing.
  await visitor.load("1. d4 *");
  await visitor.reachesPly(1);
  await openFromLibrary(visitor, "2 plies and 3 in variations");
  await visitor.reachesPly(2);
  assert.match(await visitor.savedRecord(), / 1\. e4 c5 \(1\.\.\. e5 2\. Nf3 \(2\. Bc4\)\) \*$/);
  assert.equal((await visitor.storedGames()).length, 3);
});

test("only a confirmed delete removes a move or a game", async (t) => {
  const visitor = await twoPeople(t, {}, ["e4", "e5", "Nf3"]);
  await visitor.press("Previous move");
  await visitor.reachesPly(2);
  await visitor.press("Delete move");
  await visitor.press("Keep it");
  assert.deepEqual(await visitor.moves(), ["e4", "e5", "Nf3"]);
  await visitor.press("Delete move");
  await visitor.press("Delete for good");
  await visitor.reachesPly(1);
  assert.deepEqual(await visitor.moves(), ["e4"]);
  await visitor.press("Games");
  await visitor.press("Delete");
  await visitor.press("Delete for good");
  await visitor.page.locator(".library li").waitFor({ state: "detached" });
  await visitor.reload();
  await visitor.reachesPly(0);
  assert.deepEqual(await visitor.storedGames(), []);
});

test("no run of other actions in two tabs loses a move that was on show", async (t) => {
  const tabs = [await visit(t, `${address}#game=connect4&moves=4`)];
  tabs.push(await tabs[0].newTab(address));
  const button = (name) => (tab) =>
    tab.page.getByRole("button", { name, exact: true }).dispatchEvent("click");
  const actions = [
    ...["1", "2", "3", "4", "5", "6"].map((column) => (tab) => tab.type(column)),
    ...["Undo", "Resign", "Previous move", "First position", "Next move", "Make main line", "New game"].map(
      button,
    ),
    (tab) => tab.choose("O player", "Person"),
    (tab) => tab.choose("O player", "Alpha-beta"),
    (tab) => tab.page.goto(`${address}#game=connect4&moves=7+7`),
    (tab) => tab.reload(),
  ];
  const lines = async () => {
    const found = [];
    for (const { id, nodes } of await tabs[0].storedGames()) {
      const own = [];
      for (const { parent, text } of nodes) own.push(parent === null ? id : `${own[parent]} ${text}`);
      found.push(...own);
    }
    return found;
  };
  const seen = new Set();
  let seed = 1;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  for (let step = 0; step < 100; step++) {
    const tab = tabs[random(tabs.length)];
    await actions[random(actions.length)](tab);
    const { game, moves } = await tab.page.evaluate(() => JSON.parse(Object.values(sessionStorage)[0]));
    if (moves.length > 0) seen.add([game.id, ...moves].join(" "));
    const stored = await lines();
    for (const line of seen) assert.ok(stored.includes(line), `step ${step} lost ${line}`);
    for (const line of stored) seen.add(line);
  }
  assert.ok(seen.size > 30);
});

testInBoth("comments and variations are shown, edited, kept and saved", async (t, options) => {
  const visitor = await visit(t, `${address}#game=chess`, options);
  const moves = "{ Before } 1. e4! { Best } (1. d4 d5 (1... Nf6 $14) 2. c4) 1... e5 (1... Ke7) 1-0";
  await visitor.load(`[White "Anna"]\n\n${moves}`);
  await visitor.sees("Paused", ".status");
  for (const text of ["Before", "Best", "(1... Ke7)"]) await visitor.sees(text, ".moves");
  assert.ok((await visitor.savedRecord()).endsWith(moves));

  await visitor.press("Nf6 ⩲");
  await visitor.sees("Black played Nf6");
  await visitor.press("Comment");
  await visitor.page.getByLabel("Comment", { exact: true }).fill("<b>Indian</b>");
  await visitor.press("Done");
  await visitor.press("Make main line");
  await visitor.page.locator(".moves > button", { hasText: "Nf6" }).waitFor();
  await visitor.reload();
  await visitor.sees("<b>Indian</b>", ".moves");
  const record = await visitor.savedRecord();
  assert.match(
    record,
    /1\. d4 \(1\. e4! \{ Best \} .*\) 1\.\.\. Nf6 \$14 \{ <b>Indian<\/b> \} \(1\.\.\. d5 2\. c4\) \*$/,
  );
});

testInBoth("release 1's stored games open in the library", async (t, options) => {
  const visitor = await visit(t, address, options);
  await visitor.page.evaluate((items) => {
    sessionStorage.clear();
    for (const [key, value] of Object.entries(items))
      localStorage.setItem(key.replace(":/:", ":/site/:"), value);
  }, frozen("formats-1/browser.json"));
  await visitor.reload();
  await visitor.sees("The record ends 1-0");
  assert.match(await visitor.savedRecord(), /\[White "Anna"\] .* 1\. e4 e5 2\. Nf3 1-0$/);
  await visitor.pickGame("cescacs");
  await visitor.sees("White resigns");
  assert.deepEqual(await visitor.moves(), ["G7-G13", "E21-E15"]);
  await visitor.pickGame("connect4");
  await visitor.reachesPly(2);
  assert.equal(await visitor.page.getByLabel("O player").inputValue(), "alphabeta");
  await visitor.reload();
  assert.equal((await visitor.storedGames()).length, 3);
});

test("the library's frozen games open whole", async (t) => {
  const visitor = await visit(t, address);
  await visitor.page.evaluate(async (games) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("vibria:/site/"));
    for (const game of games)
      await done(database.transaction("games", "readwrite").objectStore("games").put(game, game.id));
  }, frozen("formats-3/browser.json"));
  await openFromLibrary(visitor, "Anna");
  await visitor.sees("The record ends 1-0");
  assert.match(await visitor.savedRecord(), /1\. e4! \{ Best \} \(\{ Or \} 1\. d4 d5\) 1\.\.\. e5 1-0$/);
  await openFromLibrary(visitor, "C'escacs");
  await visitor.sees("White resigns");
});

test("a browser that stores nothing says so, and keeps the game through a reload", async (t) => {
  const refuse = () => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  };
  const visitor = await twoPeople(t, { prepare: (profile) => profile.addInitScript(refuse) }, ["e4", "e5"]);
  await visitor.sees("does not store the game");
  await visitor.reload();
  await Promise.all([
    visitor.page.waitForEvent("dialog").then((asked) => asked.dismiss()),
    visitor.press("New game"),
  ]);
  assert.deepEqual(await visitor.moves(), ["e4", "e5"]);
});
