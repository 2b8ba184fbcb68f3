import type { Allocator } from '../../memory/allocator.ts';
import { BUCKET_BITS, BUCKETS, type BucketRun } from '../../task/routing.ts';
import type { TableSpec } from '../../task/stream-task.ts';
import { isNarrow, type ValueClass } from '../../types/value-class.ts';
import { allocateValues } from '../../vectors/allocate.ts';
import { ALL_BUCKETS } from '../../vectors/chunk.ts';
import {
  boundsOfColumn,
  countRows,
  type Piece,
  piecesOf,
  type RowSet,
  splitByBuckets,
  splitByRows,
} from '../../vectors/row-set.ts';
import { LAYOUTS, type Vector } from '../../vectors/vector.ts';
import type { JoinTable } from '../join-table.ts';
import type { Build, BuildStep } from './build-step.ts';
import { WORDS_PER_ROW } from './clear-words.ts';
import { allocateClusters, endClusters, LOAD_ROWS } from './cluster-rows.ts';
import {
  type CodeStep,
  codedBytes,
  finishCoding,
  MIN_CODED_ROWS,
  planCoding,
} from './code-text.ts';
import { inKeyOrder } from './key-order.ts';
import type { Addressing } from './key-slots.ts';
import { linkSteps } from './link-rows.ts';
import { type LoadStep, textBytes } from './load-rows.ts';
import { indexingOf } from './table-size.ts';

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

/** Lays out a join table. Slices first load its rows, and then link them, by ranges of slots. */
export function planJoinTable(
  spec: TableSpec,
  input: TableInput,
  memory: Allocator,
): Build<JoinTable> {
  const rows = countRows(input.rows);
  const slots = directSlots(spec, input, rows) ?? hashedSlots(spec, input, rows);
  const { direct, base, shift, words = 0 } = slots;
  const columns = allocateColumns(spec, input.rows, rows, memory);
  const ordered =
    direct && words === 0 && slots.count === rows
      ? inKeyOrder(piecesOf(input.rows), spec.keys[0].column, base, rows)
      : undefined;
  const loads = loadSteps(splitByRows(ordered ?? input.rows, LOAD_ROWS), columns);

  const isLinked = spec.keys.length > 0 && !ordered;
  const heads = memory.allocate(Int32Array, isLinked ? slots.count : 0);
  const next = memory.allocate(Int32Array, isLinked ? rows + 1 : 1).fill(0, 0, 1);
  const collided = memory.allocate(Int32Array, 1).fill(0);
  const matched = memory.allocate(Int8Array, spec.tracksMatches ? rows + 1 : 0).fill(0);
  const [bits, ranks] = [0, 1].map(() => memory.allocate(Int32Array, words));
  const keys = spec.keys.map(({ column, nullsMatch }) => ({ vector: columns[column], nullsMatch }));
  const table = { keys, next, direct, base, shift };
  const clusters = isLinked ? allocateClusters(rows, 32 * words || slots.count, memory) : undefined;
  const firstSteps = loads.map((step, load): BuildStep => {
    if (!clusters) return step;
    return { kind: 'sequence', steps: [step, { kind: 'cluster', table, clusters, load }] };
  });
  const links = clusters ? linkSteps({ bits, ranks, heads, next, collided }, clusters) : [];
  const spareBytes =
    (input.spareBytes ?? Infinity) - (direct ? heads.byteLength + 2 * ranks.byteLength : 0);
  const codings = codeSteps(spec, columns, spareBytes, memory);
  return {
    phases: [firstSteps, [...codings.values(), ...links]],
    cost: rows + (heads.length + 2 * ranks.length) / WORDS_PER_ROW,
    result: () => {
      const unique = keys.length > 0 && collided[0] === 0;
      const keyedRows = clusters ? endClusters(clusters, memory) : rows;
      return {
        rows,
        keyedRows,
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

/** Only the buckets that have rows get slots, so a node's share of a table is no more crowded. */
function hashedSlots(spec: TableSpec, input: TableInput, rows: number): Slots {
  if (spec.keys.length === 0) return { direct: false, base: 0, shift: 1, count: 0 };
  const isPartitioned = spec.keys.map(({ column }) => column).join() === input.partitionBy.join();
  const filled = isPartitioned ? splitByBuckets(input.rows, Infinity).at(0)?.buckets : undefined;
  const known = filled ?? input.within;
  const [first, end] = known ?? ALL_BUCKETS;
  const crowding = known ? BUCKETS / (end - first) : input.crowding;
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

function loadSteps(shares: readonly Piece[][], columns: readonly Vector[]): LoadStep[] {
  let firstRow = 1;
  let firstBytes = columns.map(() => 0);
  return shares.map((pieces) => {
    const step: LoadStep = { kind: 'load', pieces, columns, firstRow, firstBytes };
    firstRow += countRows(pieces);
    firstBytes = firstBytes.map((byte, column) => byte + textBytes(pieces, column));
    return step;
  });
}
