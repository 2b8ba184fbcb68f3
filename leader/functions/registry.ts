import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import type { Expr } from '../plan/expr.ts';
import type { ScalarFunction } from './definition.ts';
import { ARITHMETIC } from './scalar/arithmetic.ts';
import { CAST } from './scalar/cast.ts';
import { CONSTRAINTS } from './scalar/constraints.ts';
import { DATE_FIELDS } from './scalar/date-fields.ts';
import { DATE_UNITS, TRUNCATIONS } from './scalar/date-units.ts';
import { EXTREMES } from './scalar/extremes.ts';
import { LIKE_PATTERN, PATTERNS } from './scalar/like.ts';
import { MATH } from './scalar/math.ts';
import { SATURATE } from './scalar/number-casts.ts';
import { ROUNDING } from './scalar/rounding.ts';
import { SUBSCRIPT } from './scalar/subscript.ts';
import { TEXT } from './scalar/text.ts';

/** What users can call, under the headings of the reference. */
export const FAMILIES: ReadonlyMap<string, readonly ScalarFunction[]> = new Map([
  ['Arithmetic', ARITHMETIC],
  ['Numbers', [...ROUNDING, ...MATH]],
  ['Extremes', EXTREMES],
  ['Text', [...TEXT, ...PATTERNS]],
  ['Dates and times', [...DATE_UNITS, ...DATE_FIELDS]],
  ['Lists, structs and maps', [SUBSCRIPT]],
]);

const PUBLIC = [...FAMILIES.values()].flat();
/** Only plans hold calls of these. */
const INTERNAL = [CAST, SATURATE, LIKE_PATTERN, ...TRUNCATIONS, ...CONSTRAINTS];
const MAX_ARGUMENTS = 100;

const DEFINITIONS = new Map([...PUBLIC, ...INTERNAL].map((each) => [each.name, each]));
const CALLABLE = new Map(
  PUBLIC.flatMap((each) => [each.name, ...(each.aliases ?? [])].map((name) => [name, each])),
);

/** The definition behind a call in a plan. That of a `cast` expression is named 'cast'. */
export function definitionOf(name: string): ScalarFunction {
  return defined(DEFINITIONS.get(name), `function ${name}`);
}

/**
 * Chooses an overload of a function or operator, and casts the arguments to suit it. `otherNames`
 * are what else a mistyped name may have meant, such as the aggregates.
 */
export function bindCall(
  name: string,
  args: readonly Expr[],
  otherNames: readonly string[] = [],
): Expr {
  if (args.length > MAX_ARGUMENTS) {
    const message = `cannot pass more than ${MAX_ARGUMENTS} arguments to a function`;
    throw new ShoalError('programLimitExceeded', message);
  }
  const definition = CALLABLE.get(name);
  const bound = definition?.bind(args);
  if (bound) return bound;

  const types = args.map((arg) => typeName(arg.type));
  const message =
    definition && !isWord(name)
      ? `operator does not exist: ${types.toSpliced(-1, 0, name).join(' ')}`
      : `function ${name}(${types.join(', ')}) does not exist`;
  const hint = definition
    ? `It is used as: ${definition.usage}. An argument may need a cast.`
    : didYouMean(name, [...otherNames, ...CALLABLE.keys()].filter(isWord));
  throw new ShoalError('undefinedFunction', message, { hint });
}

function isWord(name: string): boolean {
  return /^[a-z]/.test(name);
}
