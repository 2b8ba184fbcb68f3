import type { SqlType } from '../../shared/types/sql-type.ts';
import type { AccessStatement, SetRole } from './ast-access.ts';
import type { AttachStatement } from './ast-attach.ts';
import type { CopyStatement } from './ast-copy.ts';
import type { DdlStatement, NewRelation } from './ast-ddl.ts';
import type { Analyze, DmlStatement } from './ast-dml.ts';
import type { Deallocate, Execute, Prepare } from './ast-prepared.ts';
import type { SessionStatement } from './ast-session.ts';
import type { TransactionStatement } from './ast-transaction.ts';
import type { Vacuum } from './ast-vacuum.ts';

interface Located {
  /** Where an error about this node points, in UTF-16 units. */
  readonly offset: number;
}

/** Folded to lower case unless it was quoted. */
export interface Name extends Located {
  readonly text: string;
}

/** Without a database, it may also be the name of an attachment, and mean its default schema. */
export interface SchemaName extends Name {
  readonly database?: Name;
}

/** A table, view or index. */
export interface ObjectName extends Located {
  readonly schema?: SchemaName;
  readonly name: Name;
}

/** The table of a column's name, or of `table.*`. */
export interface Qualifier extends Name {
  readonly schema?: SchemaName;
}

export type ComparisonOperator = '=' | '<>' | '<' | '<=' | '>' | '>=';

export interface TypeName {
  /** Undefined for a DECIMAL without a precision, which depends on what is cast. */
  readonly type: SqlType | undefined;
  /** Of VARCHAR(n). */
  readonly length?: number;
  /** CHAR, rather than VARCHAR. */
  readonly padded?: boolean;
  /** A BLOB by PostgreSQL's name, whose literals may be in PostgreSQL's hex. */
  readonly isBytea?: boolean;
}

export type FrameEdge =
  | { readonly kind: 'unboundedPreceding' | 'currentRow' | 'unboundedFollowing' }
  | { readonly kind: 'preceding' | 'following'; readonly distance: Expression };

export interface FrameSpec {
  readonly unit: 'rows' | 'range' | 'groups';
  readonly start: FrameEdge;
  readonly end: FrameEdge;
}

export interface WindowSpec extends Located {
  /** The named window that it is, or extends. */
  readonly base?: Name;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame?: FrameSpec;
}

export interface NamedWindow {
  readonly name: Name;
  readonly spec: WindowSpec;
}

export interface Call extends Located {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expression[];
  /** The output column's name, where the syntax differs from the function, as with EXTRACT. */
  readonly label?: string;
  readonly star?: boolean;
  readonly distinct?: boolean;
  readonly filter?: Expression;
  /** Written among the arguments. */
  readonly orderBy?: readonly OrderItem[];
  readonly withinGroup?: readonly OrderItem[];
  readonly ignoreNulls?: boolean;
  readonly over?: WindowSpec;
}

export type Expression = Located &
  (
    | { readonly kind: 'null' }
    | { readonly kind: 'boolean'; readonly value: boolean }
    | { readonly kind: 'number' | 'string'; readonly text: string }
    /** Counted from 0. */
    | { readonly kind: 'parameter'; readonly index: number }
    | { readonly kind: 'column'; readonly table?: Name; readonly name: Name }
    /** A struct's field or, after a dotted name, perhaps the column of `schema.table`. */
    | { readonly kind: 'field'; readonly value: Expression; readonly name: Name }
    | { readonly kind: 'list' | 'row'; readonly items: readonly Expression[] }
    | {
        readonly kind: 'struct';
        readonly fields: readonly { readonly name: Name; readonly value: Expression }[];
      }
    | Call
    | { readonly kind: 'operator'; readonly name: string; readonly args: readonly Expression[] }
    | {
        readonly kind: 'cast';
        readonly value: Expression;
        readonly target: TypeName;
        /** TRY_CAST. */
        readonly lenient?: boolean;
      }
    | {
        readonly kind: 'compare';
        readonly op: ComparisonOperator | 'distinct' | 'notDistinct';
        readonly left: Expression;
        readonly right: Expression;
      }
    /** A chain is one node, however long. */
    | { readonly kind: 'and' | 'or'; readonly args: readonly Expression[] }
    | { readonly kind: 'not'; readonly value: Expression }
    | {
        readonly kind: 'is';
        readonly value: Expression;
        readonly test: 'null' | 'true' | 'false' | 'unknown';
      }
    | {
        readonly kind: 'between';
        readonly value: Expression;
        readonly low: Expression;
        readonly high: Expression;
      }
    | { readonly kind: 'in'; readonly value: Expression; readonly items: readonly Expression[] }
    | {
        readonly kind: 'case';
        readonly operand?: Expression;
        readonly branches: readonly { readonly when: Expression; readonly result: Expression }[];
        readonly otherwise?: Expression;
      }
    | { readonly kind: 'subquery' | 'exists'; readonly query: Query }
    /** `x IN (query)` is `x = ANY (query)`. */
    | {
        readonly kind: 'quantified';
        readonly op: ComparisonOperator;
        readonly quantifier: 'any' | 'all';
        readonly value: Expression;
        readonly query: Query;
      }
    /** `x = ANY (list)`. */
    | {
        readonly kind: 'quantifiedList';
        readonly op: ComparisonOperator;
        readonly quantifier: 'any' | 'all';
        readonly value: Expression;
        readonly list: Expression;
      }
  );

export type ExpressionOf<Kind extends Expression['kind']> = Expression & { readonly kind: Kind };

export interface Alias {
  readonly name: Name;
  readonly columns: readonly Name[];
}

/** A table, a view or a common table. */
export interface NamedTable extends ObjectName {
  readonly kind: 'named';
  /** The moment of `AT (TIMESTAMP => ...)`. */
  readonly at?: Expression;
  readonly alias?: Alias;
}

export interface FileTable extends Located {
  readonly kind: 'file';
  readonly path: string;
  readonly alias?: Alias;
}

export interface TableFunction extends Located {
  readonly kind: 'function';
  readonly name: string;
  readonly args: readonly Expression[];
  readonly options: readonly { readonly name: Name; readonly value: Expression }[];
  readonly withOrdinality?: boolean;
  readonly alias?: Alias;
}

export interface DerivedTable extends Located {
  readonly kind: 'derived';
  readonly query: Query;
  readonly lateral: boolean;
  readonly alias?: Alias;
}

export type JoinCondition =
  | { readonly kind: 'on'; readonly predicate: Expression }
  | { readonly kind: 'using'; readonly columns: readonly Name[] }
  | { readonly kind: 'natural' | 'cross' };

export interface Join extends Located {
  readonly kind: 'join';
  readonly type: 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti';
  readonly left: Table;
  readonly right: Table;
  readonly condition: JoinCondition;
  readonly alias?: Alias;
}

/** A table that stands for something outside its own text. */
export type TableReference = NamedTable | FileTable | TableFunction;
export type Table = TableReference | DerivedTable | Join;

export interface Star extends Located {
  readonly kind: 'star';
  readonly table?: Qualifier;
  readonly exclude?: readonly { readonly table?: Name; readonly name: Name }[];
  readonly replace?: readonly { readonly name: Name; readonly value: Expression }[];
}

export type SelectItem =
  Star | { readonly kind: 'value'; readonly value: Expression; readonly alias?: Name };

/** An item of GROUP BY. A `row` stands for its items together, so `()` for none. */
export type GroupItem =
  | Expression
  | (Located & { readonly kind: 'rollup' | 'cube'; readonly items: readonly Expression[] })
  | (Located & { readonly kind: 'groupingSets'; readonly items: readonly GroupItem[] });

export interface Select extends Located {
  readonly kind: 'select';
  readonly distinct: boolean;
  /** If set, `distinct` is false. */
  readonly distinctOn?: readonly Expression[];
  readonly items: readonly SelectItem[];
  /** Left only where it is misplaced: SELECT INTO is parsed as CREATE TABLE AS. */
  readonly into?: NewRelation;
  readonly from?: Table;
  readonly where?: Expression;
  readonly groupBy?: readonly GroupItem[] | 'all';
  readonly having?: Expression;
  readonly windows?: readonly NamedWindow[];
  readonly qualify?: Expression;
}

export interface Values extends Located {
  readonly kind: 'values';
  readonly rows: readonly (readonly Expression[])[];
}

/** A whole chain of UNION and UNION ALL. */
export interface Union extends Located {
  readonly kind: 'union';
  readonly arms: readonly QueryBody[];
  /** A plain UNION removes the duplicates of all that is before it: of this many first arms. */
  readonly distinctArms: number;
}

export interface SetOperation extends Located {
  readonly kind: 'intersect' | 'except';
  readonly all: boolean;
  readonly left: QueryBody;
  readonly right: QueryBody;
}

export type QueryBody = Select | Values | Union | SetOperation | Query;

export interface CommonTable extends Alias {
  readonly query: Query;
  /** How often its name stands as a table after its definition, shadowed or not. */
  readonly mentions: number;
  /** Under WITH RECURSIVE, and its name stands as a table in its own query. */
  readonly recursive?: boolean;
}

export interface OrderItem {
  readonly value: Expression | 'all';
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Query extends Located {
  readonly kind: 'query';
  readonly commonTables: readonly CommonTable[];
  readonly body: QueryBody;
  readonly orderBy: readonly OrderItem[];
  readonly limit?: Expression;
  readonly skip?: Expression;
}

export interface ExplainMode {
  readonly kind: 'plan' | 'segments' | 'code' | 'analyze' | 'estimate';
  readonly format: 'text' | 'json';
  readonly isVerbose: boolean;
}

/** What CREATE does if the name is taken. */
export type IfExists = 'fail' | 'replace' | 'keep';

export interface SecretOption {
  readonly name: Name;
  readonly values: readonly string[];
  readonly quoted: boolean;
}

export interface CreateSecret {
  readonly kind: 'createSecret';
  readonly name: Name;
  readonly options: readonly SecretOption[];
  /** It is kept in the leader's memory alone. */
  readonly temporary: boolean;
  readonly ifExists: IfExists;
}

export interface Explain extends Located {
  readonly kind: 'explain';
  readonly mode: ExplainMode;
  readonly statement: WarehouseStatement;
}

/** Those that run in a transaction, through `statements/dispatch.ts`. */
export type WarehouseStatement =
  | Query
  | Explain
  | DdlStatement
  | DmlStatement
  | CopyStatement
  | Analyze
  | AccessStatement
  | AttachStatement
  | { readonly kind: 'describe'; readonly query: Query }
  | { readonly kind: 'showTables'; readonly schema?: SchemaName };

export interface Cancel extends Located {
  readonly kind: 'cancel';
  readonly id: number;
  readonly message?: string;
}

export type Statement =
  | Cancel
  | WarehouseStatement
  | SetRole
  | Vacuum
  | Prepare
  | Execute
  | Deallocate
  | TransactionStatement
  | CreateSecret
  | { readonly kind: 'dropSecret'; readonly name: Name; readonly ifExists: boolean }
  | SessionStatement
  | { readonly kind: 'empty' };

export interface ParsedStatement {
  readonly statement: Statement;
  /** All of them, at any depth, so that their metadata can be fetched before binding. */
  readonly references: readonly TableReference[];
  readonly parameterCount: number;
}
