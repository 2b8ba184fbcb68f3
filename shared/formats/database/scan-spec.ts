import type { Term, Test } from '../../pruning/predicate.ts';
import type { RemoteAddress, RemoteColumn } from '../../remote/remote.ts';
import type { ScanSpec } from '../../task/scan-spec.ts';
import type { SortKey } from '../../vectors/vector.ts';

/** The pattern's escape is a backslash. */
export interface PatternTest {
  readonly kind: 'like' | 'notLike';
  readonly term: Term;
  readonly pattern: string;
}

/** A `Predicate` that may also match patterns. It has no NOT, so to loosen a part loosens the whole. */
export type Condition =
  | { readonly kind: 'and' | 'or'; readonly args: readonly Condition[] }
  | Test
  | PatternTest
  | { readonly kind: 'opaque' };

/** What is wanted of a remote table. Tests and keys go by their places in `columns`. */
export interface RemoteRead {
  readonly schema: string;
  readonly table: string;
  readonly columns: readonly RemoteColumn[];
  /** It is applied again to the rows that come. */
  readonly filter: Condition;
  /** Set if only so many first rows are of use, of those that pass the filter. */
  readonly first?: { readonly rows: number; readonly order: readonly SortKey[] };
}

/** It has one split: one query sees one state of the table, which several could not promise. */
export interface DatabaseScanSpec extends ScanSpec {
  readonly format: 'database';
  readonly address: RemoteAddress;
  readonly read: RemoteRead;
}

export function isDatabaseScan(spec: ScanSpec): spec is DatabaseScanSpec {
  return spec.format === 'database';
}
