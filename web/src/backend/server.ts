// Talking to `vibria serve`, or to the host of an exported site.

import type { Transport } from "./desk";

export async function fetchJson<T>(path: string, options: RequestInit = {}): Promise<T> {
  const response = await fetch(path, options).catch((error: unknown) => {
    throw options.signal?.aborted ? error : new Error("the server does not answer");
  });
  if (response.ok) return (await response.json()) as T;
  const refusal = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(refusal.error ?? `${path}: status ${response.status}`);
}

export const askServer: Transport = (request, signal) =>
  fetchJson("api/desk", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
