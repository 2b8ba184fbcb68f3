import { assert } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { checkStopped } from '../../../shared/errors/stop-check.ts';
import type { Allocator } from '../../../shared/memory/allocator.ts';
import { Loan } from '../../../shared/memory/loan.ts';
import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import { sortedOrder } from '../../../shared/runtime/sort/sorter.ts';
import { rowRange } from '../../../shared/vectors/select.ts';
import type { Batch, Vector } from '../../../shared/vectors/vector.ts';
import type { Tape } from '../../sort/tape.ts';
import type { Workspace } from '../../sort/workspace.ts';
import { readSpilled, type SpilledChunk } from '../../spill/spilled-chunk.ts';

/** Ranks and counts are held in 32 bits. */
const MAX_ROWS = 2 ** 31 - 1;

/** Reads a page of one column, or some of the page's rows. */
export type PagedColumn = (page: number, memory: Allocator, start?: number, end?: number) => Vector;

/** The rows whose results are wanted, as a rule a page. Its memory is freed once they have been passed on. */
export interface Block extends Batch {
  /** The place of its first row in the partition. */
  readonly first: number;
  readonly memory: Allocator;
}

/** What a call does once it has looked through the partition. */
export type Evaluator<Result = Vector> = (block: Block) => Result;

/** Work that pauses after each page. */
export type Pass<Result> = Generator<undefined, Result>;

/** One partition, on disk in its window's order. A place is a row's number in it, from 0. */
export class PagedPartition {
  readonly rows: number;
  /** The first place of each page, and then the end. */
  readonly starts: readonly number[];
  /** For what is known of each page. It lasts as long as the partition. */
  readonly memory: Loan;
  /** By column, the flags that the calls with DISTINCT have written. */
  readonly firstOfEachValue = new Map<number, Tape>();
  private readonly files: SpilledChunk[];

  constructor(
    readonly tape: Tape,
    readonly space: Workspace,
  ) {
    let rows = 0;
    this.starts = [0, ...tape.map((page) => (rows += page.rows))];
    this.rows = rows;
    this.memory = new Loan(space.memory);
    this.files = [...tape];
    if (rows > MAX_ROWS) {
      const message = "a window's partition has more than 2,147,483,647 rows";
      throw new ShoalError('programLimitExceeded', message);
    }
  }

  rowsOf(page: number): number {
    return this.tape[page].rows;
  }

  column(column: number): PagedColumn {
    return columnOf(this.tape, column);
  }

  /** Works something out for each page, in memory that is then freed. */
  *eachPage<Item>(visit: (page: number, memory: Allocator) => Item): Pass<Item[]> {
    const memory = new Loan(this.space.memory);
    const items: Item[] = [];
    for (const page of this.tape.keys()) {
      items.push(visit(page, memory));
      memory.clear();
      yield;
    }
    return items;
  }

  /** Keeps a page of 0s and 1s on disk, for `flagsOf` to read back. */
  writeFlags(values: Int8Array): SpilledChunk {
    return this.write({ class: 'int8', validity: null, values }, values.length);
  }

  /** Keeps a page of one column on disk, as long as the partition. */
  write(vector: Vector, rows: number): SpilledChunk {
    const { spill, counters } = this.space;
    const file = spill.write({ rows, columns: [vector] }, counters);
    this.files.push(file);
    return file;
  }

  /** Other rows to be read by place, whose files go with the partition's. */
  beside(tape: Tape): PagedPartition {
    for (const file of tape) this.files.push(file);
    return new PagedPartition(tape, this.space);
  }

  /** Visits each page that has some of the places, with their indexes in rising order of place. */
  byPage(places: Float64Array, visit: Visitor): void {
    byInterval(places, this.starts, this.space.memory, visit);
  }

  free(): void {
    this.memory.clear();
    for (const file of this.files) this.space.spill.free(file);
  }
}

function columnOf(tape: Tape, column: number): PagedColumn {
  return (page, memory, start, end) =>
    readSpilled(tape[page], memory, { start, end, columns: [column] }).columns[0];
}

export function flagsOf(tape: Tape, ...part: Parameters<PagedColumn>): Uint8Array {
  const flags = columnOf(tape, 0)(...part);
  assert(flags.class === 'int8', 'flags are bytes');
  return new Uint8Array(flags.values.buffer, flags.values.byteOffset, flags.values.length);
}

/** A number for each row of a block, from the row's number there. */
export function forRows({ rows, memory }: Block, numberOf: (row: number) => number): Float64Array {
  const numbers = memory.allocate(Float64Array, rows);
  for (let row = 0; row < rows; row++) numbers[row] = numberOf(row);
  return numbers;
}

/** The last of the rising `starts` that is not above the value, or -1. */
export function intervalOf(starts: readonly number[], value: number): number {
  let low = 0;
  for (let high = starts.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (starts[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Its memory is freed when it returns. */
type Visitor = (page: number, indexes: Int32Array, memory: Allocator) => void;

/** Groups values by the interval between `starts` that they lie in. Those in none are left out. */
export function byInterval(
  values: Float64Array,
  starts: readonly number[],
  source: Allocator,
  visit: Visitor,
): void {
  const columns = [{ class: 'int53', validity: null, values } as const];
  const rows = values.length;
  const order = isRising(values)
    ? rowRange(0, rows, source)
    : sortedOrder({ rows, columns }, [ascending(0)], source);
  const memory = new Loan(source);
  for (let from = 0, to = 0; from < order.length; from = to) {
    const page = intervalOf(starts, values[order[from]]);
    if (page === starts.length - 1) break;
    while (to < order.length && values[order[to]] < starts[page + 1]) to++;
    checkStopped();
    if (page >= 0) visit(page, order.subarray(from, to), memory);
    memory.clear();
  }
  source.free(order);
}

function isRising(values: Float64Array): boolean {
  for (let at = 1; at < values.length; at++) if (values[at] < values[at - 1]) return false;
  return true;
}
