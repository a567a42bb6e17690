// A real browser, the vibria binary, and a plain file host, for the tests to use as a person would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFile, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const BINARY = process.env.VIBRIA ?? fileURLToPath(new URL("../../target/debug/vibria", import.meta.url));
const MEDIA_TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export const folder = mkdtempSync(join(tmpdir(), "vibria-"));
const cleanups = [() => rmSync(folder, { recursive: true })];
after(async () => {
  for (const cleanup of cleanups.toReversed()) await cleanup();
});

export function vibria(command) {
  return execFileSync(BINARY, command.split(" "), { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function start(command) {
  const child = spawn(BINARY, command.split(/ +/), { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  cleanups.push(() => (child.kill("SIGKILL"), ended));
  return child;
}

/** Gives the server's address. */
export async function serve(command) {
  const [line] = await once(start(`serve ${command} --port 0`).stdout, "data");
  return String(line).match(/http:\S+/)[0];
}

/** Hosts the whole folder, knowing nothing of WebAssembly. Gives its address. */
export async function host() {
  const server = createServer((request, response) => {
    const path = request.url.replace(/\/$/, "/index.html");
    readFile(join(folder, path), (error, bytes) => {
      response.writeHead(error ? 404 : 200, {
        "Content-Type": MEDIA_TYPES[extname(path)] ?? "application/octet-stream",
      });
      response.end(bytes);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => (server.closeAllConnections(), server.close()));
  return `http://127.0.0.1:${server.address().port}/`;
}

let browser;

/** Opens a page. Its test fails on any error in it, or any request to another site. */
export async function visit(test, address, options = {}) {
  if (!browser) {
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
    cleanups.push(() => browser.close());
  }
  const page = await browser.newPage({ reducedMotion: "reduce", ...options });
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content Security/.test(message.text()) && errors.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual([...errors, ...requests.filter((url) => !url.startsWith(new URL(address).origin))], []);
  });
  await page.goto(address);
  await page.locator("header").waitFor();
  return new Visitor(page, requests);
}

class Visitor {
  constructor(page, requests) {
    Object.assign(this, { page, requests });
  }

  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  choose(label, value) {
    return this.page.getByLabel(label, { exact: true }).selectOption(value);
  }

  async pickGame(name) {
    await this.choose("Game", name);
    await this.page.locator(`main[data-game="${name}"]`).waitFor();
  }

  cell(name) {
    return this.page.locator(`[data-cell="${name}"]`);
  }

  async click(...cells) {
    for (const name of cells) await this.cell(name).click();
  }

  reachesPly(ply) {
    return this.page.locator(`main[data-ply="${ply}"]`).waitFor();
  }

  sees(text, within = "body") {
    return this.page.locator(within).getByText(text).first().waitFor();
  }

  moves() {
    return this.page.locator(".moves button").allTextContents();
  }

  async load(text) {
    await this.press("Load");
    await this.page.getByLabel("Record or position").fill(text);
    await this.press("Load the text");
  }
}
