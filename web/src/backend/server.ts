// Talking to `vibria serve`, or to the host of an exported site.

import { sleep } from "../task";
import { Refusal, type Transport } from "./desk";

const BAD_REQUEST = 400;
const BUSY = 503;
const RETRY_MS = 200;

class Busy extends Error {}

export async function fetchJson<T>(path: string, options: RequestInit = {}): Promise<T> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(path, options);
    text = await response.text();
  } catch (error) {
    const isCancelled = error instanceof DOMException && error.name === "AbortError";
    throw isCancelled ? error : new Error("the server does not answer");
  }
  if (response.ok) return JSON.parse(text) as T;
  const isOurs = response.headers.get("Content-Type") === "application/json";
  if (!isOurs) throw new Error(`${path}: status ${response.status}`);
  const { error: cause } = JSON.parse(text) as { error: string };
  if (response.status === BUSY) throw new Busy(cause);
  throw response.status === BAD_REQUEST ? new Refusal(cause) : new Error(cause);
}

/** While other tabs or people have all the server's searches, it waits for its turn. */
export const askServer: Transport = async (request, signal) => {
  const headers = { "Content-Type": "application/json" };
  for (;;) {
    try {
      return await fetchJson("api/desk", { method: "POST", headers, body: JSON.stringify(request), signal });
    } catch (error) {
      if (!(error instanceof Busy)) throw error;
    }
    await sleep(RETRY_MS, signal);
  }
};
