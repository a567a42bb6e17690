// The page under `vibria serve`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folder, serve, start, vibria, visit } from "./harness.js";

test("C'escacs, with a castling, a promotion, a save, a load and a link", async (t) => {
  const visitor = await visit(t, await serve(""));
  const { page } = visitor;
  await visitor.load("/28:k/19:P7/3:R2R/1:1K/ w RKR - 0 1");
  await visitor.press("Resume");
  await visitor.click("g1", "h6");
  assert.equal(await page.locator(".choices button").count(), 9);
  await page.locator('[data-move="krr-hgg"]').click();
  await visitor.reachesPly(2);
  await visitor.click("p19", "p21");
  await visitor.press("wyvern on p21");
  await visitor.choose("Black player", "Person");
  await visitor.press("Save");
  const [link, position] = [
    await page.getByLabel("Link", { exact: true }).inputValue(),
    await page.getByLabel("Position", { exact: true }).inputValue(),
  ];
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByLabel("Download the record").click(),
  ]);
  const [file, moves] = [join(folder, download.suggestedFilename()), await visitor.moves()];
  await download.saveAs(file);
  assert.match(moves.join(" "), /^KRR-HGG.*=V/);
  assert.equal(vibria(`replay cescacs ${file}`).trim(), position);

  await visitor.press("Close");
  await visitor.press("New game");
  await visitor.reachesPly(0);
  await visitor.press("Load");
  await page.getByLabel("File").setInputFiles(file);
  await visitor.reachesPly(moves.length);
  assert.deepEqual(await visitor.moves(), moves);
  const friend = await visit(t, link);
  await friend.reachesPly(moves.length);
  assert.deepEqual(await friend.moves(), moves);
});

test("the first opponent is the net, and at full strength the game's strongest player", async (t) => {
  const visitor = await visit(t, await serve(""));
  const search = (engine) =>
    visitor.page.waitForRequest((request) => request.postData()?.includes(`"engine":"${engine}"`));
  await Promise.all([search("net"), visitor.click("g7", "g13")]);
  await visitor.reachesPly(2);
  await visitor.press("New game");
  await visitor.reachesPly(0);
  await visitor.choose("Black level", "Full strength");
  await Promise.all([search("hybrid"), visitor.click("g7", "g13")]);
});

test("a resnet's run is watched and played while it trains", async (t) => {
  const settings =
    "net.architecture=resnet net.blocks=1 net.channels=16 selfplay.games_per_iteration=16 replay.least_positions=100 training.batch_size=32 gate.most_openings=2 gate.simulations=8";
  vibria(`train connect4 --run run --iterations 2 --threads 1 --set ${settings.replaceAll(" ", " --set ")}`);
  const visitor = await visit(t, `${await serve("run")}#training`);
  const games = visitor.page.locator(".figure", { hasText: "Games" });
  await games.getByText("32", { exact: true }).waitFor();
  await visitor.page.locator(".gates tbody tr").first().waitFor();
  await visitor.sees("the classical engine at", ".standing");
  await visitor.sees("rung 0", ".chart.wide");
  start("train --run run --time 1h --threads 1");
  await games.getByText("32", { exact: true }).waitFor({ state: "detached" });

  await visitor.page.locator(".games button").first().click();
  await visitor.page.locator(".moves button").first().waitFor();
  await visitor.press("Last position");
  await visitor.sees("Game over");
  await visitor.press("New game");
  await visitor.reachesPly(0);
  await visitor.choose("Net", "Iteration 2 of run");
  assert.equal(await visitor.page.getByLabel("O player").getByText("Hybrid").count(), 0);
  await visitor.choose("O level", "Club");
  await visitor.click("4.1");
  await visitor.reachesPly(2);
  await visitor.press("Analyse");
  await visitor.page.locator(".pointer.policy").first().waitFor();
});
