// The guide, forced moves and the review.

import assert from "node:assert/strict";
import { test } from "node:test";
import { exportSite, PHONE, testInBoth, visit } from "./harness.js";

const address = await exportSite("site");

/** For each of the guide's examples, a move that uses its rule and how the record spells it. */
const CESCACS = {
  "Forced promotion": ["b24b24d", /B24=D/],
  "En passant": ["f12g9", /@/],
  "Scornful capture": ["e15f14", /E15@F14/],
  Castling: ["krk-ii", /KRK-II/],
};
const EXAMPLES = {
  cescacs: CESCACS,
  "grand-cescacs": CESCACS,
  chess: { "Forced promotion": ["b7b8q", /b8=Q/], "En passant": ["e5d6", /exd6/] },
};

test("the guide gives the notation, and each of its examples shows its rule", async (t) => {
  const visitor = await visit(t, address);
  for (const [game, examples] of Object.entries(EXAMPLES)) {
    await visitor.pickGame(game);
    for (const [rule, [move, recorded]] of Object.entries(examples)) {
      await visitor.press("New game");
      await visitor.page.getByRole("button", { name: "Resume" }).waitFor({ state: "hidden" });
      await visitor.press("Guide");
      await visitor.sees("Notation", "dialog");
      assert.equal(await visitor.page.getByText("Try it").count(), Object.keys(examples).length);
      await visitor.press(`Try it: ${rule}`);
      await visitor.sees("Paused");
      await visitor.type(move);
      await visitor.sees(recorded, ".moves");
    }
  }
});

test("a forced promotion is explained, shown on the board, and made with one tap", async (t) => {
  const visitor = await visit(t, address, PHONE);
  await visitor.load("/27:1k/24:P4/3:R3/1:1K/ w - - 0 1");
  await visitor.sees("White must promote the pawn on b24", ".status");
  assert.equal(await visitor.page.locator(".pointer.forced .ring").count(), 1);
  await visitor.tap("c3");
  await visitor.sees("it waits at the edge", ".notice");
  await visitor.tap("b24");
  await visitor.press("queen on b24");
  await visitor.reachesPly(1);
});

testInBoth("a review draws the chances, and shows each mistake with the better move", async (t, options) => {
  // O lets X make four in the first column.
  const visitor = await visit(t, `${address}#game=connect4&moves=1+4+1+4+1+5+1`, options);
  await visitor.press("Review");
  await visitor.sees("X's expected score");
  assert.equal((await visitor.page.locator(".review polygon").getAttribute("points")).split(" ").length, 10);
  const blunder = visitor.page.locator(".faults .blunder", { hasText: "3… 5" });
  assert.match(await blunder.textContent(), /O falls from \d+% to 0%\.Better: 3\.+ 1/);
  await blunder.click();
  await visitor.reachesPly(5);
  for (const style of ["mistake", "hint"]) await visitor.page.locator(`.pointer.${style} circle`).waitFor();
});

test("a game plays by itself from the start, until it is stepped by hand", async (t) => {
  const visitor = await visit(t, `${address}#game=connect4&moves=1+2+3+4+5+6+7+1+2+3+4+5`);
  const autoplay = visitor.page.getByRole("button", { name: "Autoplay" });
  await autoplay.click();
  await visitor.reachesPly(2);
  assert.equal(await autoplay.getAttribute("aria-pressed"), "true");
  await visitor.press("First position");
  await visitor.reachesPly(0);
  assert.equal(await autoplay.getAttribute("aria-pressed"), "false");
});
