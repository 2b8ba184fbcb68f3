// Ways to wait for several reads or writes at once.

/** Maps items in order, at most `limit` at a time, and starts no more after a failure. */
export async function mapBounded<T, R>(
  items: readonly T[],
  limit: number,
  change: (item: T) => Promise<R>,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  let next = 0;
  async function work(): Promise<void> {
    try {
      while (next < items.length) {
        const index = next++;
        results[index] = await change(items[index]);
      }
    } finally {
      next = items.length;
    }
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, work));
  return results;
}

/** `Promise.all`, but a failure waits for the others, which may still write to memory or files. */
export async function allOf<T>(work: readonly (T | Promise<T>)[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
