import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { depthOf, INTEGER, MAX_TYPE_DEPTH, type SqlType } from '../../../shared/types/sql-type.ts';
import { TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { callOf } from '../build-call.ts';
import { castTo, unify } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { builtNested, writeItem, writeItemOrNull } from '../nested-emitters.ts';

/** Its first argument is TRUE, so that it is not NULL even if all its items are. */
export const PACK: ScalarFunction = {
  name: 'pack',
  usage: 'pack(true, item, ...)',
  summary: 'The list or struct of the items.',
  canFail: false,
  skipsNulls: true,
  bind: () => undefined,
  emit: ({ code, args }) =>
    builtNested(code, (writer) => {
      for (const item of args.slice(1)) writeItemOrNull(code, writer, item);
    }),
};

export const SINGLETON: ScalarFunction = {
  name: 'singleton',
  usage: 'singleton(x)',
  summary: 'The list of one value, or NULL if that is NULL.',
  canFail: false,
  bind: () => undefined,
  emit: ({ code, args: [item] }) => builtNested(code, (writer) => writeItem(code, writer, item)),
};

export function listType(element: SqlType): SqlType {
  return { kind: 'list', element };
}

export function singletonOf(value: Expr): Expr {
  return callOf(SINGLETON, [value], listType(value.type));
}

function pack(items: readonly Expr[], type: SqlType): Expr {
  if (depthOf(type) > MAX_TYPE_DEPTH) {
    const message = `lists, structs and maps are nested more than ${MAX_TYPE_DEPTH} deep`;
    throw new ShoalError('programLimitExceeded', message);
  }
  return { kind: 'call', name: PACK.name, args: [TRUE, ...items], type };
}

export function listOf(items: readonly Expr[]): Expr {
  const alike = unify(items, 'list');
  return pack(alike, listType(alike[0]?.type ?? INTEGER));
}

export function structOf(names: readonly string[], values: readonly Expr[]): Expr {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name.toLowerCase())) {
      throw new ShoalError('duplicateColumn', `a struct has the field "${name}" twice`);
    }
    seen.add(name.toLowerCase());
  }
  const fields = values.map(({ type }, at) => ({ name: names[at], type }));
  const typed = values.map((value) => castTo(value, value.type));
  return pack(typed, { kind: 'struct', fields });
}

/** A struct whose fields are named by their positions. */
export function rowOf(values: readonly Expr[]): Expr {
  const names = values.map((_, at) => `f${at + 1}`);
  return structOf(names, values);
}

export const LIST_VALUE: ScalarFunction = {
  name: 'list_value',
  aliases: ['array', 'list_pack'],
  usage: '[a, b, ...], ARRAY[a, b, ...], list_value(a, b, ...), array(a, b, ...)',
  summary: 'A list of the values, in their common type.',
  canFail: false,
  bind: listOf,
};
