// Answering requests with WebAssembly. Each has a worker to itself, so the rules answer while an engine thinks.

import type { Request } from "../protocol";
import { Refusal, type Transport } from "./desk";
import { Download } from "./download";

export interface Job {
  module: WebAssembly.Module;
  request: Request;
  net?: Uint8Array;
}

export type Outcome = { answer: unknown } | { refusal: string } | { crash: string };

const MAX_IDLE_WORKERS = 3;

const idle: Worker[] = [];
const engine = new Download("vibria.wasm", (bytes) => WebAssembly.compile(bytes));
const nets = new Map<string, Download<Uint8Array>>();

function netOf(game: string): Download<Uint8Array> {
  const net = nets.get(game) ?? new Download(`nets/${game}.safetensors`, (bytes) => new Uint8Array(bytes));
  nets.set(game, net);
  return net;
}

/** A search cannot be reached while it runs, so cancelling it ends its worker. */
function run(job: Job, signal?: AbortSignal): Promise<Outcome> {
  signal?.throwIfAborted();
  const worker = idle.pop() ?? new Worker("worker.js");
  return new Promise((resolve) => {
    const cancel = (): void => finish({ crash: "cancelled" });
    const finish = (outcome: Outcome): void => {
      signal?.removeEventListener("abort", cancel);
      if ("crash" in outcome || idle.length >= MAX_IDLE_WORKERS) worker.terminate();
      else idle.push(worker);
      resolve(outcome);
    };
    signal?.addEventListener("abort", cancel);
    worker.onmessage = (event: MessageEvent<Outcome>) => finish(event.data);
    worker.onerror = () => finish({ crash: "its worker could not start" });
    worker.postMessage(job);
  });
}

export const askWorker: Transport = async (request, signal) => {
  const { game, ask } = request;
  const needsNet = ask.for === "policy" || ask.engine === "net" || ask.engine === "hybrid";
  const download = needsNet ? netOf(game) : undefined;
  const [module, net] = await Promise.all([engine.get(), download?.get()]);
  const outcome = await run(
    { module, net, request: needsNet ? { ...request, ask: { ...ask, net: game } } : request },
    signal,
  );
  signal?.throwIfAborted();
  if ("answer" in outcome) return outcome.answer;
  // Only the engine can tell that a net came damaged.
  download?.distrust();
  throw "refusal" in outcome
    ? new Refusal(outcome.refusal)
    : new Error(`the engine failed: ${outcome.crash}`);
};
