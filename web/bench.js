// Compares the speed of the WebAssembly with that of the binary: the best of several turns at the same search.
//
//     scripts/vibria export-web site && node web/bench.js site target/release/vibria

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const [site, binary] = process.argv.slice(2);
const [GAME, TRIALS] = ["cescacs", 5];
const SEARCHES = { alphabeta: 200_000, net: 50_000, hybrid: 100_000 };

const host = { milliseconds: () => performance.now() };
const wasm = (await WebAssembly.instantiate(readFileSync(`${site}/vibria.wasm`), { host })).instance.exports;
const net = `${site}/nets/${GAME}.safetensors`;

function buffer(number, length) {
  const address = wasm.buffer(number, length);
  return new Uint8Array(wasm.memory.buffer, address, length);
}

function inWebAssembly(engine, nodes) {
  const request = JSON.stringify({ game: GAME, ask: { for: "think", engine, nodes, ms: 10_000, net: GAME } });
  [Buffer.from(request), readFileSync(net)].forEach((bytes, number) =>
    buffer(number, bytes.length).set(bytes),
  );
  const analysis = JSON.parse(Buffer.from(buffer(2, wasm.answer())));
  return (1000 * analysis.nodes) / analysis.ms;
}

function natively(engine, nodes) {
  const player = engine === "alphabeta" ? engine : `${engine}:${net}`;
  const output = execFileSync(binary, ["uci", GAME, player], {
    input: `go nodes ${nodes}\n`,
    encoding: "utf8",
  });
  return Number(output.split(" nps ").at(-1).split(" ")[0]);
}

for (const [engine, nodes] of Object.entries(SEARCHES)) {
  const trials = Array.from({ length: TRIALS }, () => [
    inWebAssembly(engine, nodes),
    natively(engine, nodes),
  ]);
  const [own, native] = [0, 1].map((place) => Math.round(Math.max(...trials.map((trial) => trial[place]))));
  console.log(`${engine}: ${own} against ${native} nodes a second, ${Math.round((100 * own) / native)}%`);
}
