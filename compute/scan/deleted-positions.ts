import { type Allocator, HEAP } from '../../shared/memory/allocator.ts';

/** About what the heap spends on an array's header and its entry. */
const RUN_OVERHEAD_BYTES = 512;

function firstAtLeast(ascending: Float64Array, bound: number): number {
  let low = 0;
  for (let high = ascending.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What a file of position deletes says, in arrays of an allocator. */
export class DeletedPositions {
  bytes = 0;
  /** By the path of a data file. Each run ascends, and is short enough to sort without a pause. */
  private readonly runs = new Map<string, Float64Array[]>();

  constructor(private readonly memory: Allocator) {}

  add(path: string, positions: ArrayLike<number>): void {
    const run = this.memory.allocate(Float64Array, positions.length);
    run.set(positions);
    run.sort();
    if (!this.runs.get(path)?.push(run)) this.runs.set(path, [run]);
    this.bytes += run.byteLength + RUN_OVERHEAD_BYTES;
  }

  /** Visits those among some rows of a data file, as numbers from the first of the rows. */
  forEachIn(path: string, firstRow: number, rows: number, visit: (row: number) => void): void {
    for (const run of this.runs.get(path) ?? []) {
      const end = firstAtLeast(run, firstRow + rows);
      for (let at = firstAtLeast(run, firstRow); at < end; at++) visit(run[at] - firstRow);
    }
  }

  /** A copy that outlives the allocator. */
  onHeap(): DeletedPositions {
    const copy = new DeletedPositions(HEAP);
    copy.bytes = this.bytes;
    for (const [path, runs] of this.runs)
      copy.runs.set(
        path,
        runs.map((run) => run.slice()),
      );
    return copy;
  }
}
