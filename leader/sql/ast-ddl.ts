// Statements that define schemas, tables, views and indexes.

import type { IndexKind } from '../../shared/task/file-format.ts';
import type { Expression, IfExists, Name, ObjectName, Query, SchemaName, TypeName } from './ast.ts';
import type { RoleName } from './ast-access.ts';

/** Syntax that the catalog keeps as it was written. */
export interface Written<Syntax> {
  readonly syntax: Syntax;
  readonly text: string;
  /** Where the text begins in the statement. */
  readonly offset: number;
}

export interface ColumnSyntax {
  readonly name: Name;
  readonly type: TypeName;
  readonly notNull?: boolean;
  readonly default?: Written<Expression>;
  readonly identity?: { readonly seed: bigint; readonly step: bigint; readonly byDefault: boolean };
  readonly encoding?: string;
}

export interface ConstraintSyntax {
  readonly kind: 'primaryKey' | 'unique' | 'foreignKey';
  readonly name?: Name;
  readonly columns: readonly Name[];
  /** Without columns, the table's primary key. */
  readonly references?: { readonly table: ObjectName; readonly columns: readonly Name[] };
  readonly offset: number;
}

/** What is absent was not said. CREATE TABLE AS may name a key's column by its position. */
export interface Layout {
  readonly style?: 'auto' | 'even' | 'key' | 'all';
  readonly distKey?: Name | Position;
  readonly sortKey?: readonly (Name | Position)[];
}

export interface Position {
  /** Counted from 1. */
  readonly position: number;
  readonly offset: number;
}

export interface LikeTable {
  readonly like: ObjectName;
  readonly withDefaults: boolean;
}

export interface NewRelation {
  readonly name: ObjectName;
  readonly temporary: boolean;
  readonly ifExists: IfExists;
}

export interface CreateTable extends NewRelation {
  readonly kind: 'createTable';
  readonly columns: readonly (ColumnSyntax | LikeTable)[];
  readonly constraints: readonly ConstraintSyntax[];
  readonly layout: Layout;
}

export interface CreateTableAs extends NewRelation {
  readonly kind: 'createTableAs';
  readonly columns: readonly Name[];
  readonly layout: Layout;
  readonly query: Query;
  readonly withData: boolean;
}

export interface CreateView extends NewRelation {
  readonly kind: 'createView';
  readonly columns: readonly Name[];
  readonly query: Written<Query>;
  /** WITH NO SCHEMA BINDING. */
  readonly lateBinding: boolean;
}

export interface CreateSchema {
  readonly kind: 'createSchema';
  /** Its owner's, if only that was given. */
  readonly name: RoleName & SchemaName;
  readonly owner?: RoleName;
  readonly ifNotExists: boolean;
}

export interface CreateIndex {
  readonly kind: 'createIndex';
  readonly name?: Name;
  readonly table: ObjectName;
  readonly method: IndexKind;
  readonly columns: readonly Name[];
  readonly ifNotExists: boolean;
}

export interface Drop {
  readonly kind: 'drop';
  readonly object: 'schema' | 'table' | 'view' | 'index';
  readonly names: readonly ObjectName[];
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

interface DroppedPart {
  readonly name: Name;
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

export type Alteration =
  | { readonly kind: 'rename'; readonly to: Name }
  | { readonly kind: 'setOwner'; readonly to: RoleName }
  | {
      readonly kind: 'addColumn';
      readonly column: ColumnSyntax;
      readonly constraints: readonly ConstraintSyntax[];
      readonly ifNotExists: boolean;
    }
  | (DroppedPart & { readonly kind: 'dropColumn' })
  | (DroppedPart & { readonly kind: 'dropConstraint' })
  | { readonly kind: 'renameColumn'; readonly name: Name; readonly to: Name }
  | { readonly kind: 'setType'; readonly name: Name; readonly type: TypeName }
  | { readonly kind: 'setDefault'; readonly name: Name; readonly value?: Written<Expression> }
  | { readonly kind: 'setNotNull'; readonly name: Name; readonly notNull: boolean }
  | { readonly kind: 'setEncoding'; readonly name: Name; readonly encoding: string }
  | { readonly kind: 'addConstraint'; readonly constraint: ConstraintSyntax }
  | { readonly kind: 'setLayout'; readonly layout: Layout };

export type AlterationOf<Kind extends Alteration['kind']> = Extract<Alteration, { kind: Kind }>;

export interface Alter {
  readonly kind: 'alter';
  readonly object: 'table' | 'view';
  readonly name: ObjectName;
  readonly ifExists: boolean;
  readonly alterations: readonly Alteration[];
}

export interface Truncate {
  readonly kind: 'truncate';
  readonly tables: readonly ObjectName[];
}

export interface Comment {
  readonly kind: 'comment';
  readonly target:
    | { readonly kind: 'schema'; readonly name: Name }
    | { readonly kind: 'table' | 'view'; readonly name: ObjectName }
    | { readonly kind: 'column'; readonly name: ObjectName; readonly column: Name };
  /** Undefined removes it. */
  readonly text: string | undefined;
}

export type DdlStatement =
  | CreateTable
  | CreateTableAs
  | CreateView
  | CreateSchema
  | CreateIndex
  | Drop
  | Alter
  | Truncate
  | Comment;
