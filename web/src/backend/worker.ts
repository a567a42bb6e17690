// The worker's own script. crates/browser/src/wasm.rs is the other side.

import type { Job, Outcome } from "./workers";

interface Engine {
  memory: WebAssembly.Memory;
  buffer(number: number, length: number): number;
  answer(): number;
}

const [REQUEST, NET, ANSWER] = [0, 1, 2];

let engine: Engine | undefined;

function buffer(from: Engine, number: number, length: number): Uint8Array {
  // Growing the buffer can replace the memory, so that is looked up afterwards.
  const address = from.buffer(number, length) >>> 0;
  return new Uint8Array(from.memory.buffer, address, length);
}

function answer({ module, request, net }: Job): Outcome {
  const host = { milliseconds: () => performance.now() };
  engine ??= new WebAssembly.Instance(module, { host }).exports as unknown as Engine;
  const json = new TextEncoder().encode(JSON.stringify(request));
  buffer(engine, REQUEST, json.length).set(json);
  if (net) buffer(engine, NET, net.length).set(net);
  const length = engine.answer();
  const text = new TextDecoder().decode(buffer(engine, ANSWER, Math.abs(length)));
  return length < 0 ? { refusal: text } : { answer: JSON.parse(text) as unknown };
}

addEventListener("message", (event: MessageEvent<Job>) => {
  try {
    postMessage(answer(event.data));
  } catch (error) {
    postMessage({ crash: String(error) });
  }
});
