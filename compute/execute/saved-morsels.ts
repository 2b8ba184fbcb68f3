import type { JoinTable } from '../../shared/runtime/join-table.ts';
import type { FileGroup } from '../../shared/task/write-spec.ts';
import { splitByBuckets, splitPieces } from '../../shared/vectors/row-set.ts';
import { BATCH_ROWS, type Vector } from '../../shared/vectors/vector.ts';
import type { Morsel, SavedMorsel } from '../slice/protocol.ts';
import { rowsIn, type SavedRows, type SavedShare, savedPieces } from '../spill/saved-rows.ts';

/** Enough for the slices to end together. */
const MORSELS_PER_SLICE = 4;
/** The groups of a morsel this large still fit a core's cache. */
const MAX_MORSEL_ROWS = 32_768;

/** The node's place among the query's nodes, and how many slices it has. */
export interface Placement {
  readonly self: number;
  readonly slices: number;
}

export function rowMorsels(share: SavedShare, place: Placement): SavedMorsel[] {
  return named(splitByRows(share, morselRows(share, place)), place);
}

/** Each holds all the rows of the buckets that it touches, and none spans two parts. */
export function bucketMorsels(parts: readonly SavedRows[], place: Placement): Morsel[] {
  return named(
    parts.flatMap((rows) => splitByBuckets(rows, morselRows(rows, place))),
    place,
  );
}

/** Each knows the ordinals of its first row. */
export function numberedMorsels(
  rows: SavedRows,
  firsts: readonly number[],
  place: Placement,
): Morsel[] {
  let before = 0;
  return named(splitByRows(rows, morselRows(rows, place)), place).map((morsel) => {
    const ordinals = firsts.map((first) => first + before);
    before += rowsIn(morsel.share);
    return { ...morsel, ordinals };
  });
}

/** One for each bucket that has rows. */
export function fileGroupMorsels(
  rows: SavedRows,
  groups: ReadonlyMap<number, FileGroup>,
  place: Placement,
): Morsel[] {
  const shares = splitByBuckets(rows, 1);
  return named(shares, place).map((morsel, at) => ({
    ...morsel,
    group: groups.get(shares[at].buckets[0]),
  }));
}

/** With the `matched` flags as a last column. */
export function tableRows(table: JoinTable): SavedShare {
  const matched: Vector = { class: 'int8', validity: null, values: table.matched };
  const batch = { rows: table.rows + 1, columns: [...table.columns, matched] };
  return [{ batch, start: 1, end: batch.rows }];
}

function splitByRows(share: SavedShare, targetRows: number): SavedShare[] {
  return splitPieces(savedPieces(share), targetRows);
}

function morselRows(share: SavedShare, { slices }: Placement): number {
  const even = Math.ceil(rowsIn(share) / (slices * MORSELS_PER_SLICE));
  return Math.min(Math.max(even, BATCH_ROWS), MAX_MORSEL_ROWS);
}

function named(shares: readonly SavedShare[], { self }: Placement): SavedMorsel[] {
  return shares.map((share, index) => ({ kind: 'saved', name: `${self}.${index}`, share }));
}
