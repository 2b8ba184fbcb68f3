import { bindCall } from '../functions/registry.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { untypedLiteral } from './bind-literal.ts';
import type { Binder } from './binder.ts';
import { enclosingScopes, findColumn, type Scope, unknownAlias, unknownColumn } from './scope.ts';
import { BARE_FUNCTIONS, STATEMENT_FUNCTIONS } from './statement-functions.ts';

export function bindColumn(binder: Binder, syntax: ast.ExpressionOf<'column'>, scope: Scope): Expr {
  const { name, table, offset } = syntax;
  const column = findReference(binder, scope, offset, name, table);
  if (column) return column;
  const value = !table && BARE_FUNCTIONS.has(name.text) && STATEMENT_FUNCTIONS.get(name.text);
  if (value) return value(binder.catalog.facts);
  const struct = table && findReference(binder, scope, offset, table);
  if (struct?.type.kind !== 'struct') throw unknownColumn(scope, name, table);
  return fieldOf(struct, name);
}

/** `a.b.c` is a column of the table `a.b` if there is such a table, and else a field of `a.b`. */
export function bindField(binder: Binder, syntax: ast.ExpressionOf<'field'>, scope: Scope): Expr {
  const { value, name } = syntax;
  const table = asQualifier(value);
  const scopes = enclosingScopes(scope);
  if (table?.schema && scopes.some(({ namespace }) => namespace.star(table).length > 0)) {
    const column = findReference(binder, scope, table.schema.offset, name, table);
    if (column) return column;
    throw unknownColumn(scope, name, table);
  }
  const first = value.kind === 'column' ? value.table : undefined;
  const isKnown = (head: ast.Name) =>
    scopes.some(({ namespace }) => namespace.star(head).length > 0 || namespace.find(head));
  if (table && first && !isKnown(first) && !bindAlias(scope, first)) {
    throw unknownAlias(scope, table);
  }
  return fieldOf(binder.expression(value, scope), name);
}

/** Reads `schema.table` or `database.schema.table` in what was parsed as a value. */
function asQualifier(syntax: ast.Expression): ast.Qualifier | undefined {
  if (syntax.kind === 'column') return syntax.table && { ...syntax.name, schema: syntax.table };
  if (syntax.kind !== 'field' || syntax.value.kind !== 'column') return undefined;
  const { table: database, name: schema } = syntax.value;
  return database && { ...syntax.name, schema: { ...schema, database } };
}

function fieldOf(struct: Expr, { text }: ast.Name): Expr {
  return bindCall('[]', [struct, untypedLiteral(text)]);
}

function findReference(
  binder: Binder,
  scope: Scope,
  offset: number,
  name: ast.Name,
  table?: ast.Qualifier,
): Expr | undefined {
  const column = findColumn(scope, name, table);
  const found = column?.expr ?? (table ? undefined : bindAlias(scope, name));
  if (!found) return undefined;
  if (column) binder.mention(column.expr);
  const reference = { ...found };
  binder.references.set(reference, { text: name.text, offset });
  return reference;
}

function bindAlias(scope: Scope, name: ast.Name): Expr | undefined {
  return scope.bindAlias?.(name) ?? (scope.parent && bindAlias(scope.parent, name));
}
