// A real browser, the vibria binary, and a plain file host, for the tests to use as a person would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFile, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const BINARY = process.env.VIBRIA ?? fileURLToPath(new URL("../../target/debug/vibria", import.meta.url));
const MEDIA_TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

const LAUNCHERS = {
  Chromium: () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" }),
  // This channel drives an ordinary Firefox, by WebDriver BiDi. It has no touch.
  Firefox: () =>
    firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" }),
};
export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };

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

/** Gives the server's process and its address. */
export async function startServer(command, port = 0) {
  const server = start(`serve ${command} --port ${port}`);
  const [line] = await once(server.stdout, "data");
  return { server, address: String(line).match(/http:\S+/)[0] };
}

export async function serve(command) {
  return (await startServer(command)).address;
}

/** Exports a site into a folder of the file host, and gives its address. */
export async function exportSite(path, flags = "") {
  vibria(`export-web ${path} ${flags}`.trim());
  return `${await host()}${path}/`;
}

/** Answers for the file host to give in place of a path's file, each once: a function of the response. */
export const mishaps = new Map();

/** Hosts the whole folder, knowing nothing of WebAssembly. Browsers may cache its files. Gives its address. */
async function host() {
  const server = createServer((request, response) => {
    const path = request.url.replace(/\/$/, "/index.html");
    response.setHeader("Cache-Control", "max-age=3600");
    const mishap = mishaps.get(path)?.shift();
    if (mishap) return mishap(response);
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

const browsers = new Map();

/** A test for each browser. */
export function testInBoth(name, body) {
  for (const browser of Object.keys(LAUNCHERS)) test(`${browser}: ${name}`, (t) => body(t, { browser }));
}

/** Opens a page in a fresh profile. Its test fails on any error in a tab, or any request to another site. */
export async function visit(t, address, { browser = "Chromium", prepare, ...options } = {}) {
  if (!browsers.has(browser)) {
    browsers.set(browser, await LAUNCHERS[browser]());
    cleanups.push(() => browsers.get(browser).close());
  }
  const profile = await browsers.get(browser).newContext({ reducedMotion: "reduce", ...options });
  const errors = [];
  const requests = [];
  profile.on("weberror", (error) => errors.push(error.error().message));
  profile.on("console", (message) => /Content.Security/.test(message.text()) && errors.push(message.text()));
  profile.on("request", (request) => requests.push(request.url()));
  t.after(async () => {
    await profile.close();
    assert.deepEqual([...errors, ...requests.filter((url) => !url.startsWith(new URL(address).origin))], []);
  });
  // The default level slips now and then, which would skip a search that a test waits for.
  await profile.addInitScript(() => {
    Math.random = () => 0.5;
  });
  await prepare?.(profile);
  return new Visitor(await profile.newPage(), requests).goTo(address);
}

class Visitor {
  constructor(page, requests) {
    Object.assign(this, { page, requests });
  }

  async goTo(address) {
    await this.page.goto(address);
    await this.page.locator("header, iframe").waitFor();
    return this;
  }

  /** Another tab of the same browser. */
  async newTab(address) {
    return new Visitor(await this.page.context().newPage(), this.requests).goTo(address);
  }

  async reload() {
    await this.page.reload();
    await this.page.locator("header").waitFor();
  }

  async type(...moves) {
    for (const move of moves) {
      await this.page.getByLabel("Type a move").fill(move);
      await this.page.keyboard.press("Enter");
    }
  }

  async tap(...cells) {
    for (const name of cells) await this.cell(name).tap();
  }

  async savedRecord() {
    await this.press("Save");
    const record = await this.page.getByLabel("Record", { exact: true }).inputValue();
    await this.press("Close");
    return record.replace(/\s+/g, " ").trim();
  }

  /** The games as the browser has stored them. */
  storedGames() {
    return this.page.evaluate(async () => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open(`vibria:${location.pathname}`));
      return done(database.transaction("games").objectStore("games").getAll());
    });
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
