// Statements about attachments.

import type { IfExists, Name, SecretOption } from './ast.ts';

export interface Attach {
  readonly kind: 'attach';
  readonly name: Name;
  /** The quoted text, which may hold a password. */
  readonly target: Name;
  readonly options: readonly SecretOption[];
  readonly ifExists: IfExists;
}

export interface Detach {
  readonly kind: 'detach';
  readonly name: Name;
  readonly ifExists: boolean;
}

export type AttachStatement =
  | Attach
  | Detach
  | { readonly kind: 'showDatabases' }
  | { readonly kind: 'showSchemas'; readonly database?: Name };
