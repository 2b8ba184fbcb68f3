// A spill file holds one batch: its arrays as they lie in memory, one after another. So any range of
// its rows can be read straight into place, and all that describes the file stays in its handle.

import { closeSync, openSync, readSync, writeSync } from 'node:fs';
import { messageOf } from '../../shared/errors/message-of.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Allocator, HEAP } from '../../shared/memory/allocator.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import type { ValueClass } from '../../shared/types/value-class.ts';
import { allocateValues } from '../../shared/vectors/allocate.ts';
import type { Chunk } from '../../shared/vectors/chunk.ts';
import { copyRows, rowRange } from '../../shared/vectors/select.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import { type Batch, LAYOUTS, type Vector } from '../../shared/vectors/vector.ts';

/** Where a column's arrays start in the file. */
interface SpilledColumn {
  readonly class: ValueClass;
  readonly bytes: number;
  readonly validityAt: number | undefined;
  /** The values, or the offsets of text. */
  readonly valuesAt: number;
  /** Where text of offset 0 is, or would be. */
  readonly textAt: number;
}

/** A batch on disk. Plain data, so any thread can be sent it, and read it. */
export interface SpilledChunk extends Omit<Chunk, 'batch'> {
  readonly path: string;
  readonly owner: number;
  readonly rows: number;
  /** The size of its values, as `batchBytes` counts it. */
  readonly bytes: number;
  readonly fileBytes: number;
  readonly columns: readonly SpilledColumn[];
  /** The bytes before each bucket, then all of them. Null if they are not known. */
  readonly bucketBytes: Uint32Array | null;
}

export interface SpilledPiece {
  readonly chunk: SpilledChunk;
  readonly start: number;
  readonly end: number;
}

/** What a file is to hold, and how to find it there. */
export function layOut({ batch, bucketStarts, bounds }: Chunk) {
  const { rows } = batch;
  const arrays: ArrayBufferView[] = [];
  let fileBytes = 0;
  const place = (array: ArrayBufferView) => {
    arrays.push(array);
    fileBytes += array.byteLength;
    return fileBytes - array.byteLength;
  };
  const plain = { rows, columns: batch.columns.map((vector) => withoutCodes(vector, rows)) };
  const columns = plain.columns.map((vector): SpilledColumn => {
    const size = batchBytes({ rows, columns: [vector] });
    const validityAt = vector.validity ? place(vector.validity.subarray(0, rows)) : undefined;
    if (vector.class !== 'text') {
      const valuesAt = place(vector.values.subarray(0, rows * LAYOUTS[vector.class].stride));
      return { class: vector.class, bytes: size, validityAt, valuesAt, textAt: 0 };
    }
    const { offsets, bytes } = vector;
    const valuesAt = place(offsets.subarray(0, rows + 1));
    const textAt = place(bytes.subarray(offsets[0], offsets[rows])) - offsets[0];
    return { class: 'text', bytes: size, validityAt, valuesAt, textAt };
  });
  const layout = {
    rows,
    bytes: batchBytes(plain),
    fileBytes,
    columns,
    bounds,
    bucketStarts: bucketStarts && Int32Array.from(bucketStarts),
    bucketBytes: bucketStarts && Uint32Array.from(bucketStarts, (row) => batchBytes(plain, 0, row)),
  };
  return { arrays, layout };
}

function withoutCodes(vector: Vector, rows: number): Vector {
  if (vector.class !== 'text' || !vector.codes) return vector;
  return copyRows({ rows, columns: [vector] }, rowRange(0, rows), HEAP).columns[0];
}

export function writeArrays(path: string, arrays: readonly ArrayBufferView[]): void {
  const file = openSync(path, 'wx', 0o600);
  try {
    for (const { buffer, byteOffset, byteLength } of arrays) {
      const bytes = new Uint8Array(buffer, byteOffset, byteLength);
      for (let done = 0; done < byteLength; ) done += writeSync(file, bytes, done);
    }
  } finally {
    closeSync(file);
  }
}

/** Rows `start` to `end` of a chunk. `freeBatch` gives their memory back. */
export function readSpilled(
  chunk: SpilledChunk,
  memory: Allocator,
  {
    start = 0,
    end = chunk.rows,
    columns,
  }: { start?: number; end?: number; columns?: Columns } = {},
): Batch {
  return readPieces([{ chunk, start, end }], memory, columns);
}

type Columns = readonly number[];

/** The rows of one or more pieces, whose columns have the same classes, as one batch. */
export function readPieces(
  pieces: readonly SpilledPiece[],
  memory: Allocator,
  wanted: Columns = pieces[0].chunk.columns.map((_, column) => column),
): Batch {
  const rows = pieces.reduce((sum, { start, end }) => sum + end - start, 0);
  const readers = wanted.map((column) => new ColumnReader(pieces, column, rows, memory));
  forEachFile(pieces, (file, piece) => {
    for (const reader of readers) reader.readValues(file, piece);
  });
  // Only the offsets tell how much text there is.
  const texts = readers.filter((reader) => reader.allocateText());
  if (texts.length > 0) {
    forEachFile(pieces, (file, _, at) => {
      for (const reader of texts) reader.readText(file, at);
    });
  }
  return { rows, columns: readers.map((reader) => reader.vector) };
}

/** Gives back a batch that was read into `memory`. */
export function freeBatch({ columns }: Batch, memory: Allocator): void {
  for (const vector of columns) {
    if (vector.validity) memory.free(vector.validity);
    if (vector.class === 'text') memory.free(vector.offsets);
    memory.free(vector.class === 'text' ? vector.bytes : vector.values);
  }
}

const NO_TEXT = new Uint8Array(0);
/** Offsets are 32-bit. */
const MAX_TEXT_BYTES = 2 ** 31 - 1;

class ColumnReader {
  vector: Vector;
  private row = 0;
  private textBytes = 0;
  private readonly spans: { position: number; start: number; length: number }[] = [];

  constructor(
    pieces: readonly SpilledPiece[],
    private readonly column: number,
    rows: number,
    private readonly memory: Allocator,
  ) {
    const hasNulls = pieces.some(({ chunk }) => chunk.columns[column].validityAt !== undefined);
    const validity = hasNulls ? memory.allocate(Uint8Array, rows) : null;
    const name = pieces[0].chunk.columns[column].class;
    if (name === 'text') {
      const offsets = memory.allocate(Int32Array, rows + 1);
      this.vector = { class: name, validity, offsets, bytes: NO_TEXT, codes: null };
    } else {
      this.vector = { class: name, validity, values: allocateValues(name, rows, memory) };
    }
  }

  readValues(file: number, { chunk, start, end }: SpilledPiece): void {
    const { vector, row } = this;
    const { validityAt, valuesAt, textAt } = chunk.columns[this.column];
    const rows = end - start;
    this.row += rows;
    if (validityAt === undefined) vector.validity?.fill(1, row, row + rows);
    else if (vector.validity) readFully(file, validityAt + start, vector.validity, row, rows);
    if (vector.class !== 'text') {
      const width = LAYOUTS[vector.class].stride * vector.values.BYTES_PER_ELEMENT;
      readFully(file, valuesAt + start * width, vector.values, row * width, rows * width);
      return;
    }
    const { offsets } = vector;
    readFully(file, valuesAt + start * 4, offsets, row * 4, (rows + 1) * 4);
    const first = offsets[row];
    const length = offsets[row + rows] - first;
    const shift = this.textBytes - first;
    if (shift !== 0) for (let at = row; at <= row + rows; at++) offsets[at] += shift;
    this.spans.push({ position: textAt + first, start: this.textBytes, length });
    this.textBytes += length;
  }

  /** Says whether the column is text. */
  allocateText(): boolean {
    if (this.vector.class !== 'text') return false;
    if (this.textBytes > MAX_TEXT_BYTES) {
      throw new ShoalError('programLimitExceeded', 'a column holds more than 2 GiB of text');
    }
    this.vector = { ...this.vector, bytes: this.memory.allocate(Uint8Array, this.textBytes) };
    return true;
  }

  readText(file: number, piece: number): void {
    const { position, start, length } = this.spans[piece];
    if (this.vector.class === 'text') readFully(file, position, this.vector.bytes, start, length);
  }
}

/** Of this thread, since it started. */
export const spillReads = { ms: 0 };

/** For work that no slice runs, and so no segment's counters cover. */
export function* countingSpillReads<Item>(items: Iterable<Item>, counters: Counters) {
  let before = spillReads.ms;
  for (const item of items) {
    const ms = spillReads.ms - before;
    if (ms > 0) addCounters(counters, { TotalReadBlockTime: ms });
    yield item;
    before = spillReads.ms;
  }
}

function forEachFile(
  pieces: readonly SpilledPiece[],
  visit: (file: number, piece: SpilledPiece, at: number) => void,
): void {
  const started = startTimer();
  for (const [at, piece] of pieces.entries()) {
    let file: number | undefined;
    try {
      file = openSync(piece.chunk.path, 'r');
      visit(file, piece, at);
    } catch (error) {
      throw new ShoalError('ioError', `cannot read spilled rows back: ${messageOf(error)}`);
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
  addTime(spillReads, 'ms', started);
}

function readFully(
  file: number,
  position: number,
  target: NodeJS.ArrayBufferView,
  byteOffset: number,
  length: number,
): void {
  for (let done = 0; done < length; ) {
    const read = readSync(file, target, byteOffset + done, length - done, position + done);
    if (read === 0) throw new Error('a spill file has been cut short');
    done += read;
  }
}
