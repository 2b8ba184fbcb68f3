import {
  clampRange,
  containsRange,
  type Range,
  rangeOfType,
  SAFE_RANGE,
} from '../../shared/types/range.ts';
import { isNested, type SqlType, scaleOf } from '../../shared/types/sql-type.ts';
import {
  classOf,
  classOfRange,
  isWide,
  type ValueClass,
  widerClass,
} from '../../shared/types/value-class.ts';
import type { CompiledType } from '../functions/definition.ts';
import { definitionOf } from '../functions/registry.ts';
import type { Constants } from './constants.ts';
import type { Term } from './descriptor.ts';

/** A term, with what its parents' proofs need and the generator must not see. */
export interface Specialized {
  readonly term: Term;
  readonly type: SqlType;
  readonly range?: Range;
}

/** Computed integers take at least 32 bits: narrower ones save nothing, and vary with literals. */
export function computedClass(type: SqlType, range: Range | undefined): ValueClass {
  if (type.kind === 'boolean') return 'int8';
  return range ? widerClass(classOfRange(range), 'int32') : classOf(type);
}

function compiledType(type: SqlType, constants: Constants): CompiledType {
  const nested = isNested(type) ? constants.add(type) : undefined;
  return { kind: type.kind, scale: scaleOf(type), nested };
}

/** Proves what it can of a call's result, and leaves a check in the code for the rest. */
export function specializeCall(
  name: string,
  args: readonly Specialized[],
  type: SqlType,
  { mayGuess, constants }: { readonly mayGuess: boolean; readonly constants: Constants },
): Specialized {
  const definition = definitionOf(name);
  if (definition.onlyRefusesNull && !args[0].term.nullable) return args[0];
  const types = args.map((arg) => arg.type);
  const holds = (property: typeof definition.mayGuess) =>
    typeof property === 'function' ? property(types, type) : property === true;

  const allowed = rangeOfType(type);
  const bounds = allowed && definition.range?.(args, type);
  const overflows =
    allowed && type.kind !== 'boolean' && !(bounds && containsRange(allowed, bounds));
  const possible = allowed && (bounds ? clampRange(bounds, allowed) : allowed);
  const wideArgs = args.some((arg) => isWide(arg.term.class));
  const outgrows = possible !== undefined && !containsRange(SAFE_RANGE, possible);
  const guessed = outgrows && mayGuess && !wideArgs && holds(definition.mayGuess);
  const range = possible && guessed ? clampRange(possible, SAFE_RANGE) : possible;
  const wide = wideArgs || (outgrows && !guessed);

  const slow = wide || args.some(({ term }) => term.costly || term.class === 'text');
  const nulls = args.map((arg) => arg.term.nullable);
  const inheritsNull = definition.skipsNulls ? nulls.every(Boolean) : nulls.some(Boolean);
  const term: Term = {
    op: 'call',
    name,
    args: args.map((arg) => arg.term),
    argTypes: types.map((each) => compiledType(each, constants)),
    result: compiledType(type, constants),
    wide,
    // Past 2^53 a guess misses before any wider type could overflow.
    overflows: overflows && !guessed ? type : undefined,
    guessed: guessed || undefined,
    class: computedClass(type, range),
    nullable: inheritsNull || definition.givesNull === true,
    costly: slow || overflows || guessed || holds(definition.canFail) || undefined,
  };
  return { term, type, range };
}
