// What differs between PostgreSQL and MySQL below the SQL that Shoal writes.

import type { Parameter, RemoteAddress, RemoteColumn, RemoteTable } from './remote.ts';
import type { TlsOptions } from './tls.ts';

/** A value as its driver gives it. */
export type Cell = string | number | Uint8Array | null;
export type Row = readonly Cell[];

export type Access = 'read' | 'write';

/** One socket to a server. Its errors are the driver's own. */
export interface Link {
  logIn(): Promise<void>;
  /** Starts a transaction in which values are spelt one way, whatever the server's defaults. */
  begin(access: Access): Promise<void>;
  commit(): Promise<void>;
  query(sql: string, parameters: readonly Parameter[], take: (row: Row) => void): Promise<void>;
  /** Fails if the server changed a value to make it fit. */
  write(sql: string, parameters: readonly Parameter[]): Promise<void>;
  pause(): void;
  resume(): void;
  /** Asks, over another socket, that the running statement stop. */
  cancel(): Promise<void>;
  /** Says goodbye, without which the server logs a fault. */
  end(): void;
  destroy(): void;
}

/** What a server said, in PostgreSQL's codes where it has a counterpart. */
export interface Refusal {
  readonly sqlState: string;
  readonly message: string;
}

/** Asks the server's catalog. Every value comes as text, and NULL as the empty text. */
export type Ask = (sql: string, ...parameters: string[]) => Promise<string[][]>;

export interface Driver {
  /** `lose` hears of a failure between statements too. */
  link(address: RemoteAddress, tls: TlsOptions | undefined, lose: (error: unknown) => void): Link;
  lacksTls(error: Error): boolean;
  /** Undefined if the error is not the server's. */
  refusalOf(error: unknown): Refusal | undefined;
  /** The rows of these are one name each. The second takes a schema. */
  readonly schemasSql: string;
  readonly tablesSql: string;
  describe(
    ask: Ask,
    schema: string,
    name: string,
    address: RemoteAddress,
  ): Promise<RemoteTable | undefined>;
}

/** With Node's ten probes, a second apart, a dead machine is noticed in about twice this. */
export const KEEP_ALIVE_MS = 10_000;

/** What a column's declared type decides. */
export type Mapping = Pick<
  RemoteColumn,
  'type' | 'selected' | 'exact' | 'key' | 'writtenAs' | 'writtenWith' | 'places'
>;
