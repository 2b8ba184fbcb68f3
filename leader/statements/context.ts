import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Access } from '../../shared/storage/storage.ts';
import type { Logins } from '../access/logins.ts';
import type { Rights } from '../access/rights.ts';
import type { Acting } from '../access/session-roles.ts';
import type { AttachedContext } from '../attach/attached-catalog.ts';
import type { AttachedTables } from '../attach/attached-tables.ts';
import type { BindContext } from '../bind/binder.ts';
import type { Privilege } from '../catalog/access-objects.ts';
import type { TableDefinition } from '../catalog/objects.ts';
import type { Transaction } from '../catalog/transaction.ts';
import type { Ids, Query } from '../plan/plan.ts';
import type { ExecutionContext } from '../schedule/query-run.ts';
import type { Names } from '../session/names.ts';
import type { Client, Parameter } from '../session/session.ts';
import type { FileSources } from '../sources/file-sources.ts';
import type { ObjectName, Query as QuerySyntax, TableReference } from '../sql/ast.ts';

/** What one run of one statement has to work with. If it throws, its changes are undone. */
export interface StatementContext {
  /** The session's open transaction, or one that commits when the statement ends. */
  readonly transaction: Transaction;
  /** Whether the client has said BEGIN, and so expects ROLLBACK to undo what it does. */
  readonly isInBlock: boolean;
  /** Of the current user. */
  readonly rights: Rights;
  readonly acting: Acting;
  readonly logins: Pick<Logins, 'isOpen' | 'hasGivenPassword'>;
  readonly ids: Ids;
  readonly references: readonly TableReference[];
  readonly parameters: readonly Parameter[];
  readonly names: Names;
  readonly client?: Client;
  /** For the files that the current user names, to read. */
  readonly access: Access;
  readonly files: FileSources;
  /** For calls to attachments. */
  readonly attached: AttachedContext;
  readonly attachedTables: AttachedTables;
  readonly execution: ExecutionContext;
  /** For what PostgreSQL only warns of. A client that cannot hear warnings gets the error. */
  passOver(refusal: ShoalError): void;
  /** Through the search path. Throws if there is none, or it is a view or a system table. */
  findTable(name: ObjectName, privilege?: Privilege): TableDefinition;
  /** With all that the statement's table references, or these, need, as the transaction now sees it. */
  bindContext(references?: readonly TableReference[], isOnlyBound?: boolean): Promise<BindContext>;
  /** By the session's settings. */
  optimize(query: Query): Query;
  /** Binds and optimises, or gives the plan of an earlier run that found the same tables. */
  plan(syntax: QuerySyntax): Promise<Query>;
}
