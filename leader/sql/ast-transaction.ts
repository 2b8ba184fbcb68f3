import type { Privilege } from '../catalog/access-objects.ts';
import type { Name, ObjectName } from './ast.ts';

/** All run under snapshot isolation. */
export const ISOLATION_LEVELS = [
  'serializable',
  'snapshot',
  'repeatable read',
  'read committed',
  'read uncommitted',
];

/** What is left out stays as it is. */
export interface TransactionModes {
  readonly isolation?: string;
  readonly isReadOnly?: boolean;
}

export interface Lock {
  readonly action: 'lock';
  readonly tables: readonly ObjectName[];
  /** PostgreSQL's modes by whom they keep out: nobody, a LOCK, or every writer. */
  readonly mode: 'none' | 'shared' | 'exclusive';
  /** Any one of them allows it. */
  readonly privileges: readonly Privilege[];
  readonly waits: boolean;
}

export type TransactionStatement = { readonly kind: 'transaction' } & (
  | { readonly action: 'begin'; readonly modes: TransactionModes }
  | { readonly action: 'commit' | 'rollback' }
  | { readonly action: 'savepoint' | 'release' | 'rollbackTo'; readonly name: Name }
  | Lock
);
