import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import type { Name, Qualifier } from '../sql/ast.ts';
import { matchName } from './names.ts';

export interface NamedColumn {
  readonly name: string;
  readonly table?: string;
  /** Of a table or view that has no alias. */
  readonly schema?: string;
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
  const inSchema = schema ? matchName(columns, schema.text, (column) => column.schema) : columns;
  return matchName(inSchema, text, (column) => column.table);
}
