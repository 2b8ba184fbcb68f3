import { useEffect, useState } from 'react';
import type { Failure, Readings } from '../server/http/messages.ts';
import { failureOf, type Query, read } from './api.ts';

interface Reading<T> {
  readonly value?: T;
  readonly failure?: Failure;
}

interface Refresh<T> {
  readonly everyMs?: number;
  /** Ends the refreshing. It must be the same function in each render. */
  readonly until?: (value: T) => boolean;
  /** It reads again when this changes. */
  readonly version?: number;
}

/** Keeps the last value while it reads the next, so that a page does not flicker. */
export function useReading<Name extends keyof Readings>(
  name: Name,
  query: Query = {},
  { everyMs, until, version }: Refresh<Readings[Name]> = {},
): Reading<Readings[Name]> {
  const [reading, setReading] = useState<Reading<Readings[Name]>>({});
  const request = JSON.stringify({ query, version });
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    async function refresh(): Promise<void> {
      try {
        const value = await read(name, JSON.parse(request).query, signal);
        if (signal.aborted) return;
        setReading({ value });
        if (until?.(value)) return;
      } catch (error) {
        if (signal.aborted) return;
        setReading(({ value }) => ({ value, failure: failureOf(error) }));
      }
      if (everyMs) timer = setTimeout(refresh, everyMs);
    }
    void refresh();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [name, request, everyMs, until]);
  return reading;
}
