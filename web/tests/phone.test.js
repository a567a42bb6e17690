// Everything fits a phone's screen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, serve, vibria, visit } from "./harness.js";

vibria("train connect4 --run run --iterations 2 --threads 1 --set gate.most_openings=4");
const address = await serve("run");
const LONG_GAME = Array.from({ length: 7 }, (_, file) => "abcdefg"[file]).flatMap((file) => [
  `${file}2${file}3`,
  `${file}7${file}6`,
  `${file}3${file}4`,
  `${file}6${file}5`,
]);

/** The controls and labels that are wider than their boxes, or than the screen. */
function cutOff(page) {
  return page.evaluate(() => {
    const isCut = (element) => {
      const { left, right, width } = element.getBoundingClientRect();
      const frame = element.ownerSVGElement?.getBoundingClientRect() ?? { left: 0, right: innerWidth };
      const overflows = !element.ownerSVGElement && element.scrollWidth > element.clientWidth + 1;
      return width > 0 && (left < frame.left - 1 || right > frame.right + 1 || overflows);
    };
    const elements = document.querySelectorAll("html, button, select, text, .gates div");
    return [...elements].filter(isCut).map((element) => element.textContent.slice(0, 40));
  });
}

for (const viewport of [PHONE.viewport, { width: 360, height: 640 }]) {
  const size = `${viewport.width}×${viewport.height}`;

  test(`at ${size}, every board fits one screen with its steps, and nothing is cut`, async (t) => {
    const visitor = await visit(t, address, { ...PHONE, viewport });
    const { page } = visitor;
    const games = await page
      .locator("header option")
      .evaluateAll((options) => options.map(({ value }) => value));
    for (const game of games) {
      await visitor.pickGame(game);
      const steps = await page.locator(".steps").boundingBox();
      assert.ok(steps.y + steps.height <= viewport.height, game);
      assert.deepEqual(await cutOff(page), [], game);
      await visitor.press("Guide");
      assert.equal(await page.locator("dialog").evaluate((dialog) => dialog.scrollTop), 0);
      await visitor.press("Close");
    }
    await page.getByRole("link", { name: "Training" }).tap();
    await page.locator(".gates tbody tr").first().waitFor();
    assert.deepEqual(await cutOff(page), []);
  });

  test(`at ${size}, the rows of moves are apart, and the last is in sight`, async (t) => {
    const visitor = await visit(t, `${address}#game=chess&moves=${LONG_GAME.join("+")}`, {
      ...PHONE,
      viewport,
    });
    await visitor.sees("Paused", ".status");
    const list = await visitor.page.locator(".moves").boundingBox();
    const boxes = await visitor.page
      .locator(".moves .by-1")
      .evaluateAll((moves) => moves.map((move) => move.getBoundingClientRect().toJSON()));
    for (let row = 1; row < boxes.length; row++) assert.ok(boxes[row].top >= boxes[row - 1].bottom - 0.1);
    assert.ok(boxes[0].top < list.y && boxes.at(-1).bottom <= list.y + list.height + 1);
  });
}

test("Connect Four's cursor stands out from its blue board", async (t) => {
  const { page } = await visit(t, address);
  await page.keyboard.press("Tab");
  await page.locator(".board").focus();
  await page.keyboard.press("ArrowLeft");
  const look = (cursor) => [getComputedStyle(cursor).display, getComputedStyle(cursor).stroke];
  assert.deepEqual(await page.locator(".cursor").first().evaluate(look), ["inline", "rgb(255, 255, 255)"]);
});
