import { sortBytesPerRow } from '../../shared/runtime/sort/normalize.ts';
import { OUTPUT_ROWS, Sorter } from '../../shared/runtime/sort/sorter.ts';
import { addCounters } from '../../shared/task/stream-report.ts';
import type { Shape } from '../../shared/types/value-class.ts';
import { copyRows } from '../../shared/vectors/select.ts';
import type { Batch, Selection } from '../../shared/vectors/vector.ts';
import { type Flow, fewer, merged, type Run, type Sorting } from './runs.ts';
import { TapeWriter } from './tape.ts';
import { fanIn, findsMemory, Headroom, mayKeep, type Workspace } from './workspace.ts';

/** A stable sort of any size. Whenever its rows outgrow the budget, they go to disk as a run. */
export class ExternalSorter {
  private readonly sorter: Sorter;
  private readonly headroom: Headroom;
  private readonly bytesPerRow: number;
  private readonly runs: Run[] = [];
  private sortedBytes = 0;
  /** Set when the pool has had no room: the rows that must wait until the others are on disk. */
  private refused: readonly Selection[] | undefined;

  constructor(
    shapes: readonly Pick<Shape, 'class'>[],
    private readonly sorting: Sorting,
    private readonly space: Workspace,
  ) {
    this.sorter = new Sorter(shapes, sorting.order, sorting.limit, space.memory);
    this.headroom = new Headroom(space);
    this.bytesPerRow = sortBytesPerRow(shapes, sorting.order);
  }

  get hasSpilled(): boolean {
    return this.runs.length > 0;
  }

  /** `makeRoom` must follow, while the selection is still good. */
  append(selection: Selection): void {
    const { sorter } = this;
    const { rows } = sorter;
    if (findsMemory(() => sorter.append(selection))) return;
    // A Top-N may have taken the rows, and failed only to drop its surplus.
    this.refused = sorter.rows === rows ? [selection] : [];
  }

  *makeRoom(): Generator<undefined, void> {
    if (this.refused) {
      yield* this.spillRun();
      for (const selection of this.refused) this.sorter.append(selection);
      this.refused = undefined;
    }
    const { rows, bytes } = this.sorter;
    // Its arrays may yet double, and the sorted rows are a copy.
    const more = 2 * bytes + rows * this.bytesPerRow;
    if (!this.headroom.allows(bytes, more, this.sortedBytes)) yield* this.spillRun();
    else yield* this.sorter.trim();
  }

  lastWithinLimit(): Batch | undefined {
    return this.sorter.lastWithinLimit();
  }

  /** The rows in order: all in one lot, unless it has spilled. Then it starts again. */
  *sorted(): Flow {
    if (this.hasSpilled) {
      yield* this.spillRun();
      yield* merged(this.runs.splice(0), this.sorting, this.space);
    } else if (this.sorter.rows > 0) {
      this.countRun();
      yield* this.sorter.drain((rows) => [rows]);
    }
  }

  /** Leaves the last merge to a thread that has the other slices' runs too. */
  *finish(): Generator<undefined, readonly Run[]> {
    const { space } = this;
    if (this.hasSpilled || !mayKeep(space, this.sorter.bytes)) {
      yield* this.spillRun();
      return yield* fewer(this.runs, Math.ceil(fanIn(space) / space.slices), this.sorting, space);
    }
    const run: Batch[] = [];
    for (const rows of this.sorted()) {
      for (let start = 0; rows && start < rows.order.length; start += OUTPUT_ROWS) {
        run.push(
          copyRows(rows.batch, rows.order.subarray(start, start + OUTPUT_ROWS), space.memory),
        );
        yield;
      }
      yield;
    }
    return run.length > 0 ? [run] : [];
  }

  private *spillRun(): Generator<undefined, void> {
    if (this.sorter.rows === 0) return this.sorter.clear();
    this.countRun();
    const tape = new TapeWriter(this.space);
    yield* this.sorter.drain((rows) => tape.append(rows));
    this.runs.push(tape.finish());
  }

  private countRun(): void {
    this.sortedBytes += this.sorter.bytes;
    addCounters(this.space.counters, { SortDataSize: this.sorter.bytes, InitialRunsCreated: 1 });
  }
}
