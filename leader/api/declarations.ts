// All that the package exports. The build ships this file as its types, so it holds declarations
// alone and imports nothing of Shoal's. The code beside it is checked against it.

/// <reference lib="es2020" />
/// <reference lib="esnext.disposable" />

import type { RecordBatch } from 'apache-arrow';

/** Logs in to the leader at `grpc://HOST:PORT`, `grpc+tls://HOST:PORT` or `HOST:PORT`. */
export declare function connect(url: string, options?: ConnectOptions): Promise<Connection>;

/** Starts a cluster in child processes. It ends with its connection, or else with this process. */
export declare function open(options?: OpenOptions): Promise<Connection>;

export interface ConnectOptions {
  /** `admin`, unless given. */
  readonly user?: string;
  readonly password?: string;
  /** Turns TLS on, as a `grpc+tls://` URL does. `ca`, in PEM, replaces the system's authorities. */
  readonly tls?: { readonly ca?: string };
}

export interface OpenOptions {
  /** Where the warehouse is kept: a folder, or `s3://BUCKET/PREFIX`. Without it, nothing is kept. */
  readonly data?: string;
  /** Compute nodes: 1, unless given. */
  readonly nodes?: number;
  /** Worker threads of each node. By default the cores are divided among the nodes. */
  readonly slices?: number;
  /** The most memory of each node, such as `'4GB'`. */
  readonly memoryLimit?: string;
  /** Where nodes put what does not fit in memory: the temporary folder, unless given. */
  readonly spillDir?: string;
}

/** One session, with its settings, transaction and temporary tables. */
export interface Connection extends AsyncDisposable {
  /** Runs one statement to its end. `T` is taken on trust. */
  query<T = Row>(
    sql: string,
    parameters?: readonly Parameter[],
    options?: QueryOptions,
  ): Promise<Result<T>>;
  /**
   * Runs one statement as its batches are read. Leaving the loop cancels it. A query that finds no
   * rows gives one empty batch, which has the schema.
   */
  stream(
    sql: string,
    parameters?: readonly Parameter[],
    options?: QueryOptions,
  ): AsyncIterable<RecordBatch>;
  /** Cancels what runs, rolls back, and stops the cluster if `open` started it. */
  close(): Promise<void>;
}

export interface QueryOptions {
  /** Cancels the statement, which then fails with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface Result<T = Row> {
  /** Empty for a statement that returns no rows. */
  readonly columns: Column[];
  readonly rows: T[];
  /** Of a statement that writes rows. */
  readonly rowsAffected?: number;
  /** After `PRAGMA enable_profiling`: the query's profile, as a tree or as JSON. */
  readonly profile?: string;
}

export interface Column {
  /** Its key in each row. A repeated name `a` becomes `a_1`, `a_2`. */
  readonly name: string;
  /** As SQL spells it: `BIGINT`, `DECIMAL(12,2)`, `VARCHAR[]`. */
  readonly type: string;
}

export type Row = Record<string, Value>;

/** BIGINT is a bigint. Decimals, dates, times, intervals and UUIDs are their SQL text. */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Value[]
  | Map<Value, Value>
  | { [field: string]: Value };

/** For `$1`, `$2` or `?`. A string or an array takes the type that its place calls for. */
export type Parameter =
  null | boolean | number | bigint | string | Date | Uint8Array | readonly Parameter[];

/** What a connection or a statement fails with. */
export declare class ShoalError extends Error {
  private constructor();
  /** PostgreSQL's five-character code, such as `42P01`. */
  readonly sqlState: string;
  readonly hint?: string;
}
