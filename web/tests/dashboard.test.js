// The dashboard says only what is true, and games keep their nets.

import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, serve, start, startServer, testInBoth, vibria, visit } from "./harness.js";

const SHORT =
  "--threads 1 --set selfplay.games_per_iteration=16 --set replay.least_positions=100 --set gate.most_openings=2";
vibria(
  `train connect4 --run first --iterations 3 ${SHORT} --set selfplay.most_plies=6 --set selfplay.random_plies=0`,
);
vibria(`train connect4 --run second --iterations 3 ${SHORT} --seed 2`);
vibria(`train tictactoe --run small --iterations 1 ${SHORT}`);

test("it tells whether a trainer holds the run, and whether the server answers", async (t) => {
  vibria(
    "train connect4 --run fresh --iterations 0 --set selfplay.games_per_iteration=4000 --set selfplay.simulations=20000",
  );
  const { server, address } = await startServer("fresh");
  const visitor = await visit(t, `${address}#training`);
  await visitor.sees("Not started", ".state");
  await visitor.sees("too early to tell", ".standing");

  const trainer = start("train --run fresh --time 1h --threads 1");
  await visitor.sees("Training: playing its first games", ".state");
  server.kill("SIGSTOP");
  await visitor.sees("The server does not answer", ".state");
  server.kill("SIGCONT");
  await visitor.sees("Training", ".state");
  trainer.kill("SIGKILL");
  await visitor.sees("no trainer holds this run", ".state");
});

testInBoth("a server that is restarted on another run is followed", async (t, options) => {
  const { server, address } = await startServer("first");
  const visitor = await visit(t, `${address}#training`, options);
  await visitor.sees("Connect Four in first");
  await visitor.sees("Stopped", ".state");
  server.kill("SIGKILL");
  await once(server, "exit");
  await visitor.sees("The server does not answer", ".state");
  await startServer("small", new URL(address).port);
  await visitor.sees("Tic-tac-toe in small");
  await visitor.page.locator(".figure", { hasText: "Games" }).getByText("16", { exact: true }).waitFor();
});

test("it leads with the strength, explains its words, and draws a game's runs together", async (t) => {
  const gate = {
    kind: "gate",
    iteration: 77,
    seconds: 9,
    gate_games: 0,
    candidate_score: 0.5,
    waiting: true,
  };
  appendFileSync(join(folder, "small/metrics.jsonl"), `${JSON.stringify(gate)}\n`);
  const visitor = await visit(t, `${await serve("first second small")}#training`);
  const { page } = visitor;
  await visitor.sees("the classical engine at", ".standing");
  assert.equal(await page.locator(".dashboard > .card").first().getAttribute("class"), "card whole standing");
  for (const word of ["Gate", "Ladder", "Rung"]) await visitor.sees(word, ".terms");
  assert.deepEqual(await page.locator(".chart.wide .legend span").allTextContents(), ["first", "second"]);
  assert.equal(await page.locator(".chart.wide .series:has(circle)").count(), 2);

  await page.locator(".runs button", { hasText: "small" }).click();
  await visitor.sees("Tic-tac-toe in small");
  const newest = await page.locator(".gates tbody tr").first().locator("td").allTextContents();
  assert.deepEqual(newest, ["77", "No games", "too early to tell", "waiting"]);
});

test("a replay plays by itself, says why it stops, and replaces no game", async (t) => {
  const visitor = await visit(t, await serve("first"));
  await visitor.type("4");
  await visitor.reachesPly(2);
  await visitor.page.getByRole("link", { name: "Training" }).click();
  await visitor.page.locator(".games button", { hasText: "move limit" }).first().click();
  await visitor.reachesPly(6);
  await visitor.sees("The record stops here with no result (move limit).");
  const lengths = (await visitor.storedGames()).map(({ nodes }) => nodes.length - 1);
  assert.deepEqual(lengths.sort(), [2, 6]);
});

test("engines do not play on behind the dashboard", async (t) => {
  const visitor = await visit(t, await serve("first"));
  await visitor.choose("X player", "Net");
  // Both sides are engines now, so any one ply may be gone before it is seen.
  await visitor.page.locator(".moves button").first().waitFor();
  await visitor.page.getByRole("link", { name: "Training" }).click();
  const plies = async () => {
    await visitor.page.waitForResponse("**/api/run?run=0");
    return (await visitor.storedGames())[0].nodes.length;
  };
  assert.equal(await plies(), await plies());
});

testInBoth("a game keeps its checkpoint, and its record names it", async (t, options) => {
  const address = await serve("first second");
  const visitor = await visit(t, address, options);
  await visitor.choose("Net", "Iteration 3 of second");
  await visitor.type("4");
  await visitor.reachesPly(2);
  const other = await visitor.newTab(`${address}#game=connect4`);
  await other.choose("Net", "Shipped");
  await visitor.page.bringToFront();
  await visitor.reload();
  await visitor.reachesPly(2);
  assert.equal(await visitor.page.getByLabel("Net", { exact: true }).inputValue(), "second/000003");
  assert.match(await visitor.savedRecord(), /\[Black "Net \(Casual, iteration 3 of second\)"\]/);
});

test("a pruned checkpoint is named as gone, and no other plays in its place", async (t) => {
  const visitor = await visit(t, await serve("second"));
  await visitor.choose("Net", "Iteration 0 of second");
  await visitor.choose("O level", "Club");
  rmSync(join(folder, "second/checkpoints/000000.safetensors"));
  await visitor.page
    .locator("option:checked", { hasText: "Gone: iteration 0 of second" })
    .waitFor({ state: "attached" });
  await visitor.type("4");
  await visitor.sees("no checkpoint of that name");
  await visitor.choose("Net", "Best of second");
  await visitor.press("Resume");
  await visitor.reachesPly(2);
});
