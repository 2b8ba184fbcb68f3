import type { JoinTable } from '../../shared/runtime/join-table.ts';
import {
  countRows,
  type RowSet,
  type Share,
  splitByBuckets,
  splitByRows,
} from '../../shared/vectors/row-set.ts';
import { BATCH_ROWS, type Vector } from '../../shared/vectors/vector.ts';
import type { Morsel } from '../slice/protocol.ts';

/** Enough for the slices to end together. */
const MORSELS_PER_SLICE = 4;
/** The groups of a morsel this large still fit a core's cache. */
const MAX_MORSEL_ROWS = 32_768;

/** The node's place among the query's nodes, and how many slices it has. */
export interface Placement {
  readonly self: number;
  readonly slices: number;
}

export function bufferMorsels(rows: RowSet, wholeBuckets: boolean, place: Placement): Morsel[] {
  const split = wholeBuckets ? splitByBuckets : splitByRows;
  return named(split(rows, morselRows(rows, place)), place);
}

export function tableMorsels(table: JoinTable, place: Placement): Morsel[] {
  const matched: Vector = { class: 'int8', validity: null, values: table.matched };
  const batch = { rows: table.rows + 1, columns: [...table.columns, matched] };
  const share = [{ batch, start: 1, end: batch.rows }];
  return named(splitByRows(share, morselRows(share, place)), place);
}

function morselRows(share: Share, { slices }: Placement): number {
  const even = Math.ceil(countRows(share) / (slices * MORSELS_PER_SLICE));
  return Math.min(Math.max(even, BATCH_ROWS), MAX_MORSEL_ROWS);
}

function named(shares: readonly Share[], { self }: Placement): Morsel[] {
  return shares.map((share, index) => ({ kind: 'saved', name: `${self}.${index}`, share }));
}
