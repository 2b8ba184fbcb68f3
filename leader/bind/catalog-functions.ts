// PostgreSQL's functions of the catalog and the server.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { ObjectNoun } from '../../shared/runtime/scalar/catalog.ts';
import { BOOLEAN, INTEGER, isInteger, VARCHAR } from '../../shared/types/sql-type.ts';
import { onlyIf } from '../functions/build-call.ts';
import { castTo, coerceTo, isUntyped } from '../functions/coerce.ts';
import { boundCall, noOverload } from '../functions/overloads.ts';
import { bindCall } from '../functions/registry.ts';
import { WITH_MODIFIER } from '../functions/scalar/catalog.ts';
import { listOf, listType } from '../functions/scalar/constructors.ts';
import { coalesce, compare, literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import { OID_ALIASES } from '../postgres/alias-types.ts';
import {
  type Answer,
  CATALOG_FUNCTIONS,
  type CatalogFunction,
  domainOf,
  type Parameter,
} from '../postgres/functions.ts';
import { POSTGRES_TYPES, UTF8_ENCODING } from '../postgres/types.ts';
import { tooLarge } from '../sql/limits.ts';
import { lowerBound, upperBound } from './array-bounds.ts';
import { untypedLiteral } from './bind-literal.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import { lookUp, oidOf, retyped } from './look-up.ts';

const MAX_ANSWERS = 2_000_000;

interface Rewrite {
  readonly counts: readonly number[];
  bind(binder: Binder, args: readonly Expr[]): Expr;
}

const text = (value: string | null) => literal(value, VARCHAR);
const integer = (value: number) => literal(BigInt(value), INTEGER);
const asInteger = (arg: Expr) =>
  isInteger(arg.type) ? castTo(arg, INTEGER) : coerceTo(arg, INTEGER);

/** For the kinds of object that Shoal has none of, as PostgreSQL answers for one that is missing. */
const OF_NOTHING: Rewrite = { counts: [1, 2], bind: () => text(null) };

const REWRITES = new Map<string, Rewrite>([
  ['array_lower', { counts: [2], bind: (_, [list, dimension]) => lowerBound(list, dimension) }],
  ['array_upper', { counts: [2], bind: (_, [list, dimension]) => upperBound(list, dimension) }],
  ['current_schemas', { counts: [1], bind: currentSchemas }],
  ['format_type', { counts: [2], bind: formatType }],
  ['pg_encoding_to_char', { counts: [1], bind: encodingName }],
  // The catalog keeps an expression as its text.
  ['pg_get_expr', { counts: [2, 3], bind: (_, [stored]) => coerceTo(stored, VARCHAR) }],
  ...[
    'function_arguments',
    'function_result',
    'partkeydef',
    'ruledef',
    'serial_sequence',
    'statisticsobjdef_columns',
    'triggerdef',
  ].map((name) => [`pg_get_${name}`, OF_NOTHING] as const),
  ...OID_ALIASES.map(({ name, type, noun }): [string, Rewrite] => [
    `to_${name}`,
    { counts: [1], bind: (binder, [arg]) => retyped(oidOf(binder, arg, noun, 'null'), type) },
  ]),
]);

export function isCatalogFunction(name: string): boolean {
  return REWRITES.has(name) || CATALOG_FUNCTIONS.has(name);
}

export function bindCatalogFunction(binder: Binder, name: string, args: readonly Expr[]): Expr {
  const rewrite = REWRITES.get(name);
  if (rewrite?.counts.includes(args.length)) return rewrite.bind(binder, args);
  const overload = CATALOG_FUNCTIONS.get(name)?.find(({ takes }) => takes.length === args.length);
  if (overload) return tabulated(binder, name, overload, args);
  throw noOverload(name, args);
}

function currentSchemas(binder: Binder, [flag]: readonly Expr[]): Expr {
  const schemas = (withImplicit: boolean) => {
    const names = binder.catalog.facts.postgres.searchedSchemas(withImplicit);
    return castTo(listOf(names.map(text)), listType(VARCHAR));
  };
  const otherwise = schemas(false);
  const branches = [{ when: coerceTo(flag, BOOLEAN), result: schemas(true) }];
  return { kind: 'case', branches, otherwise, type: otherwise.type };
}

function formatType(_: Binder, [oid, modifier]: readonly Expr[]): Expr {
  const spellings = POSTGRES_TYPES.map((type) => [type.oid, type.spelling] as const);
  const spelling = lookUp(asInteger(oid), [[0, '-'], ...spellings]);
  // No modifier is not the same as -1, which says that the column declares none.
  return boundCall(WITH_MODIFIER, [spelling, coalesce(asInteger(modifier), integer(-2))]);
}

function encodingName(_: Binder, [number]: readonly Expr[]): Expr {
  return onlyIf(compare('=', asInteger(number), integer(UTF8_ENCODING)), text('UTF8'));
}

/** Each argument that varies by row multiplies the answers to work out. */
function tabulated(
  binder: Binder,
  name: string,
  definition: CatalogFunction,
  args: readonly Expr[],
): Expr {
  const { postgres } = binder.catalog.facts;
  const { takes, gives } = definition;
  const option = takes.includes('option')
    ? optionOf(binder, name, args[takes.indexOf('option')])
    : undefined;
  let calls: number[][] = option === null ? [] : [[]];
  const varying: { readonly at: number; readonly key: Expr }[] = [];
  const numbered = [...takes.entries()].filter(
    ([, each]) => each !== 'option' && each !== 'column',
  );
  for (const [at, [place, parameter]] of numbered.entries()) {
    const key = numberOf(binder, args[place], parameter);
    if (isConstant(key)) {
      const value = constantValue(binder, key);
      calls = value === null ? [] : calls.map((earlier) => [...earlier, Number(value)]);
      continue;
    }
    varying.push({ at, key: castTo(key, VARCHAR) });
    let count = 0;
    calls = calls.flatMap((earlier) => {
      const domain = domainOf(postgres, parameter, earlier);
      count += domain.length;
      if (count > MAX_ANSWERS) throw tooLarge(`combinations of objects in ${name}`, MAX_ANSWERS);
      return domain.map((each) => [...earlier, each]);
    });
  }
  const answers = calls
    .map((numbers): [string, Answer] => [
      varying.map(({ at }) => numbers[at]).join(' '),
      definition.answer(postgres, numbers, option ?? undefined),
    ])
    .filter(([, answer]) => answer !== undefined);
  if (varying.length === 0) {
    return castTo(untypedLiteral(answers.length > 0 ? String(answers[0][1]) : null), gives);
  }
  const keys = varying.map(({ key }) => key);
  return castTo(lookUp(bindCall('concat_ws', [text(' '), ...keys]), answers), gives);
}

function optionOf(binder: Binder, name: string, arg: Expr): string | null {
  if (!isConstant(arg))
    throw new ShoalError('featureNotSupported', `the last argument of ${name} must be a constant`);
  const isFlag = isUntyped(arg) && name.startsWith('pg_get_');
  const value = constantValue(binder, castTo(isFlag ? castTo(arg, BOOLEAN) : arg, VARCHAR));
  return value === null ? null : String(value);
}

function numberOf(binder: Binder, arg: Expr, parameter: Parameter): Expr {
  if (isInteger(arg.type) || !isNamed(parameter)) return asInteger(arg);
  if (parameter === 'relation' || parameter === 'type' || parameter === 'function') {
    return oidOf(binder, arg, parameter, 'error');
  }
  // The others are given by their plain names, rather than as SQL would write them.
  return oidOf(binder, bindCall('quote_ident', [coerceTo(arg, VARCHAR)]), parameter, 'error');
}

function isNamed(parameter: Parameter): parameter is ObjectNoun {
  return ['relation', 'schema', 'role', 'database', 'type', 'function'].includes(parameter);
}
