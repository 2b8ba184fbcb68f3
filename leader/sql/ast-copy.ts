import type { Name, ObjectName, Query } from './ast.ts';

/** A name in lower case, and its value as it was written. A flag has none. */
export interface CopyOption {
  readonly name: Name;
  readonly value?: string;
  /** A list of columns. */
  readonly columns?: readonly Name[];
}

interface Transfer {
  readonly offset: number;
  readonly path: Name;
  /** STDIN or STDOUT, in place of a path. */
  readonly usesClient: boolean;
  readonly options: readonly CopyOption[];
  /** Whether the options are in parentheses, as only PostgreSQL and DuckDB have them. */
  readonly isParenthesized: boolean;
}

export interface CopyFrom extends Transfer {
  readonly kind: 'copyFrom';
  readonly table: ObjectName;
  /** Empty for all. */
  readonly columns: readonly Name[];
}

export interface CopyTo extends Transfer {
  readonly kind: 'copyTo';
  readonly verb: 'COPY' | 'UNLOAD';
  readonly query: Query;
}

export type CopyStatement = CopyFrom | CopyTo;
