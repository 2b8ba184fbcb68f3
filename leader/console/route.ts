import { useSyncExternalStore } from 'react';

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

/** The parts of `#/queries/12/plan`. The fragment survives a reload, and any proxy's prefix. */
export function useRoute(): string[] {
  return useSyncExternalStore(subscribe, () => location.hash)
    .split('/')
    .slice(1);
}

export function queryLink(id: number, ...rest: readonly (string | number)[]): string {
  return ['#/queries', id, ...rest].join('/');
}
