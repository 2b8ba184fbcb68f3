// What the catalog keeps. All of it is stored as JSON, so a field's name and meaning are for ever.

import type { Field } from '../../shared/formats/iceberg/model.ts';
import type { IndexKind } from '../../shared/task/file-format.ts';
import type { PermissionsDefinition, RoleDefinition } from './access-objects.ts';

export const DATABASE = 'dev';
export const DEFAULT_SCHEMA = 'public';
/** Holds a session's temporary tables and views, which never reach the log. */
export const TEMPORARY_SCHEMA = 'pg_temp';
/** Holds the system tables, and nothing that is stored. */
export const SYSTEM_SCHEMA = 'pg_catalog';
/** Holds the standard's system tables. It is never searched. */
export const INFORMATION_SCHEMA = 'information_schema';

/** Random, and never used again: an object that is dropped and made anew is another object. */
export type ObjectId = string;

interface Named {
  readonly id: ObjectId;
  readonly name: string;
  readonly comment?: string;
}

export interface SchemaDefinition extends Named {
  readonly kind: 'schema';
}

export interface Identity {
  /** Whole numbers, as text. */
  readonly seed: string;
  readonly step: string;
  /** Whether INSERT may give a value of its own. */
  readonly byDefault: boolean;
}

export interface ColumnDefinition extends Field {
  /** The most characters of a VARCHAR(n) or CHAR(n). */
  readonly length?: number;
  /** Of a CHAR(n), whose trailing spaces do not count and are not stored. */
  readonly padded?: boolean;
  /** The text of an expression. */
  readonly default?: string;
  readonly identity?: Identity;
  /** What ENCODE named. It has no effect. */
  readonly encoding?: string;
  readonly comment?: string;
}

/** Columns go by their field ids, here and below. */
export type Distribution =
  { readonly style: 'auto' | 'even' | 'all' } | { readonly style: 'key'; readonly column: number };

/** Recorded, and never trusted. */
export interface Constraint {
  readonly kind: 'primaryKey' | 'unique' | 'foreignKey';
  readonly name: string;
  readonly columns: readonly number[];
  readonly references?: { readonly table: ObjectId; readonly columns: readonly number[] };
}

interface IndexDefinition {
  readonly name: string;
  readonly kind: IndexKind;
  readonly columns: readonly number[];
}

export interface TableDefinition extends Named {
  readonly kind: 'table';
  readonly schema: string;
  readonly columns: readonly ColumnDefinition[];
  /** The greatest field id that the table has ever had. */
  readonly lastFieldId: number;
  readonly distribution: Distribution;
  readonly sortKey: readonly number[];
  readonly constraints: readonly Constraint[];
  readonly indexes: readonly IndexDefinition[];
}

/** What one name in a view's text stood for when the view was made. */
export interface ViewBinding {
  /** Where the name is in the text. */
  readonly offset: number;
  readonly id: ObjectId;
  readonly schema: string;
  readonly name: string;
  /** Of a table: the columns that it had, and whether the view reads each. */
  readonly columns: readonly {
    readonly id: number;
    readonly name: string;
    readonly read: boolean;
  }[];
}

export interface ViewDefinition extends Named {
  readonly kind: 'view';
  readonly schema: string;
  /** The text of its query. */
  readonly sql: string;
  /** The names that were given to its first columns. */
  readonly columns: readonly string[];
  /** The tables and views that it depends on; none WITH NO SCHEMA BINDING. */
  readonly bindings: readonly ViewBinding[];
  /** The schemas where its other names are sought, whoever reads it. */
  readonly searchPath: readonly string[];
  /** Where its text has an attachment's name in a schema's place, which no later schema takes over. */
  readonly attachedAt?: readonly number[];
  readonly columnComments?: readonly { readonly column: string; readonly text: string }[];
}

export const ATTACHMENT_TYPES = ['iceberg', 'postgres', 'mysql'] as const;
export type AttachmentType = (typeof ATTACHMENT_TYPES)[number];

export interface SecretDefinition extends Named {
  readonly kind: 'secret';
  /** Of the attachments that it logs in to. One for S3 has none. */
  readonly type?: AttachmentType;
  /** In the clear, so that a leader which cannot open the rest knows what paths it is for. */
  readonly scopes: readonly string[];
  /** Encrypted with the cluster secret. */
  readonly sealed: string;
}

export interface AttachmentDefinition extends Named {
  readonly kind: 'attachment';
  readonly type: AttachmentType;
  /** By name, so that to replace the secret changes the login. */
  readonly secret?: string;
  readonly readOnly: boolean;
  /** Its target and other options, any of which may hold a password, encrypted as a secret is. */
  readonly sealed: string;
}

export type Relation = TableDefinition | ViewDefinition;
export type CatalogObject =
  | SchemaDefinition
  | Relation
  | SecretDefinition
  | AttachmentDefinition
  | RoleDefinition
  | PermissionsDefinition;
