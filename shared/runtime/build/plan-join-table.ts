import type { Allocator } from '../../memory/allocator.ts';
import { BUCKET_BITS, BUCKETS, type BucketRun } from '../../task/routing.ts';
import type { TableSpec } from '../../task/stream-task.ts';
import { isNarrow, type ValueClass } from '../../types/value-class.ts';
import { allocateValues } from '../../vectors/allocate.ts';
import { ALL_BUCKETS } from '../../vectors/chunk.ts';
import {
  boundsOfColumn,
  countRows,
  piecesOf,
  type RowSet,
  type Share,
  splitByBuckets,
  splitByRows,
} from '../../vectors/row-set.ts';
import { sliceVector } from '../../vectors/slice.ts';
import { LAYOUTS, type Vector } from '../../vectors/vector.ts';
import type { JoinTable } from '../join-table.ts';
import type { Build } from './build-step.ts';
import { clearSteps, WORDS_PER_ROW } from './clear-words.ts';
import {
  type CodeStep,
  codedBytes,
  finishCoding,
  MIN_CODED_ROWS,
  planCoding,
} from './code-text.ts';
import { inKeyOrder } from './key-order.ts';
import type { Addressing } from './key-slots.ts';
import type { Chains, LinkStep } from './link-rows.ts';
import { type LoadStep, textBytes } from './load-rows.ts';
import type { RankStep } from './rank-keys.ts';
import { indexingOf } from './table-size.ts';

/** The slots that a step of this many rows writes stay in a core's cache. */
const STEP_ROWS = 32_768;
const MIN_SLOTS_PER_ROW = 2;

export interface TableInput {
  readonly rows: RowSet;
  /** The columns whose hash picked the rows' buckets. */
  readonly partitionBy: readonly number[];
  /** The keys' hashes may all lie in one part in this many of the range, though none says which. */
  readonly crowding: number;
  /** The buckets that all the keys hash to, if that is known. */
  readonly within?: BucketRun;
  /** What an index by key, and codes for text, may take beyond the slots of a hashed table. */
  readonly spareBytes?: number;
}

interface Slots extends Addressing {
  readonly count: number;
  /** Of the bits of ranked keys. */
  readonly words?: number;
}

/**
 * Lays out a join table. If the rows are partitioned on the keys, different buckets never share a
 * slot, so runs of buckets are linked in parallel; otherwise one step links them all.
 */
export function planJoinTable(
  spec: TableSpec,
  input: TableInput,
  memory: Allocator,
): Build<JoinTable> {
  const rows = countRows(input.rows);
  const keyColumns = spec.keys.map(({ column }) => column);
  const partitioned = keyColumns.length > 0 && keyColumns.join() === input.partitionBy.join();
  const runs = partitioned && rows > 0 ? splitByBuckets(input.rows, STEP_ROWS) : undefined;
  const slots = directSlots(spec, input, rows) ?? hashedSlots(spec, input, rows, runs);
  const columns = allocateColumns(spec, input.rows, rows, memory);
  const isFull = slots.direct && !slots.words && slots.count === rows && !runs;
  const ordered = isFull
    ? inKeyOrder(piecesOf(input.rows), keyColumns[0], slots.base, rows)
    : undefined;
  const loads = loadSteps(runs ?? splitByRows(ordered ?? input.rows, STEP_ROWS), columns);

  const { direct, base, shift } = slots;
  const heads = memory.allocate(Int32Array, ordered ? 0 : slots.count);
  const next = memory
    .allocate(Int32Array, keyColumns.length > 0 && !ordered ? rows + 1 : 1)
    .fill(0, 0, 1);
  const collided = memory.allocate(Int32Array, 1).fill(0);
  const matched = memory.allocate(Int8Array, spec.tracksMatches ? rows + 1 : 0).fill(0);
  const keys = spec.keys.map(({ column, nullsMatch }) => ({ vector: columns[column], nullsMatch }));
  const [bits, ranks] = [0, 1].map(() => memory.allocate(Int32Array, slots.words ?? 0));
  const chains = { keys, bits, ranks, heads, next, collided, direct, base, shift };
  const starts = runs ? loads.map(({ firstRow }) => firstRow) : [1];
  const links = ordered ? [] : linkSteps(chains, starts, rows + 1);
  const ranking = slots.words ? [rankStep(chains, input.rows, keyColumns[0])] : [];
  const spareBytes =
    (input.spareBytes ?? Infinity) - (direct ? heads.byteLength + 2 * ranks.byteLength : 0);
  const codings = codeSteps(spec, columns, spareBytes, memory);
  return {
    phases: [
      [...ranking, ...loads, ...clearSteps(heads)],
      [...codings.values(), ...links],
    ],
    cost: rows + (heads.length + 2 * ranks.length) / WORDS_PER_ROW,
    result: () => {
      const unique = keys.length > 0 && collided[0] === 0;
      return {
        rows,
        columns: columns.map((plain, column) => {
          const coding = codings.get(column);
          return coding ? finishCoding(coding, memory) : plain;
        }),
        heads,
        next,
        direct,
        consecutive: ordered !== undefined,
        bits,
        ranks,
        base,
        shift,
        unique,
        matched,
        hasMoreBlocks: false,
      };
    },
  };
}

function directSlots(spec: TableSpec, input: TableInput, rows: number): Slots | undefined {
  if (!spec.mayIndexDirectly || spec.keys.length !== 1) return undefined;
  const [{ column, nullsMatch }] = spec.keys;
  const shape = spec.shapes[column];
  if (!isNarrow(shape.class) || (nullsMatch && shape.nullable)) return undefined;
  const { min, max } = boundsOfColumn(input.rows.chunks, column) ?? { min: 0, max: 0 };
  const count = max - min + 1;
  const affordable = rows * 2 * MIN_SLOTS_PER_ROW + (input.spareBytes ?? Infinity) / 4;
  const addressing = { direct: true, base: min, shift: 1 };
  switch (indexingOf(rows, count, affordable)) {
    case 'byKey':
      return { ...addressing, count };
    case 'byRank':
      return { ...addressing, count: rows, words: (count >>> 5) + 1 };
    case 'byHash':
      return undefined;
  }
}

/** It reads the saved rows, and so need not wait for the table's copy of them. */
function rankStep({ bits, ranks, base }: Chains, set: RowSet, column: number): RankStep {
  const batches = piecesOf(set).map(({ batch, start, end }) => ({
    rows: end - start,
    columns: [sliceVector(batch.columns[column], start, end)],
  }));
  const [hashes, keys] = [new Int32Array(0), new Float64Array(1)];
  return { kind: 'rank', batches, bits, ranks, hashes, keys, direct: true, base, shift: 1 };
}

/** Only the buckets that have rows get slots, so a node's share of a table is no more crowded. */
function hashedSlots(spec: TableSpec, input: TableInput, rows: number, runs?: RowSet[]): Slots {
  if (spec.keys.length === 0) return { direct: false, base: 0, shift: 1, count: 0 };
  const [first, end]: BucketRun = runs
    ? [runs[0].buckets[0], runs[runs.length - 1].buckets[1]]
    : (input.within ?? ALL_BUCKETS);
  const crowding = runs || input.within ? BUCKETS / (end - first) : input.crowding;
  const idealWidth = Math.ceil(Math.log2(rows * MIN_SLOTS_PER_ROW * crowding));
  const width = Math.min(Math.max(idealWidth, BUCKET_BITS), 31);
  const slotsPerBucket = 1 << (width - BUCKET_BITS);
  const count = (end - first) * slotsPerBucket;
  return { direct: false, base: first * slotsPerBucket, shift: 32 - width, count };
}

function allocateColumns(spec: TableSpec, set: RowSet, rows: number, memory: Allocator): Vector[] {
  const pieces = piecesOf(set);
  return spec.shapes.map((shape, column) => {
    const hasNulls = spec.nullRow || pieces.some(({ batch }) => batch.columns[column].validity);
    return allocateColumn(shape.class, rows + 1, hasNulls, textBytes(pieces, column), memory);
  });
}

/** With row 0 filled in: NULL if it can be, and zero or empty beneath. */
function allocateColumn(
  valueClass: ValueClass,
  rows: number,
  hasNulls: boolean,
  byteCount: number,
  memory: Allocator,
): Vector {
  const validity = hasNulls ? memory.allocate(Uint8Array, rows).fill(0, 0, 1) : null;
  if (valueClass === 'text') {
    const bytes = memory.allocate(Uint8Array, byteCount);
    const offsets = memory.allocate(Int32Array, rows + 1).fill(0, 0, 2);
    return { class: 'text', validity, bytes, offsets, codes: null };
  }
  const values = allocateValues(valueClass, rows, memory).fill(0, 0, LAYOUTS[valueClass].stride);
  return { class: valueClass, validity, values };
}

/** By column. A table that tracks matches is read again as saved rows, which have no codes. */
function codeSteps(
  spec: TableSpec,
  columns: readonly Vector[],
  spareBytes: number,
  memory: Allocator,
) {
  const steps = new Map<number, CodeStep>();
  for (const [at, vector] of columns.entries()) {
    if (vector.class !== 'text' || spec.keys.some(({ column }) => column === at)) continue;
    const rows = vector.offsets.length - 1;
    const hasRoom = (steps.size + 1) * codedBytes(rows) <= spareBytes;
    if (rows >= MIN_CODED_ROWS && hasRoom && !spec.tracksMatches)
      steps.set(at, planCoding(vector, memory));
  }
  return steps;
}

function loadSteps(shares: readonly Share[], columns: readonly Vector[]): LoadStep[] {
  let firstRow = 1;
  let firstBytes = columns.map(() => 0);
  return shares.map((share) => {
    const step: LoadStep = { kind: 'load', share, columns, firstRow, firstBytes };
    const pieces = piecesOf(share);
    firstRow += countRows(pieces);
    firstBytes = firstBytes.map((byte, column) => byte + textBytes(pieces, column));
    return step;
  });
}

function linkSteps(chains: Chains, starts: readonly number[], end: number): LinkStep[] {
  if (chains.keys.length === 0) return [];
  return starts.map((start, step) => ({
    kind: 'link',
    chains,
    start,
    end: starts[step + 1] ?? end,
  }));
}
