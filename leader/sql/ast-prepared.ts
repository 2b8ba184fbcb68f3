// Statements that a session keeps under a name.

import type { ExplainMode, Expression, Name, Query, TypeName } from './ast.ts';
import type { DmlStatement } from './ast-dml.ts';

export interface Prepare {
  readonly kind: 'prepare';
  readonly name: Name;
  /** Of the first parameters. */
  readonly types: readonly TypeName[];
  readonly statement: Query | DmlStatement;
  /** They are the prepared statement's, so PREPARE itself has none. */
  readonly parameterCount: number;
}

export interface Execute {
  readonly kind: 'execute';
  readonly name: Name;
  readonly args: readonly Expression[];
  /** Under EXPLAIN. */
  readonly explain?: ExplainMode;
}

export interface Deallocate {
  readonly kind: 'deallocate';
  /** Without one, all. */
  readonly name?: Name;
}
