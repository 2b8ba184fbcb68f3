import type { Allocator } from '../memory/allocator.ts';
import type { Shape } from '../types/value-class.ts';
import { ColumnBuilder } from './column-builder.ts';
import { isConsecutive } from './gather.ts';
import type { Batch, Selection } from './vector.ts';

/** Copies selections of any size into one batch, whose text has no codes. */
export class BatchBuilder {
  rows = 0;
  /** The size of the values so far, without spare room. */
  bytes = 0;
  private readonly columns: readonly ColumnBuilder[];

  constructor(shapes: readonly Pick<Shape, 'class'>[], memory: Allocator) {
    this.columns = shapes.map((shape) => ColumnBuilder.of(shape.class, memory));
  }

  /** Before the first rows: how many will come, and how much text in each column. */
  expect(rows: number, textBytes: readonly number[] = []): void {
    for (const [at, column] of this.columns.entries()) column.expect(rows, textBytes[at] ?? 0);
  }

  append({ rows, columns }: Selection): void {
    let indexes: Int32Array | undefined;
    let consecutive = false;
    for (let at = 0; at < this.columns.length; at++) {
      const column = columns[at];
      if (column.indexes !== indexes) consecutive = isConsecutive(column.indexes, rows);
      indexes = column.indexes;
      this.bytes += this.columns[at].append(column, rows, consecutive);
    }
    this.rows += rows;
  }

  /** The rows so far, good until the builder next changes. */
  view(): Batch {
    return { rows: this.rows, columns: this.columns.map((column) => column.view()) };
  }

  /** The rows so far, to keep. The builder starts again. */
  take(): Batch {
    const batch = this.view();
    this.restart((column) => column.abandon());
    return batch;
  }

  /** Drops the rows and keeps their memory for the next. */
  reset(): void {
    this.restart((column) => column.reset());
  }

  /** Drops the rows and gives their memory back. */
  free(): void {
    this.restart((column) => column.free());
  }

  private restart(restartColumn: (column: ColumnBuilder) => void): void {
    this.columns.forEach(restartColumn);
    this.rows = 0;
    this.bytes = 0;
  }
}
