// Linking rows in their own order would miss the cache for each, and be one slice's work. So each
// load of rows is first put in order of ranges of places, and then a few ranges are linked at a time.

import type { Allocator } from '../../memory/allocator.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { BLOCK_ROWS } from '../../vectors/blocks.ts';
import { sliceVector } from '../../vectors/slice.ts';
import type { Pausing } from '../steps.ts';
import { type Addressing, type KeyColumn, keySlots, NO_SLOT } from './key-slots.ts';

/** An entry is one word: a row's place within its range, above its number within its load. */
export const RANGE_BITS = 17;
export const LOAD_BITS = 15;
export const LOAD_ROWS = 1 << LOAD_BITS;

/** A key's place is its slot, or its bit if keys are ranked. A row that can match nothing has none. */
export interface Clusters {
  readonly loads: number;
  readonly ranges: number;
  /** Each load's begin at a multiple of `LOAD_ROWS`. */
  readonly entries: Int32Array;
  /** For each load: where its entries of each range start, and then their end. */
  readonly starts: Int32Array;
}

/** Makes the entries of one load, and leaves its rows' links 0. */
export interface ClusterStep {
  readonly kind: 'cluster';
  readonly table: Addressing & { readonly keys: readonly KeyColumn[]; readonly next: Int32Array };
  readonly clusters: Clusters;
  readonly load: number;
}

/** Slices that counted in `starts` itself would fight over its cache lines. */
const cursors = new Int32Array(2 ** (31 - RANGE_BITS) + 1);

export function allocateClusters(rows: number, places: number, memory: Allocator): Clusters {
  const loads = Math.ceil(rows / LOAD_ROWS);
  const ranges = Math.ceil(places / 2 ** RANGE_BITS);
  const starts = memory.allocate(Int32Array, loads * (ranges + 1));
  return { loads, ranges, entries: memory.allocate(Int32Array, rows), starts };
}

export function* clusterRows({ table, clusters, load }: ClusterStep): Pausing {
  const { ranges, entries, starts } = clusters;
  const first = load * LOAD_ROWS;
  // The links are free until the next phase.
  const places = table.next.subarray(first + 1, first + 1 + LOAD_ROWS);
  for (let from = 0; from < places.length; from += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, places.length - from);
    const keys = table.keys.map(({ vector, nullsMatch }) => ({
      vector: sliceVector(vector, first + 1 + from, first + 1 + from + rows),
      nullsMatch,
    }));
    copyBytes(keySlots(keys, rows, table).subarray(0, rows), places.subarray(from));
    yield;
  }
  cursors.fill(0, 0, ranges + 1);
  countPlaces(places);
  sumCounts(ranges, first);
  placeEntries(places, entries);
  starts.set(cursors.subarray(0, ranges + 1), load * (ranges + 1));
}

/** The rows whose places lie before a range. */
export function rowsBefore({ loads, ranges, starts }: Clusters, range: number): number {
  let rows = 0;
  for (let load = 0; load < loads; load++) {
    rows += starts[load * (ranges + 1) + range] - load * LOAD_ROWS;
  }
  return rows;
}

/** Frees them, and gives the rows that had a place. */
export function endClusters(clusters: Clusters, memory: Allocator): number {
  const rows = rowsBefore(clusters, clusters.ranges);
  memory.free(clusters.entries);
  memory.free(clusters.starts);
  return rows;
}

function countPlaces(places: Int32Array): void {
  for (let row = 0; row < places.length; row++) {
    const place = places[row];
    if (place !== NO_SLOT) cursors[place >> RANGE_BITS]++;
  }
}

function sumCounts(ranges: number, first: number): void {
  let end = first;
  for (let range = 0; range <= ranges; range++) {
    end += cursors[range];
    cursors[range] = end;
  }
}

/** Each cursor goes back from its range's end to its start. */
function placeEntries(places: Int32Array, entries: Int32Array): void {
  for (let row = places.length - 1; row >= 0; row--) {
    const place = places[row];
    places[row] = 0;
    if (place !== NO_SLOT) entries[--cursors[place >> RANGE_BITS]] = (place << LOAD_BITS) | row;
  }
}
