import { type Datum, isInterval } from '../../shared/types/datum.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import type { Expr } from './expr.ts';
import type { Plan } from './plan.ts';
import { operandsOf } from './walk-expr.ts';

/** Text that is equal for equal expressions, and only for them. */
export function exprKey(expr: Expr): string {
  if (expr.kind === 'column') return nodeKey(expr);
  return `${nodeKey(expr)}(${operandsOf(expr).map(exprKey).join()})`;
}

/** What tells one node from another that has the same operands. */
export function nodeKey(expr: Expr): string {
  switch (expr.kind) {
    case 'column':
      return `#${expr.id}`;
    case 'literal':
      return `${typeName(expr.type)} ${datumKey(expr.value)} $${expr.parameter ?? ''}`;
    case 'call':
      return `${expr.name} ${typeName(expr.type)}`;
    case 'cast':
      return `cast ${typeName(expr.type)}`;
    case 'compare':
      return expr.op;
    case 'in':
      return `in ${expr.list.map(datumKey).join(' ')}`;
    case 'keyFilter':
      return `keyFilter ${expr.filter}`;
    case 'subquery':
      return `${expr.mode} ${planNumber(expr.plan)}`;
    case 'exists':
      return `exists ${planNumber(expr.plan)}`;
    case 'and':
    case 'or':
    case 'not':
    case 'isNull':
    case 'case':
    case 'coalesce':
      return expr.kind;
  }
}

function datumKey(value: Datum): string {
  if (value === null || typeof value === 'string') return JSON.stringify(value);
  if (isInterval(value)) return `${value.months}:${value.days}:${value.micros}`;
  return Object.is(value, -0) ? '-0' : String(value);
}

const planNumbers = new WeakMap<Plan, number>();
let lastPlanNumber = 0;

/** Two subqueries define different columns however alike they read, so each equals only itself. */
function planNumber(plan: Plan): number {
  const number = planNumbers.get(plan) ?? ++lastPlanNumber;
  planNumbers.set(plan, number);
  return number;
}
