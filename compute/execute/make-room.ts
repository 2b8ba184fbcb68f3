// Saved rows that no running stream uses are what a query can give back: they go to disk.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { LEAST_OPERATOR_BYTES } from '../../shared/memory/budget.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';

/** Largest first. Small ones are not worth their files. */
function evictable(buffers: Iterable<SavedBuffer>): SavedBuffer[] {
  return [...buffers]
    .filter((buffer) => buffer.mayEvict && buffer.residentBytes >= LEAST_OPERATOR_BYTES)
    .sort((a, b) => b.residentBytes - a.residentBytes);
}

/** A full disk is no failure here: the rows stay, and may not even be those of the asking query. */
function* evict(buffer: SavedBuffer): Generator<void, void, void> {
  try {
    if (buffer.mayEvict) yield* buffer.evict();
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
  }
}

/** Spills buffers until `isEnough`, letting the node's other work go on between chunks. */
export async function makeRoom(
  buffers: Iterable<SavedBuffer>,
  isEnough: () => boolean,
): Promise<void> {
  for (const buffer of evictable(buffers)) {
    if (isEnough()) return;
    for (const _ of evict(buffer)) await nextTurn();
  }
}

/** For a pool that is spent: spills one buffer at once. Says whether that freed anything. */
export function evictOne(buffers: Iterable<SavedBuffer>): boolean {
  return evictable(buffers).some((buffer) => {
    for (const _ of evict(buffer));
    return buffer.residentBytes === 0;
  });
}
