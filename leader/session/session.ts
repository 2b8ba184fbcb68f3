import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { TimeZone } from '../../shared/types/time-zone.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { TransactionStatus } from '../catalog/session-transactions.ts';
import type { StatementContext } from '../statements/context.ts';
import type { StatementRecord } from '../workload/running.ts';
import type { Settings } from './settings.ts';

export interface ResultColumn {
  readonly name: string;
  readonly type: SqlType;
  /** Where a TIMESTAMPTZ is shown, if not in UTC. */
  readonly zone?: TimeZone;
}

/** Without a type the value is a string or NULL, read like a quoted literal in its place. */
export interface Parameter {
  readonly value: Datum;
  readonly type?: SqlType;
  /** No value yet: the statement is only being described. */
  readonly pending?: boolean;
}

export interface QueryStatistics {
  readonly segmentsCompiled: number;
  readonly segmentsReused: number;
  readonly generateMs: number;
  readonly compileMs: number;
}

export interface StatementResult {
  /** Empty for a statement that returns no rows. */
  readonly columns: readonly ResultColumn[];
  /**
   * The query runs as these are pulled, and stops if the reader leaves. A column's class may differ
   * from batch to batch; its SQL type does not.
   */
  readonly batches: AsyncIterable<Batch> | Iterable<Batch>;
  /** Of a statement that writes rows. */
  readonly rowsAffected?: number;
  /** As in PostgreSQL's command tag, less the count: `SELECT`, `CREATE TABLE`. The session sets it. */
  readonly command?: string;
  /** Of COPY TO STDOUT, whose one column holds the lines. */
  readonly copied?: { readonly columnCount: number; readonly hasHeader: boolean };
  /** Stops `statement_timeout` while the client wants no rows. Gives the way to start it afresh. */
  suspend?(): () => void;
  /** What `enable_profiling` asks to be shown, once `batches` has ended. */
  shownProfile?(): string | undefined;
  /** Complete once `batches` has ended. */
  statistics(): QueryStatistics;
}

export interface StatementDescription {
  readonly columns: readonly ResultColumn[];
  /** Inferred from each parameter's context; undefined where nothing tells. */
  readonly parameterTypes: readonly (SqlType | undefined)[];
}

/** What a statement may ask of the client that sent it, if the protocol has a way. */
export interface Client {
  notify?(severity: 'notice' | 'warning', notice: ShoalError): void;
  /** The data of COPY FROM STDIN. It is asked for once, after the table has been found. */
  copyInput?(columnCount: number): AsyncIterable<Uint8Array>;
  /** Whether it takes the lines of COPY TO STDOUT. */
  readonly readsCopy?: boolean;
  /** The statements that the protocol has prepared, which DEALLOCATE and DISCARD reach too. */
  readonly statements?: { delete(name: string): boolean; clear(): void };
}

/** One client's settings and statements. Errors that point into the SQL show line and caret. */
export interface Session {
  readonly id: number;
  readonly settings: Settings;
  /** Binds one statement and runs nothing. */
  describe(sql: string, parameters?: readonly Parameter[]): Promise<StatementDescription>;
  /** Binds one statement against today's files. One that returns no rows has run on return. */
  execute(
    sql: string,
    parameters: readonly Parameter[],
    signal: AbortSignal,
    client?: Client,
  ): Promise<StatementResult>;
  /** Shows the catalog as a statement would see it, and changes nothing. */
  inspect<T>(work: (context: StatementContext) => Promise<T>, signal: AbortSignal): Promise<T>;
  /** The newest of its statements that have not ended. */
  readonly running: StatementRecord | undefined;
  /** The same session, with a transaction of its own. It closes with this one, if not before. */
  branch(): Session;
  readonly transactionStatus: TransactionStatus;
  /** Outside a transaction, the statements from here to `endImplicit` commit together or not at all. */
  beginImplicit(): void;
  endImplicit(signal: AbortSignal): Promise<void>;
  /** Fails the open transaction, for an error that the session has not seen. */
  fail(): Promise<void>;
  /** Whether it has an open transaction, cursors or temporary objects. */
  readonly holdsState: boolean;
  /** Rolls back, frees its locks and drops its temporary objects. It never throws. */
  close(): Promise<void>;
}
