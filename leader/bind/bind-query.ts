import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BIGINT, isNumeric } from '../../shared/types/sql-type.ts';
import { castTo, coerceTo } from '../functions/coerce.ts';
import type * as ast from '../sql/ast.ts';
import { placed, unsupported } from '../sql/errors.ts';
import { bindOrder, projectAndSort } from './bind-order.ts';
import { bindSelect } from './bind-select.ts';
import { bindSetOperation } from './bind-set-operation.ts';
import { bindUnion } from './bind-union.ts';
import { bindValues } from './bind-values.ts';
import type { Binder } from './binder.ts';
import { defineCommonTables } from './common-table.ts';
import { constantValue, isConstant } from './constant.ts';
import { Namespace } from './namespace.ts';
import { namedColumns, type Relation } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';

export function bindQueryBody(binder: Binder, syntax: ast.QueryBody, outer: Scope): Relation {
  switch (syntax.kind) {
    case 'select':
      return bindSelect(binder, syntax, [], outer);
    case 'values':
      return bindValues(binder, syntax, outer);
    case 'union':
      return bindUnion(binder, syntax, outer);
    case 'intersect':
    case 'except':
      return bindSetOperation(binder, syntax, outer);
    case 'query':
      return bindQuery(binder, syntax, outer);
  }
}

function bindQuery(binder: Binder, query: ast.Query, outer: Scope): Relation {
  const scope = defineCommonTables(binder, query.commonTables, outer);
  const relation = bindSorted(binder, query, scope);
  const limit = query.limit && bindRowCount(binder, query.limit, emptyScope('LIMIT', scope));
  const offset = query.skip && bindRowCount(binder, query.skip, emptyScope('OFFSET', scope));
  if (scope !== outer) for (const table of scope.commonTables ?? []) table.checkIfUnused();
  if (limit === undefined && !offset) return relation;
  return { ...relation, plan: { kind: 'limit', input: relation.plan, limit, offset: offset ?? 0 } };
}

function bindSorted(binder: Binder, { body, orderBy }: ast.Query, outer: Scope): Relation {
  if (body.kind === 'select') return bindSelect(binder, body, orderBy, outer);
  const relation = binder.query(body, outer);
  if (orderBy.length === 0) return relation;
  const items = namedColumns(relation.output);
  const scope = { parent: outer, namespace: new Namespace(items), clause: 'ORDER BY' };
  const order = bindOrder(binder, orderBy, items, scope);
  return projectAndSort(binder, relation.plan, { items, order, distinct: false });
}

/** Undefined for NULL, which stands for no limit and no offset. */
function bindRowCount(binder: Binder, syntax: ast.Expression, scope: Scope): number | undefined {
  const { clause } = scope;
  if (syntax.kind === 'column') {
    const message = `the argument of ${clause} must be a number, not a column`;
    throw new ShoalError('invalidColumnReference', message, { offset: syntax.offset });
  }
  const expr = binder.expression(syntax, scope);
  if (!isConstant(expr)) throw unsupported(`${clause} that is not a constant`, syntax.offset);
  try {
    const count = constantValue(binder, (isNumeric(expr.type) ? castTo : coerceTo)(expr, BIGINT));
    if (typeof count !== 'bigint') return undefined;
    if (count >= 0n) return Math.min(Number(count), Number.MAX_SAFE_INTEGER);
    const condition = clause === 'LIMIT' ? 'invalidRowCountInLimit' : 'invalidRowCountInOffset';
    throw new ShoalError(condition, `${clause} must not be negative`);
  } catch (error) {
    throw placed(error, syntax.offset);
  }
}
