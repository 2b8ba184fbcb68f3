import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { Turns } from '../catalog/turns.ts';
import type { StatementResult } from './session.ts';

/** Hands out a result so many rows at a time. Its query waits in between. */
export class RowReader {
  /** The rows handed out so far. */
  position = 0;
  private readonly batches: AsyncIterator<Batch> | Iterator<Batch>;
  private readonly turns = new Turns();
  private rest: Batch | undefined;

  constructor({ batches }: StatementResult) {
    this.batches =
      Symbol.asyncIterator in batches
        ? batches[Symbol.asyncIterator]()
        : batches[Symbol.iterator]();
  }

  /** Undefined once there are none. */
  next(most: number): Promise<Batch | undefined> {
    return this.turns.take(async () => {
      while (!this.rest?.rows) {
        const { done, value } = await this.batches.next();
        if (done) return undefined;
        this.rest = value;
      }
      const { rest } = this;
      const rows = Math.min(most, rest.rows);
      this.rest = rows < rest.rows ? sliceBatch(rest, rows, rest.rows) : undefined;
      this.position += rows;
      return sliceBatch(rest, 0, rows);
    });
  }

  /** Abort the statement's signal first: that stops the query, and this lets its generators end. */
  close(): void {
    this.rest = undefined;
    this.turns.take(async () => this.batches.return?.()).catch(() => {});
  }
}
