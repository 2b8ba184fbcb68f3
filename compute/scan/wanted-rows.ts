import { countRows, type RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import { intersect } from '../../shared/pruning/range-sets.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';

/** The rows of a row group that are still wanted. Each that is dropped is counted once. */
export class WantedRows {
  /** All if undefined. */
  ranges: RowRanges | undefined;

  constructor(
    public count: number,
    readonly counters: Counters,
  ) {}

  keepOnly(ranges: RowRanges, counter: string): void {
    const kept = this.ranges ? intersect(this.ranges, ranges) : ranges;
    const count = countRows(kept);
    addCounters(this.counters, { [counter]: this.count - count });
    if (count < this.count) this.ranges = kept;
    this.count = count;
  }

  /** Starts from what earlier stages left. */
  resume({ ranges, count, counters }: Shortlist): void {
    this.ranges = ranges;
    this.count = count;
    addCounters(this.counters, counters);
  }
}

/** What a table's indexes and deletes leave of a row group, and what each of them dropped. */
export type Shortlist = Readonly<Pick<WantedRows, 'ranges' | 'count' | 'counters'>>;
