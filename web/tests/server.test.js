// The server's own guards, tried with raw requests.

import assert from "node:assert/strict";
import { copyFileSync, rmSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { folder, serve, vibria } from "./harness.js";

vibria("train tictactoe --run run --iterations 0");
const { hostname, port } = new URL(await serve("run --threads 1 --allow-host box"));

/** Gives the socket, and all that comes back on it. */
function send(text) {
  const socket = connect(Number(port), hostname, () => socket.write(text));
  let answer = "";
  socket.on("data", (data) => (answer += data)).on("error", () => {});
  return { socket, answer: new Promise((resolve) => socket.on("close", () => resolve(answer))) };
}

const get = (path, headers = "Host: localhost") =>
  `GET ${path} HTTP/1.1\r\n${headers}\r\nConnection: close\r\n\r\n`;
const post = (body, length = body.length) =>
  `POST /api/desk HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: ${length}\r\n\r\n${body}`;
const think = (terms, game = "tictactoe") =>
  post(JSON.stringify({ game, ask: { for: "think", engine: "net", ms: 5, ...terms } }));

async function check(request, status, words = "") {
  const answer = await send(request).answer;
  assert.ok(
    answer.startsWith(`HTTP/1.1 ${status}`) && answer.includes(words),
    `${request.slice(0, 200)} gave ${answer.slice(0, 600)}`,
  );
}

test("it listens on loopback, and checks Host and Origin", async () => {
  assert.equal(hostname, "127.0.0.1");
  for (const headers of ["Host: localhost:9\r\nOrigin: http://localhost:9", "Host: [::1]", "Host: box"])
    await check(get("/", headers), 200, "<title>");
  for (const host of ["example.com", "localhost.example.com", ""])
    await check(get("/", `Host: ${host}`), 403, "--allow-host");
  for (const origin of ["http://example.com", "http://localhost:9", "null"])
    await check(get("/api/run", `Host: localhost\r\nOrigin: ${origin}`), 403, "another site");
});

test("it reads nothing outside the run, and starts no command", async () => {
  const [latest, outside] = [
    join(folder, "run/checkpoints/latest.safetensors"),
    join(folder, "outside.safetensors"),
  ];
  await check(think({ net: "latest" }), 200, '"first"');
  copyFileSync(latest, outside);
  rmSync(latest);
  symlinkSync(outside, latest);
  await check(think({ net: "latest" }), 400, "leads out of the run");
  for (const net of ["../../outside", outside])
    await check(think({ net }), 400, "no checkpoint of that name");
  for (const path of ["/../outside.safetensors", "/config.toml", "/%2e%2e/outside.safetensors"])
    await check(get(path), 404, "no such page");
  await check(get("/api/run?run=1"), 404, "no such page");
  await check(think({ net: "run/best" }), 200, '"first"');
  await check(think({ engine: "uci:true" }), 400, "unknown variant");
});

test("malformed, oversized and unfinished requests get a clear answer", async () => {
  await Promise.all([
    check("not HTTP\r\n\r\n", 400),
    check(get("/api/desk"), 405, "takes POST"),
    check(post("{"), 400, "cannot be read"),
    check(think({}, "go"), 400, "unknown game"),
    check(post('{"game":"chess","moves":["e2e5"],"ask":{"for":"view"}}'), 400, "not a legal move"),
    check(think({ ms: 1e9 }), 400, "10000 ms at most"),
    check(post(" ".repeat(3 << 20)), 413, "limit of 1 MB"),
    check(post("{", 100), 408, "did not arrive"),
    send("GET / HT").answer,
  ]);
  await check(think({}), 200, '"first"');
});

test("searches are few at a time, and an abandoned one gives up its place", async () => {
  const searches = Array.from({ length: 4 }, () => send(think({ engine: "alphabeta", ms: 10_000 }, "chess")));
  assert.match(await Promise.race(searches.map(({ answer }) => answer)), /503[^]*busy/);
  await check(post('{"game":"chess","ask":{"for":"view"}}'), 200, "e2e4");
  searches.forEach(({ socket }) => socket.destroy());
  await check(think({}), 200, '"first"');
});
