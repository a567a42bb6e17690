// The exported site, from a sub-folder of a plain file host.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { exportSite, folder, testInBoth, vibria, visit } from "./harness.js";

const address = await exportSite("some/folder");

const FIRST_MOVES = {
  cescacs: ["g7", "g13"],
  "grand-cescacs": ["g7", "g11"],
  glinski: ["e4", "e6"],
  mccooey: ["e3", "e5"],
  "mini-hexchess": ["b1", "b2"],
  chess: ["e2", "e4"],
  "ultimate-tictactoe": ["e5"],
  connect4: ["4.6"],
  tictactoe: ["b2"],
};

test("in every game the net answers a click, and is fetched only then", async (t) => {
  assert.ok(statSync(join(folder, "some/folder/vibria.wasm")).size < 3_000_000);
  const visitor = await visit(t, address);
  const nets = () => visitor.requests.filter((url) => url.includes("/nets/"));
  for (const [place, [game, cells]] of Object.entries(FIRST_MOVES).entries()) {
    await visitor.pickGame(game);
    await visitor.choose(place < 6 ? "Black level" : "O level", "Club");
    assert.equal(nets().length, place);
    await visitor.click(...cells);
    await visitor.reachesPly(2);
    assert.equal(nets().at(-1), `${address}nets/${game}.safetensors`);
  }
});

test("the first move against the net takes under 5 MB, compressed", async (t) => {
  const visitor = await visit(t, address);
  await visitor.choose("Black level", "Club");
  await visitor.click("g7", "g13");
  await visitor.reachesPly(2);
  const names = new Set(visitor.requests.map((url) => url.slice(address.length) || "index.html"));
  let bytes = 0;
  for (const name of names) bytes += gzipSync(readFileSync(join(folder, "some/folder", name))).length;
  assert.ok(names.has("nets/cescacs.safetensors") && bytes < 5_000_000, `${bytes} bytes`);
  t.diagnostic(`${bytes} bytes`);
});

testInBoth("a site of one game plays inside another page", async (t, options) => {
  const blog = (await exportSite("post/four", "--game connect4")).replace(/four\/$/, "");
  writeFileSync(join(folder, "post/index.html"), '<iframe src="four/" width="400" height="640"></iframe>');
  assert.deepEqual(readdirSync(join(folder, "post/four/nets")), ["connect4.safetensors"]);
  const frame = (await visit(t, blog, options)).page.frameLocator("iframe");
  await frame.locator('[data-cell="4.1"]').click();
  await frame.locator('main[data-ply="2"]').waitFor();
  assert.equal(await frame.locator("h1").textContent(), "Connect Four");
  assert.equal(await frame.getByLabel("Game", { exact: true }).count(), 0);
});

test("two engines play a game to its end, which survives a reload", async (t) => {
  const visitor = await visit(t, `${address}#game=tictactoe`);
  await visitor.choose("O player", "Hybrid");
  await visitor.choose("O level", "Strong");
  await visitor.choose("X player", "Rollouts");
  await visitor.sees("Game over");
  const [moves, verdict] = [
    await visitor.moves(),
    await visitor.page.locator(".status strong").textContent(),
  ];
  assert.match(verdict, /O wins|a draw/);
  await visitor.page.reload();
  await visitor.sees(verdict);
  assert.deepEqual(await visitor.moves(), moves);
});

test("two people play by drag, keyboard and typing, and step through the mate", async (t) => {
  const visitor = await visit(t, `${address}#game=chess`);
  const { page } = visitor;
  await visitor.choose("Black player", "Person");
  await visitor.cell("f2").dragTo(visitor.cell("f3"));
  await visitor.reachesPly(1);
  await page.locator(".board").focus();
  for (const key of ["ArrowLeft", ...Array(5).fill("ArrowUp"), "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.locator(".target").count(), 2);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await visitor.reachesPly(2);
  for (const [typed, then] of [
    ["Qh9", () => visitor.sees("not a legal move")],
    ["g4", () => visitor.reachesPly(3)],
  ]) {
    await page.getByLabel("Type a move").fill(typed);
    await page.keyboard.press("Enter");
    await then();
  }
  await visitor.press("Hint");
  await visitor.sees("Hint: Qh4#");
  await visitor.press("Flip");
  await visitor.click("d8", "h4");
  await visitor.sees("Game over (checkmate): Black wins.");
  assert.deepEqual(await visitor.moves(), ["f3", "e5", "g4", "Qh4#"]);
  assert.deepEqual([await page.locator(".check").count(), await page.locator(".last-move").count()], [1, 2]);
  await visitor.press("Previous move");
  await visitor.reachesPly(3);
});

test("on a phone, the page answers while an engine thinks and analyses", async (t) => {
  const visitor = await visit(t, address, {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
    isMobile: true,
  });
  await visitor.choose("Black level", "Full strength");
  for (const cell of ["g7", "g13"]) await visitor.cell(cell).tap();
  await visitor.sees("Black is thinking");
  await visitor.press("Undo");
  await visitor.reachesPly(0);
  await visitor.press("Analyse");
  for (const text of ["White wins", "simulations", "depth"]) await visitor.sees(text, ".analysis");
  await visitor.page.locator(".pointer.policy").first().waitFor();
  await visitor.press("New game");
  await visitor.sees("No moves yet");
  await visitor.press("Resign");
  await visitor.sees("White resigns: Black wins.");
  assert.equal(await visitor.page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a record's text stays text, and a bad record or link changes nothing", async (t) => {
  const visitor = await visit(t, address);
  const markup = "<img src=x onerror=alert(1)>";
  await visitor.load(`[Event "?"]\n[White "${markup}"]\n\n1. e4 e5 1-0`);
  await visitor.sees(markup, ".status");
  assert.equal(await visitor.page.locator("img").count(), 0);
  await visitor.load("1. e4 e4");
  await visitor.sees("'e4' is not a legal move", "dialog");
  await visitor.press("Close");
  await visitor.page.goto(`${address}#game=chess&moves=e2e5`);
  await visitor.sees("'e2e5' is not a legal move");
  assert.deepEqual(await visitor.moves(), ["e4", "e5"]);
});

test("an export takes a sparse net of one's own, and overwrites only an export", () => {
  const net = () => readFileSync(join(folder, "own/nets/connect4.safetensors"));
  vibria("export-web own");
  const shipped = net();
  vibria("train connect4 --run sparse --iterations 0 --seed 5");
  vibria("export-web own --net sparse");
  assert.ok(!net().equals(shipped));
  assert.throws(() => vibria("export-web own --net sparse --game chess"), /which --game leaves out/);
  vibria("train connect4 --run resnet --iterations 0 --set net.architecture=resnet");
  assert.throws(() => vibria("export-web own --net resnet"), /it is a resnet/);
  mkdirSync(join(folder, "blog"));
  writeFileSync(join(folder, "blog/index.html"), "mine");
  assert.throws(() => vibria("export-web blog"), /no file of an earlier export/);
  assert.equal(readFileSync(join(folder, "blog/index.html"), "utf8"), "mine");
});
