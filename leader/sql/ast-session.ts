// Statements about a session's settings and cursors.

import type { Name, Query } from './ast.ts';
import type { TransactionModes } from './ast-transaction.ts';

export type SettingStatement =
  /** A local value lasts until the transaction ends. */
  | { readonly kind: 'set'; readonly name: Name; readonly value?: Name; readonly isLocal: boolean }
  /** SET TRANSACTION if it is local, and else SET SESSION CHARACTERISTICS. */
  | { readonly kind: 'setModes'; readonly modes: TransactionModes; readonly isLocal: boolean }
  /** Without a name, of all settings. */
  | { readonly kind: 'reset'; readonly name?: Name };

export interface DeclareCursor {
  readonly kind: 'declareCursor';
  readonly name: Name;
  readonly query: Query;
  /** WITH HOLD: it outlasts a COMMIT. */
  readonly isHeld: boolean;
}

export interface Fetch {
  readonly kind: 'fetch' | 'move';
  readonly name: Name;
  /** `forward` gives so many rows; the others give the one row that is so far on. */
  readonly direction: 'forward' | 'relative' | 'absolute';
  /** Negative for any way back, and infinite for ALL. */
  readonly count: number;
}

export type SessionStatement =
  | SettingStatement
  | DeclareCursor
  | Fetch
  /** Without a name, all. */
  | { readonly kind: 'show' | 'closeCursor'; readonly name?: Name }
  | { readonly kind: 'discard'; readonly target: 'all' | 'plans' | 'sequences' | 'temp' };
