import type { Allocator } from '../../../shared/memory/allocator.ts';
import { missExactness } from '../../../shared/runtime/compiled/checks.ts';
import { MAX_EXACT_PREFIX } from '../sums.ts';
import { byInterval, type PagedColumn, type PagedPartition, type Pass } from './partition.ts';

/** A whole number for each row of a page, or null if each is 1. */
type Addends = (page: number, memory: Allocator) => ArrayLike<number> | null;

/**
 * A total that runs through a partition. Only its value at the start of each page is kept. Over 0s
 * and 1s it numbers the rows of some kind, such as those that have a value, and can find the nth.
 */
export class RunningTotal {
  private constructor(
    private readonly partition: PagedPartition,
    private readonly addends: Addends,
    /** Before each page, and then of all. */
    private readonly totals: readonly number[],
  ) {}

  static *of(partition: PagedPartition, addends: Addends): Pass<RunningTotal> {
    const totals = [0];
    const running = new RunningTotal(partition, addends, totals);
    yield* partition.eachPage((page, memory) => {
      totals.push(running.within(page, memory)[partition.rowsOf(page)]);
    });
    return running;
  }

  /** Counts the rows that have a value, or without a column all of them. */
  static *ofValues(partition: PagedPartition, column?: PagedColumn): Pass<RunningTotal> {
    const counted =
      column && (yield* RunningTotal.of(partition, (...page) => column(...page).validity));
    if (counted && counted.total < partition.rows) return counted;
    return new RunningTotal(partition, () => null, partition.starts);
  }

  private get countsEveryRow(): boolean {
    return this.totals === this.partition.starts;
  }

  private get total(): number {
    return this.totals[this.totals.length - 1];
  }

  /** The total of the rows before each place. */
  before(places: Float64Array, memory: Allocator): Float64Array {
    const { partition } = this;
    const results = memory.allocate(Float64Array, places.length).fill(this.total);
    if (this.countsEveryRow) {
      results.set(places);
      return results;
    }
    partition.byPage(places, (page, indexes, scratch) => {
      const within = this.within(page, scratch);
      const first = partition.starts[page];
      for (const at of indexes) results[at] = within[places[at] - first];
    });
    return results;
  }

  /** The place of each counted row that has so many before it, or `missing`. */
  find(counts: Float64Array, missing: number, memory: Allocator): Float64Array {
    const { starts, space } = this.partition;
    const places = memory.allocate(Float64Array, counts.length).fill(missing);
    if (this.countsEveryRow) {
      for (let at = 0; at < counts.length; at++) {
        if (counts[at] >= 0 && counts[at] < this.total) places[at] = counts[at];
      }
      return places;
    }
    byInterval(counts, this.totals, space.memory, (page, indexes, scratch) => {
      const within = this.within(page, scratch);
      let row = 0;
      for (const at of indexes) {
        while (within[row + 1] <= counts[at]) row++;
        places[at] = starts[page] + row;
      }
    });
    return places;
  }

  /** The total before each row of a page, and then after its last. */
  private within(page: number, memory: Allocator): Float64Array {
    const rows = this.partition.rowsOf(page);
    const addends = this.addends(page, memory);
    const totals = memory.allocate(Float64Array, rows + 1);
    totals[0] = this.totals[page];
    for (let row = 0; row < rows; row++) {
      totals[row + 1] = totals[row] + (addends === null ? 1 : addends[row]);
      if (Math.abs(totals[row + 1]) > MAX_EXACT_PREFIX) missExactness();
    }
    return totals;
  }
}
