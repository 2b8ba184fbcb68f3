// Nodes have no catalog. So a function of it is worked out for every object that a row could name,
// and the answers travel as one constant.

import type { ObjectNoun } from '../../shared/runtime/scalar/catalog.ts';
import { INTEGER, isInteger, type SqlType, VARCHAR } from '../../shared/types/sql-type.ts';
import { castTo, coerceTo } from '../functions/coerce.ts';
import { boundCall } from '../functions/overloads.ts';
import { bindCall } from '../functions/registry.ts';
import { FAIL_MISSING, LOOK_UP, NAME_KEY } from '../functions/scalar/catalog.ts';
import { tryCast } from '../functions/scalar/try-cast.ts';
import { coalesce, columnRef, literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type { Plan } from '../plan/plan.ts';
import { oidAliasOf, VECTOR, VECTOR_TEXT } from '../postgres/alias-types.ts';
import { namedObjects, oidsByName } from '../postgres/object-names.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import type { Relation } from './relation.ts';

export function lookUp(key: Expr, answers: readonly (readonly [unknown, unknown])[]): Expr {
  const pairs = JSON.stringify(answers.map((pair) => pair.map(String)));
  return boundCall(LOOK_UP, [castTo(key, VARCHAR), literal(pairs, VARCHAR)]);
}

/** The OID that a number is, or that a name stands for. A missing name is an error or NULL. */
export function oidOf(
  binder: Binder,
  value: Expr,
  noun: ObjectNoun,
  missing: 'error' | 'null',
): Expr {
  if (isInteger(value.type)) return castTo(value, INTEGER);
  const text = coerceTo(value, VARCHAR);
  if (missing === 'error' && text.kind === 'literal' && /^\d+$/.test(String(text.value)))
    return castTo(text, INTEGER);
  const answers = oidsByName(binder.catalog.facts.postgres, noun);
  const named = lookUp(boundCall(NAME_KEY, [text]), answers);
  const failure = boundCall(FAIL_MISSING, [literal(noun, VARCHAR), text]);
  const oid =
    missing === 'null'
      ? castTo(named, INTEGER)
      : coalesce(tryCast(text, INTEGER), castTo(coalesce(named, failure), INTEGER));
  return isConstant(text) ? literal(constantValue(binder, oid), INTEGER) : oid;
}

/** The same number under another of its types. The cast keeps it apart from the column it reads. */
export function retyped(value: Expr, type: SqlType): Expr {
  if (value.type === type) return value;
  return value.kind === 'literal' ? { ...value, type } : { kind: 'cast', value, type };
}

/** The text of a value that PostgreSQL shows otherwise than it holds it, and any other as it is. */
export function shown(binder: Binder, value: Expr): Expr {
  if (value.type === VECTOR) return bindCall('array_to_string', [value, literal(' ', VARCHAR)]);
  const alias = oidAliasOf(value.type);
  if (!alias) return value;
  const objects = namedObjects(binder.catalog.facts.postgres, alias.noun);
  const names = objects.map(({ oid, name }) => [oid, name] as const);
  return coalesce(lookUp(value, [...names, [0, '-']]), castTo(value, VARCHAR));
}

/** A statement's result has the text of such values. */
export function withAliasesShown(binder: Binder, relation: Relation): Relation {
  if (!relation.output.some(({ type }) => type === VECTOR || oidAliasOf(type))) return relation;
  const items = relation.output.map((column) => {
    const expr = shown(binder, columnRef(column));
    const type = column.type === VECTOR ? VECTOR_TEXT : expr.type;
    return { column: binder.ids.column(column.name, type), expr };
  });
  const plan: Plan = { kind: 'project', input: relation.plan, items };
  return { plan, output: items.map(({ column }) => column) };
}
