import { isInteger, isNumeric } from '../../../shared/types/sql-type.ts';
import { untypedLiteral } from '../../bind/bind-literal.ts';
import type { Binder } from '../../bind/binder.ts';
import { outputValue } from '../../bind/relation.ts';
import type { Scope } from '../../bind/scope.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import { castTo, isUntyped } from '../../functions/coerce.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Assignment } from '../../sql/ast-dml.ts';
import { placed, syntaxError } from '../../sql/errors.ts';
import { columnsNamed } from '../column-names.ts';
import { assignmentCast, checked, defaultValue, refuseIfGenerated } from './assign.ts';
import type { Insertion } from './plan-write.ts';
import type { Changing } from './target.ts';

const WHOLE_NUMBER = /^-?\d+$/;

type Given = Exclude<Assignment['value'], { kind: 'default' }>;

/** A value that a statement gives to a column, in the column's type. */
export function bindGiven(
  binder: Binder,
  syntax: Given,
  column: ColumnDefinition,
  scope: Scope,
): Expr {
  refuseIfGenerated(column, syntax.offset);
  try {
    return assignmentCast(binder, bindValue(binder, syntax, column, scope), column);
  } catch (error) {
    throw placed(error, syntax.offset);
  }
}

function bindValue(binder: Binder, syntax: Given, { type }: ColumnDefinition, scope: Scope): Expr {
  // Read straight into the column's type, a number needs no generated code to cast it.
  if (syntax.kind === 'number' && isNumeric(type)) {
    if (!isInteger(type) || WHOLE_NUMBER.test(syntax.text)) return untypedLiteral(syntax.text);
  }
  if (syntax.kind !== 'output') return binder.expression(syntax, scope);

  const relation = binder.query(syntax.query, scope);
  const { length } = relation.output;
  if (length !== syntax.width) {
    throw syntaxError(`SET names ${syntax.width} columns, but gives ${length}`, syntax.offset);
  }
  const output = outputValue(relation, syntax.index);
  const result = isUntyped(output) ? castTo(output, type) : output;
  return { kind: 'subquery', mode: 'scalar', plan: relation.plan, result, type: result.type };
}

/** The row that SET makes of an `old` one, whose values need no checks. */
export function bindAssignments(
  { binder, table }: Changing,
  assignments: readonly Assignment[],
  old: readonly Expr[],
  scope: Scope,
): Insertion['values'] {
  const names = assignments.map(({ column }) => column);
  const assigned = columnsNamed(table, names);
  return table.columns.map((column, at) => {
    const syntax = assignments[assigned.indexOf(column)]?.value;
    if (!syntax) return old[at];
    if (syntax.kind !== 'default') {
      return checked(bindGiven(binder, syntax, column, scope), column, table);
    }
    return column.identity ? undefined : checked(defaultValue(binder, column), column, table);
  });
}
