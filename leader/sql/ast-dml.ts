// Statements that change a table's rows, and ANALYZE.

import type { CommonTable, Expression, Name, ObjectName, Query, Table } from './ast.ts';

/** What is given to a column. */
export type Assigned = Expression | { readonly kind: 'default'; readonly offset: number };

export interface TargetTable {
  readonly name: ObjectName;
  readonly alias?: Name;
}

interface Change {
  readonly commonTables: readonly CommonTable[];
  readonly target: TargetTable;
  readonly offset: number;
}

/** VALUES, whose cells take the types of the columns. DEFAULT VALUES is one row of no cells. */
export interface Rows {
  readonly kind: 'rows';
  readonly rows: readonly (readonly Assigned[])[];
  readonly offset: number;
}

export interface Insert extends Change {
  readonly kind: 'insert';
  /** If none are named, the table's first ones. */
  readonly columns: readonly Name[] | 'byName';
  readonly source: Rows | Query;
}

export interface Assignment {
  readonly column: Name;
  /** `SET (a, b) = (SELECT ...)` gives each of `width` columns the query's output at `index`. */
  readonly value:
    | Assigned
    | {
        readonly kind: 'output';
        readonly query: Query;
        readonly index: number;
        readonly width: number;
        readonly offset: number;
      };
}

export interface Update extends Change {
  readonly kind: 'update';
  readonly assignments: readonly Assignment[];
  readonly from?: Table;
  readonly where?: Expression;
}

export interface Delete extends Change {
  readonly kind: 'delete';
  /** USING. */
  readonly from?: Table;
  readonly where?: Expression;
}

export type MergeAction =
  | { readonly kind: 'update'; readonly assignments: readonly Assignment[] }
  | { readonly kind: 'insert'; readonly columns: readonly Name[]; readonly source: Rows }
  | { readonly kind: 'delete' | 'nothing' };

export interface MergeClause {
  readonly matched: boolean;
  readonly condition?: Expression;
  readonly action: MergeAction;
}

export interface Merge extends Change {
  readonly kind: 'merge';
  readonly source: Table;
  readonly on: Expression;
  readonly clauses: readonly MergeClause[] | 'removeDuplicates';
}

export type DmlStatement = Insert | Update | Delete | Merge;

export interface Analyze {
  readonly kind: 'analyze';
  /** If there are none, all. */
  readonly tables: readonly { readonly name: ObjectName; readonly columns: readonly Name[] }[];
}
