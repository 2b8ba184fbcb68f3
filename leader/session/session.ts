import type { Datum } from '../../shared/types/datum.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { TimeZone } from '../../shared/types/time-zone.ts';
import type { Batch } from '../../shared/vectors/vector.ts';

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
  /** Complete once `batches` has ended. */
  statistics(): QueryStatistics;
}

export interface StatementDescription {
  readonly columns: readonly ResultColumn[];
  /** Inferred from each parameter's context; undefined where nothing tells. */
  readonly parameterTypes: readonly (SqlType | undefined)[];
}

/** One client's settings and statements. Errors that point into the SQL show line and caret. */
export interface Session {
  /** Binds one statement and runs nothing. */
  describe(sql: string, parameters?: readonly Parameter[]): Promise<StatementDescription>;
  /** Binds one statement against today's files. One that returns no rows has run on return. */
  execute(
    sql: string,
    parameters: readonly Parameter[],
    signal: AbortSignal,
  ): Promise<StatementResult>;
  /** Whether it has an open transaction or temporary objects. */
  readonly holdsState: boolean;
  /** Rolls back, frees its locks and drops its temporary objects. It never throws. */
  close(): Promise<void>;
}
