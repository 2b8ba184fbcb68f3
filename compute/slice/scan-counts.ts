import type { SegmentInstance } from '../../shared/runtime/segment.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';

/**
 * What one slice counts of a scan. The rows that a sieve leaves meet the same filter again, among
 * neighbours that it has dropped already, so of the two passes only one may count.
 */
export class ScanCounts {
  readonly timers: Counters = {};
  private readonly dropped: Counters = {};
  /** The filter's own totals, as they stood at the end of the last pass. */
  private seen: Counters = {};
  private isRepeat = false;

  constructor(private readonly instance: SegmentInstance) {}

  /** Says whether the rows that the filter drops from now on have been counted before. */
  startPass(isRepeat: boolean): void {
    if (isRepeat !== this.isRepeat) this.settle();
    this.isRepeat = isRepeat;
  }

  /** A sieve counts unless it gives up, which is known only at its end. */
  startSieve(): void {
    this.settle();
    this.isRepeat = true;
  }

  keepSieve(): void {
    this.isRepeat = false;
  }

  counters(): Counters {
    this.settle();
    return addCounters({ ...this.timers }, this.dropped);
  }

  private settle(): void {
    const totals = this.filterTotals();
    for (const name in totals) {
      const rows = this.isRepeat ? 0 : totals[name] - (this.seen[name] ?? 0);
      this.dropped[name] = (this.dropped[name] ?? 0) + rows;
    }
    this.seen = totals;
  }

  private filterTotals(): Counters {
    const all = this.instance.dropped?.();
    if (all === undefined) return {};
    const [{ RowsPushedCondFiltered: pushed }] = this.instance.counters();
    if (pushed === undefined) return { RowsVectorPredFiltered: all };
    return { RowsVectorPredFiltered: all - pushed, RowsPushedCondFiltered: pushed };
  }
}
