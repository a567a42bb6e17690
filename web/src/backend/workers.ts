// Answering requests with WebAssembly. Each has a worker to itself, so the rules answer while an engine thinks.

import type { Request } from "../protocol";
import type { Transport } from "./desk";

export interface Job {
  module: WebAssembly.Module;
  request: Request;
  net?: Uint8Array;
}

export type Outcome = { answer: unknown } | { refusal: string } | { crash: string };

const MOST_IDLE_WORKERS = 3;

const idle: Worker[] = [];
const downloads = new Map<string, Promise<Uint8Array<ArrayBuffer>>>();
let compiled: Promise<WebAssembly.Module> | undefined;

/** Fetches a file once, unless that fails. */
function download(path: string): Promise<Uint8Array<ArrayBuffer>> {
  const start = async (): Promise<Uint8Array<ArrayBuffer>> => {
    const response = await fetch(path).catch(() => undefined);
    if (response?.ok) return new Uint8Array(await response.arrayBuffer());
    downloads.delete(path);
    throw new Error(`${path} could not be fetched`);
  };
  const bytes = downloads.get(path) ?? start();
  downloads.set(path, bytes);
  return bytes;
}

/** A search cannot be reached while it runs, so cancelling it ends its worker. */
function run(job: Job, signal?: AbortSignal): Promise<Outcome> {
  signal?.throwIfAborted();
  const worker = idle.pop() ?? new Worker("worker.js");
  return new Promise((resolve) => {
    const cancel = (): void => finish({ crash: "cancelled" });
    const finish = (outcome: Outcome): void => {
      signal?.removeEventListener("abort", cancel);
      if ("crash" in outcome || idle.length >= MOST_IDLE_WORKERS) worker.terminate();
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
  const net = needsNet ? await download(`nets/${game}.safetensors`) : undefined;
  const bytes = await download("vibria.wasm");
  const module = await (compiled ??= WebAssembly.compile(bytes));
  const outcome = await run(
    { module, net, request: needsNet ? { ...request, ask: { ...ask, net: game } } : request },
    signal,
  );
  signal?.throwIfAborted();
  if ("answer" in outcome) return outcome.answer;
  throw new Error("refusal" in outcome ? outcome.refusal : `the engine failed: ${outcome.crash}`);
};
