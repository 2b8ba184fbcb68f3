import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { ObjectId } from '../catalog/objects.ts';
import type { TableSource } from '../plan/table-source.ts';
import type { PostgresCatalog } from '../postgres/catalog.ts';
import type { ResultColumn } from '../session/session.ts';
import type * as ast from '../sql/ast.ts';
import type { TextWidth } from './text-widths.ts';

/** Bound at each use, so that it follows its files as they change. */
export interface View extends ast.Alias {
  readonly kind: 'view';
  readonly id: ObjectId;
  readonly query: ast.Query;
}

export interface StoredTable {
  readonly kind: 'table';
  readonly id: ObjectId;
  readonly source: TableSource;
  /** The source's columns that the reader sees, by index, and the names that it knows them by. */
  readonly columns: readonly (TextWidth & { readonly field: number; readonly name: string })[];
}

export interface SystemRows {
  readonly kind: 'system';
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly (readonly Datum[])[];
}

export type CatalogRelation = (View | StoredTable | SystemRows) & {
  readonly schema: string;
  /** Of an attachment's table, whose `id` is then the attachment's. */
  readonly database?: string;
};

/** What stays the same all through one statement. */
export interface StatementFacts {
  readonly nowMs: number;
  readonly currentSchema: string | undefined;
  readonly currentUser: string;
  readonly sessionUser: string;
  readonly sessionId: number;
  readonly lastQueryId?: number;
  readonly lastCopyId?: number;
  readonly postgres: PostgresCatalog;
  readonly settings: SettingValues;
}

/** For `current_setting` and `set_config`, which give a value as SHOW does. */
export interface SettingValues {
  read(name: ast.Name, mayBeMissing: boolean): string | null;
  /** Without a value, to the default. */
  write(name: ast.Name, value: ast.Name | undefined, isLocal: boolean): string | null;
}

/** All that binding one statement needs from outside, fetched beforehand. */
export interface Catalog {
  readonly facts: StatementFacts;
  /**
   * The definitions and versions behind the look-ups below, which give the same as long as these are
   * the same objects. Undefined if one of them has no version.
   */
  readonly inputs?: readonly object[];
  /** Undefined if there is none. Throws whatever fetching it threw. */
  relation(table: ast.NamedTable): CatalogRelation | undefined;
  /** The error for a name that is neither a relation's nor one of these common tables'. */
  missing(table: ast.NamedTable, commonTables: readonly string[]): ShoalError;
  /** Throws whatever opening those files threw. */
  source(table: ast.FileTable | ast.TableFunction): TableSource;
}
