import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { DATABASE } from '../catalog/objects.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import type { Name, Qualifier, SchemaName } from '../sql/ast.ts';
import { matchName } from './names.ts';

/** Where a table or view is. One that has an alias has none. */
export interface Home {
  readonly schema?: string;
  /** Of an attachment's. */
  readonly database?: string;
}

export interface NamedColumn extends Home {
  readonly name: string;
  readonly table?: string;
  /** A plain column, except for one that USING has merged. */
  readonly expr: Expr;
  /** USING has merged it into another, so only its table's name reaches it. */
  readonly merged?: boolean;
  /** A second name, which `*` does not repeat. */
  readonly synonym?: string;
}

/** The columns that one FROM clause, or part of one, makes visible. */
export class Namespace {
  readonly columns: readonly NamedColumn[];
  private byFoldedName?: Map<string, NamedColumn[]>;
  private ids?: ReadonlySet<ColumnId>;

  constructor(columns: readonly NamedColumn[]) {
    this.columns = columns;
  }

  find(name: Name, table?: Qualifier): NamedColumn | undefined {
    if (this.columns.length === 0) return undefined;
    const named = this.index().get(name.text.toLowerCase()) ?? [];
    const reachable = starColumns(named, table);
    const matches = matchName(reachable, name.text, (column) => column.name);
    const [found, other] = matches.length > 0 ? matches : reachable;
    if (!other) return found;

    const choices = [found, other].map((column) => `"${column.table}.${column.name}"`);
    const distinguishable = found.table && other.table && found.table !== other.table;
    throw new ShoalError('ambiguousColumn', `column reference "${name.text}" is ambiguous`, {
      offset: (table ?? name).offset,
      hint: distinguishable ? `It could be ${choices.join(' or ')}.` : undefined,
    });
  }

  /** What `*` or `table.*` stands for. */
  star(table?: Qualifier): NamedColumn[] {
    return starColumns(this.columns, table);
  }

  owns(id: ColumnId): boolean {
    this.ids ??= columnsUsed(this.columns.map((column) => column.expr));
    return this.ids.has(id);
  }

  private index(): ReadonlyMap<string, NamedColumn[]> {
    if (this.byFoldedName) return this.byFoldedName;
    const index = new Map<string, NamedColumn[]>();
    const add = (name: string, column: NamedColumn) => {
      const known = index.get(name);
      if (!known) index.set(name, [column]);
      else if (known.at(-1) !== column) known.push(column);
    };
    for (const column of this.columns) {
      add(column.name.toLowerCase(), column);
      if (column.synonym) add(column.synonym, column);
    }
    this.byFoldedName = index;
    return index;
  }
}

function starColumns(columns: readonly NamedColumn[], table?: Qualifier): NamedColumn[] {
  if (!table) return columns.filter((column) => !column.merged);
  const { schema, text } = table;
  const ofTable = (some: readonly NamedColumn[]) => matchName(some, text, (column) => column.table);
  if (!schema) return ofTable(columns);
  const inSchema = ofTable(matchName(inDatabase(columns, schema), schema.text, (it) => it.schema));
  if (inSchema.length > 0 || schema.database) return inSchema;
  return ofTable(matchName(columns, schema.text, (column) => column.database));
}

function inDatabase(columns: readonly NamedColumn[], { database }: SchemaName) {
  if (!database) return columns;
  return matchName(columns, database.text, (column) => column.database ?? DATABASE);
}
