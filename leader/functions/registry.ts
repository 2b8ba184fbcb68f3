import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import type { Expr } from '../plan/expr.ts';
import type { ScalarFunction } from './definition.ts';
import { NESTED_SUBJECT } from './families/nested.ts';
import { NUMBER_SUBJECT } from './families/number.ts';
import { TEXT_SUBJECT } from './families/text.ts';
import { TIME_SUBJECT } from './families/time.ts';
import { isKnownElsewhere } from './unsupported.ts';

const SUBJECTS = [NUMBER_SUBJECT, TEXT_SUBJECT, TIME_SUBJECT, NESTED_SUBJECT];

/** What users can call, under the headings of the reference. */
export const FAMILIES = new Map(SUBJECTS.flatMap((subject) => subject.families));

const PUBLIC = [...FAMILIES.values()].flat();
const INTERNAL = SUBJECTS.flatMap((subject) => subject.internal);
const MAX_ARGUMENTS = 100;

const DEFINITIONS = new Map([...PUBLIC, ...INTERNAL].map((each) => [each.name, each]));
/** Functions of different subjects may share an alias: the first that takes the arguments has it. */
const CALLABLE = new Map<string, ScalarFunction[]>();
for (const definition of PUBLIC) {
  for (const name of [definition.name, ...(definition.aliases ?? [])]) {
    CALLABLE.set(name, [...(CALLABLE.get(name) ?? []), definition]);
  }
}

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
  const definitions = CALLABLE.get(name);
  for (const definition of definitions ?? []) {
    const bound = definition.bind(args);
    if (bound) return bound;
  }
  if (!definitions && isKnownElsewhere(name)) {
    const message = `${isWord(name) ? 'function' : 'operator'} ${name} is not supported`;
    throw new ShoalError('featureNotSupported', message);
  }

  const types = args.map((arg) => typeName(arg.type));
  const message =
    definitions && !isWord(name)
      ? `operator does not exist: ${types.toSpliced(-1, 0, name).join(' ')}`
      : `function ${name}(${types.join(', ')}) does not exist`;
  const hint = definitions
    ? `It is used as: ${definitions.map(({ usage }) => usage).join(', ')}. An argument may need a cast.`
    : didYouMean(name, [...otherNames, ...CALLABLE.keys()].filter(isWord));
  throw new ShoalError('undefinedFunction', message, { hint });
}

function isWord(name: string): boolean {
  return /^[a-z]/.test(name);
}
