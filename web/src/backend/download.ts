// A file of the site that is fetched once, unless it turns out to be bad.

export class Download<T> {
  private value?: Promise<T>;
  private cache: RequestCache = "default";

  constructor(
    private readonly path: string,
    private readonly prepare: (bytes: ArrayBuffer) => T | Promise<T>,
  ) {}

  get(): Promise<T> {
    this.value ??= this.fetch();
    return this.value;
  }

  /** The next use fetches it anew. The browser's own cache may hold the bad copy, so that is passed by. */
  distrust(): void {
    this.value = undefined;
    this.cache = "reload";
  }

  private async fetch(): Promise<T> {
    try {
      return await this.fetchFrom(this.cache);
    } catch {
      // A reload of the page forgets the distrust, but not the bad copy.
      return await this.fetchFrom("reload").catch(() => {
        this.distrust();
        throw new Error(`${this.path} could not be fetched`);
      });
    }
  }

  private async fetchFrom(cache: RequestCache): Promise<T> {
    const response = await fetch(this.path, { cache });
    if (!response.ok) throw new Error(response.statusText);
    return this.prepare(await response.arrayBuffer());
  }
}
