// What each type of attachment provides. Privileges, READ_ONLY and transaction blocks have been
// dealt with before anything here is called.

import type { Secret } from '../../shared/storage/secret.ts';
import type { Access } from '../../shared/storage/storage.ts';
import type { Binder } from '../bind/binder.ts';
import type { Relation } from '../bind/relation.ts';
import type { AttachmentType, ColumnDefinition, TableDefinition } from '../catalog/objects.ts';
import type { TableSource } from '../plan/table-source.ts';
import type { StatementResult } from '../session/session.ts';
import type { FileSources } from '../sources/file-sources.ts';
import type { ExplainMode } from '../sql/ast.ts';
import type { StatementContext } from '../statements/context.ts';

/** What ATTACH said, with its secret opened. Only the name and the type are safe to show. */
export interface Attachment {
  readonly name: string;
  readonly type: AttachmentType;
  /** The quoted text: a catalog's warehouse, or a database's address. It may hold a password. */
  readonly target: string;
  /** The secret's options and those of ATTACH together, by their names in lower case. */
  readonly options: Readonly<Record<string, string>>;
  readonly readOnly: boolean;
}

/** Of one statement. */
export interface AttachedContext {
  readonly signal: AbortSignal;
  /** For the files that a catalog names. The grant on the attachment stands for any path grant. */
  readonly access: Access;
  readonly files: FileSources;
  /** The `footer_cache` setting. */
  readonly useCache: boolean;
  /** Adds keys that a catalog has vended to this statement's secrets, here and on the nodes. */
  lend(secret: Secret): void;
}

/**
 * One serves all sessions until the attachment or its secret changes. It is never closed, so it may
 * keep a token but no connection. Names ignore case, unless the exact spelling exists.
 */
export interface AttachedCatalog {
  /** Connects and logs in. */
  check(context: AttachedContext): Promise<void>;
  /** The schema that `name.table` means. */
  defaultSchema(context: AttachedContext): Promise<string>;
  schemas(context: AttachedContext): Promise<string[]>;
  /** `schema` is one that `schemas` gave. */
  tables(schema: string, context: AttachedContext): Promise<string[]>;
  /** Undefined if there is no such schema or table. Each statement opens its tables anew. */
  open(schema: string, table: string, context: AttachedContext): Promise<AttachedTable | undefined>;
  /** Absent if its tables and schemas cannot be made or dropped from here. */
  readonly definer?: Definer;
}

export interface AttachedTable {
  /** With the source's own spelling of `schema` and `name`, and a column for each of `source`'s. */
  readonly definition: TableDefinition;
  /** The same, if INSERT is to cast to other types than a scan gives. */
  readonly asWritten?: TableDefinition;
  /** Without a `version`, no plan over it is kept. */
  readonly source: TableSource;
  /** Absent if the table has no past. */
  sourceAt?(atMs: number): Promise<TableSource>;
  /** Appends all of the rows or none, and commits. */
  insert(rows: InsertedRows, context: StatementContext): Promise<StatementResult>;
}

export interface InsertedRows {
  readonly binder: Binder;
  /** Bound, but neither cast nor optimised. */
  readonly query: Relation;
  /** One for each of the query's. The table's others get their defaults. */
  readonly columns: readonly ColumnDefinition[];
  /** Given one, the write is explained; with ANALYZE it is also done. */
  readonly mode?: ExplainMode;
}

/** Each call commits. `schema` is one that `schemas` gave, but for a new one. */
export interface Definer {
  createSchema(schema: string, context: AttachedContext): Promise<void>;
  /** Throws unless it is empty. */
  dropSchema(schema: string, context: AttachedContext): Promise<void>;
  /** The name was free a moment ago. Refuses what the definition has that it cannot store. */
  createTable(
    table: TableDefinition,
    rows: InsertedRows | undefined,
    context: StatementContext,
  ): Promise<StatementResult>;
  /** By the names that `schemas` and `tables` gave. */
  dropTable(schema: string, table: string, context: AttachedContext): Promise<void>;
}
