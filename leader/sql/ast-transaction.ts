import type { Name, ObjectName } from './ast.ts';

export interface Lock {
  readonly action: 'lock';
  readonly tables: readonly ObjectName[];
  /** PostgreSQL's modes by whom they keep out: nobody, a LOCK, or every writer. */
  readonly mode: 'none' | 'shared' | 'exclusive';
  readonly waits: boolean;
}

export type TransactionStatement = { readonly kind: 'transaction' } & (
  | { readonly action: 'begin'; readonly isReadOnly: boolean }
  | { readonly action: 'commit' | 'rollback' }
  | { readonly action: 'savepoint' | 'release' | 'rollbackTo'; readonly name: Name }
  | Lock
);
