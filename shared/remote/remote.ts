// What the rest of Shoal knows of an attached PostgreSQL or MySQL. All but the connection is JSON.

import type { Datum } from '../types/datum.ts';
import type { SqlType } from '../types/sql-type.ts';
import type { Batch } from '../vectors/vector.ts';

export type RemoteType = 'postgres' | 'mysql';

export interface RemoteTls {
  readonly mode: 'disable' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';
  /** Paths, which each process that connects reads for itself. */
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  /** libpq's `channel_binding=require`: the login must prove that nobody stands in between. */
  readonly needsBinding?: boolean;
}

/** The user's choices for the types that have no one counterpart here. */
export interface TypeChoices {
  /** For a NUMERIC with no precision or one above 38: a DECIMAL's scale, or another type. */
  readonly numeric?: number | 'double' | 'text';
  readonly isTinyint1Boolean: boolean;
}

/** It travels to the nodes, and is never shown. */
export interface RemoteAddress {
  readonly type: RemoteType;
  /** The attachment's name, for errors. */
  readonly label: string;
  readonly host: string;
  readonly port: number;
  /** In MySQL, the default schema. */
  readonly database?: string;
  readonly user: string;
  readonly password?: string;
  readonly tls: RemoteTls;
  readonly connectTimeoutMs: number;
  readonly applicationName: string;
  /** libpq's `options`. */
  readonly serverOptions?: string;
  readonly choices: TypeChoices;
}

/** One side of a remote comparison. `bindValue` makes the other. */
export interface Operand {
  readonly sql: string;
  /** What stands around a value's placeholder, which is `?` here. */
  readonly value: string;
  /** Which text the server can take, if not all: it travels as UTF-8 bytes, or must be ASCII. */
  readonly text?: 'bytes' | 'ascii';
}

export interface RemoteColumn {
  readonly name: string;
  readonly type: SqlType;
  /** As the server spells it. */
  readonly remoteType: string;
  readonly nullable: boolean;
  /** What to put in a SELECT list, so that `read` gets the value whole. */
  readonly selected: string;
  /**
   * Means what the column means here under `=`, `<>`, `<`, IN and IS NULL, and for text under LIKE
   * with only `%`. MySQL's ORDER BY looks at just the start of long text. It may use no index.
   */
  readonly exact?: Operand;
  /** For `=` and IN by way of an index. It finds all equal rows, and unless `isExact` maybe more. */
  readonly key?: Operand & { readonly isExact: boolean };
  /** What `insert` takes. It is text where a cast to `type` would lose what the server can hold. */
  readonly writtenAs: SqlType;
  /** What must stand around a written value's placeholder, which is `?` here. */
  readonly writtenWith?: string;
  /** The digits after the point that the server keeps, where it would round off more. */
  readonly places?: number;
  /** The server computes it, and takes no value for it. */
  readonly isGenerated: boolean;
  /** The server's estimate. */
  readonly distinctValues?: number;
}

export interface RemoteTable {
  readonly schema: string;
  readonly name: string;
  readonly columns: readonly RemoteColumn[];
  readonly rowEstimate?: number;
  /** Why `insert` refuses it. */
  readonly unwritable?: string;
}

/** A bound value. Numbers are floats: exact values travel as text. */
export type Parameter = string | number | Uint8Array | null;

/** How a server wants names and values. */
export interface Dialect {
  quoteName(name: string): string;
  /** Counted from 1. */
  placeholder(position: number): string;
  /** Undefined if the server has no such value, such as NaN in MySQL. */
  parameter(value: NonNullable<Datum>, type: SqlType): Parameter | undefined;
}

/** Both protocols count a statement's parameters in 16 bits. */
export const MAX_PARAMETERS = 65_535;

export interface RemoteBatch extends Batch {
  /** About how many the server sent for these rows. */
  readonly bytes: number;
}

export interface RemoteWritten {
  readonly rows: number;
  readonly bytes: number;
  readonly statements: number;
  /** Making the values, and waiting for the server. */
  readonly convertMs: number;
  readonly sendMs: number;
}

/**
 * One call at a time. Names are exact. Any failure is a `ShoalError` that names the attachment, and
 * ends the connection, as does leaving a `read` early.
 */
export interface RemoteConnection {
  /** Without the server's own. MySQL's databases are its schemas. */
  schemas(): Promise<string[]>;
  /** With views. */
  tables(schema: string): Promise<string[]>;
  describe(schema: string, table: string): Promise<RemoteTable | undefined>;
  /**
   * Runs one query, read-only, whose list begins with the `selected` of each column. The vectors are
   * on the heap, in the class `classOf(type)`. The server waits while the batches are not taken.
   */
  read(
    sql: string,
    parameters: readonly Parameter[],
    columns: readonly RemoteColumn[],
  ): AsyncIterable<RemoteBatch>;
  /** All rows or none, in one transaction. Each vector is of its column's `writtenAs`. */
  insert(
    table: RemoteTable,
    columns: readonly RemoteColumn[],
    batches: AsyncIterable<Batch> | Iterable<Batch>,
  ): Promise<RemoteWritten>;
  /** Stops what the server is doing for it. Never fails. */
  close(): Promise<void>;
}
