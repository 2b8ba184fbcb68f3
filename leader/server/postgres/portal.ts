import { assert } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Batch } from '../../../shared/vectors/vector.ts';
import { RowReader } from '../../session/row-reader.ts';
import type { Parameter, ResultColumn, StatementResult } from '../../session/session.ts';
import { SETTINGS } from '../../session/settings.ts';
import type { Backend } from './backend.ts';
import { beginCopy } from './copy-in.ts';
import type { Source } from './error-response.ts';
import { binaryFlags, entryOf, valueWriter } from './rows.ts';

const COUNTED_COMMANDS = ['SELECT', 'INSERT', 'UPDATE', 'DELETE', 'MERGE', 'COPY', 'FETCH', 'MOVE'];

/** One run of a statement, whose rows the client may take a few at a time. */
export class Portal {
  private readonly controller = new AbortController();
  private started: { readonly result: StatementResult; readonly reader: RowReader } | undefined;
  private isComplete = false;
  private resume: (() => void) | undefined;

  constructor(
    private readonly backend: Backend,
    readonly source: Source,
    private readonly parameters: readonly Parameter[] = [],
    readonly formats: readonly number[] = [],
  ) {}

  /** It runs nothing. */
  async describe(): Promise<readonly ResultColumn[]> {
    if (this.started) return columnsOf(this.started.result);
    return (await this.backend.session.describe(this.source.sql, this.parameters)).columns;
  }

  /** A query is bound; any other statement has run on return. */
  async start(): Promise<readonly ResultColumn[]> {
    return columnsOf((await this.execute()).result);
  }

  /** Sends at most so many rows. Gives the command tag, or undefined if more rows may follow. */
  async run(most = Infinity): Promise<string | undefined> {
    const { result, reader } = await this.execute();
    const { command = '', copied, rowsAffected } = result;
    const { out } = this.backend;
    if (this.isComplete && columnsOf(result).length === 0 && command !== '') {
      throw new ShoalError('objectNotInPrerequisiteState', 'the portal has already been run');
    }
    this.resume?.();
    if (copied) beginCopy(out, 'H', copied.columnCount);
    const limit = copied || result.columns.length === 0 ? Infinity : most;
    const sent = await this.backend.cancelable(this.controller, async (signal) => {
      for (let rows = 0; ; ) {
        const batch = rows < limit ? await reader.next(limit - rows) : undefined;
        // A stream that was stopped may end like any other.
        if (Symbol.asyncIterator in result.batches) signal.throwIfAborted();
        if (!batch) return rows;
        const writeRow = copied ? this.lineWriter(batch) : this.rowWriter(batch, result.columns);
        for (let row = 0; row < batch.rows; row++) {
          writeRow(row);
          if (!out.isFull) continue;
          await out.flush();
          // The batch's memory is the query's.
          signal.throwIfAborted();
        }
        rows += batch.rows;
      }
    });
    this.resume = sent === limit ? result.suspend?.() : undefined;
    if (sent === limit) return undefined;
    const profile = this.isComplete ? undefined : result.shownProfile?.();
    this.isComplete = true;
    if (copied) out.message('c');
    if (profile) this.backend.notify('notice', new ShoalError('successfulCompletion', profile));
    if (!COUNTED_COMMANDS.includes(command)) return command;
    const count = rowsAffected ?? sent - (copied?.hasHeader ? 1 : 0);
    return `${command}${command === 'INSERT' ? ' 0' : ''} ${count}`;
  }

  close(): void {
    this.controller.abort(PORTAL_CLOSED);
    this.started?.reader.close();
  }

  private async execute() {
    const { backend, source, parameters } = this;
    this.started ??= await backend.cancelable(this.controller, async (signal) => {
      const result = await backend.session.execute(source.sql, parameters, signal, backend);
      return { result, reader: new RowReader(result) };
    });
    return this.started;
  }

  private rowWriter(batch: Batch, columns: readonly ResultColumn[]): (row: number) => void {
    const { out, session } = this.backend;
    const zone = session.settings.get(SETTINGS.timeZone);
    const writers = binaryFlags(this.formats, columns.length).map((isBinary, at) =>
      valueWriter(out, batch.columns[at], { ...columns[at], zone }, isBinary),
    );
    return (row) =>
      out.message('D', () => {
        out.int16(writers.length);
        for (const write of writers) write(row);
      });
  }

  private lineWriter({ columns: [lines] }: Batch): (row: number) => void {
    const { out } = this.backend;
    assert(lines.class === 'text', 'COPY gives lines of text');
    return (row) => out.message('d', () => out.bytes(entryOf(lines, row)).char('\n'));
  }
}

const PORTAL_CLOSED = new ShoalError('queryCanceled', 'the portal was closed');

/** The lines of a COPY are not sent as rows. */
function columnsOf({ columns, copied }: StatementResult): readonly ResultColumn[] {
  return copied ? [] : columns;
}
