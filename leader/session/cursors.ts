import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Name } from '../sql/ast.ts';
import type { DeclareCursor, Fetch } from '../sql/ast-session.ts';
import { tooLarge } from '../sql/limits.ts';
import { RowReader } from './row-reader.ts';
import type { ResultColumn, StatementResult } from './session.ts';
import { NO_RESULT } from './text-result.ts';

/** Each may hold a running query. */
export const MAX_CURSORS = 1000;

interface Cursor {
  readonly columns: readonly ResultColumn[];
  readonly reader: RowReader;
  readonly controller: AbortController;
  readonly isHeld: boolean;
  /** Whether the transaction that declared it has committed. */
  isLasting: boolean;
}

/** A cursor is a query that runs as far as it is fetched, so it only goes forward. */
export class Cursors {
  private readonly byName = new Map<string, Cursor>();

  get areOpen(): boolean {
    return this.byName.size > 0;
  }

  /** The query outlives the DECLARE, so `start` is given a signal of the cursor's own. */
  async declare(
    { name, isHeld }: DeclareCursor,
    isInBlock: boolean,
    signal: AbortSignal,
    start: (signal: AbortSignal) => Promise<StatementResult>,
  ): Promise<void> {
    if (!isHeld && !isInBlock) {
      const message = 'DECLARE CURSOR can only be used in a transaction block';
      const hint = 'Run BEGIN first, or declare it WITH HOLD.';
      throw new ShoalError('noActiveSqlTransaction', message, { hint });
    }
    if (this.byName.has(name.text)) {
      const { text, offset } = name;
      throw new ShoalError('duplicateCursor', `cursor "${text}" already exists`, { offset });
    }
    if (this.byName.size >= MAX_CURSORS) throw tooLarge('open cursors', MAX_CURSORS);
    const controller = new AbortController();
    const result = await stoppedBy(signal, controller, () => start(controller.signal));
    const cursor = { columns: result.columns, reader: new RowReader(result), controller, isHeld };
    this.byName.set(name.text, { ...cursor, isLasting: !isInBlock });
  }

  columnsOf(name: Name): readonly ResultColumn[] {
    return this.get(name).columns;
  }

  async fetch(statement: Fetch, signal: AbortSignal): Promise<StatementResult> {
    const { kind, name, direction, count } = statement;
    const cursor = this.get(name);
    const distance = direction === 'absolute' ? count - cursor.reader.position : count;
    const staysAtStart = distance === 0 && cursor.reader.position === 0;
    if (distance < 0 || (distance === 0 && kind === 'fetch' && !staysAtStart)) {
      throw new ShoalError('objectNotInPrerequisiteState', 'cursor can only scan forward');
    }
    const wanted = direction === 'forward' ? distance : Math.min(distance, 1);
    const skip = async (most: number) => {
      let skipped = 0;
      for await (const { rows } of this.read(name, most, signal)) skipped += rows;
      return skipped;
    };
    if (direction !== 'forward') await skip(distance - wanted);
    if (kind === 'move') return { ...NO_RESULT, rowsAffected: await skip(wanted) };
    return { ...NO_RESULT, columns: cursor.columns, batches: this.read(name, wanted, signal) };
  }

  /** Without a name, all. */
  close(name?: Name): void {
    if (name) this.get(name);
    for (const text of name ? [name.text] : this.byName.keys()) this.remove(text);
  }

  /** Gives the way to close those that are declared from now on. */
  mark(): () => void {
    const earlier = new WeakSet(this.byName.values());
    return () => {
      for (const [name, cursor] of this.byName) if (!earlier.has(cursor)) this.remove(name);
    };
  }

  endTransaction(hasCommitted: boolean): void {
    for (const [name, cursor] of this.byName) {
      cursor.isLasting ||= cursor.isHeld && hasCommitted;
      if (!cursor.isLasting) this.remove(name);
    }
  }

  private async *read(name: Name, most: number, signal: AbortSignal): AsyncIterable<Batch> {
    for (let left = most; left > 0; ) {
      const { reader, controller } = this.get(name);
      const next = stoppedBy(signal, controller, () => reader.next(left));
      // After a failure it would seem to have ended well.
      next.catch(() => this.remove(name.text));
      const batch = await next;
      if (!batch) return;
      left -= batch.rows;
      yield batch;
    }
  }

  private get({ text, offset }: Name): Cursor {
    const cursor = this.byName.get(text);
    if (cursor) return cursor;
    throw new ShoalError('invalidCursorName', `cursor "${text}" does not exist`, { offset });
  }

  private remove(name: string): void {
    const cursor = this.byName.get(name);
    this.byName.delete(name);
    cursor?.controller.abort(new ShoalError('queryCanceled', `cursor "${name}" was closed`));
    cursor?.reader.close();
  }
}

/** For as long as `work` takes, to cancel a statement is to stop the cursor's query. */
async function stoppedBy<T>(signal: AbortSignal, query: AbortController, work: () => Promise<T>) {
  signal.throwIfAborted();
  const abort = () => query.abort(signal.reason);
  signal.addEventListener('abort', abort);
  try {
    const result = await work();
    // A stream that was stopped may end like any other.
    query.signal.throwIfAborted();
    return result;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}
