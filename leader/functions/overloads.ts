import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { containsRange, type Range, rangeOfType } from '../../shared/types/range.ts';
import {
  BIGINT,
  isInteger,
  type SqlType,
  type TypeKind,
  typeName,
} from '../../shared/types/sql-type.ts';
import type { Value } from '../codegen/values/value.ts';
import type { Expr } from '../plan/expr.ts';
import { adoptType, castTo, isUntyped } from './coerce.ts';
import type { ArgumentFacts, CallSite, ScalarFunction } from './definition.ts';
import { widensTo } from './type-rules.ts';

/** `whole` is any integer type, `exact` any integer or decimal, `list` any list. None is cast. */
export type Parameter = SqlType | 'whole' | 'exact' | 'list';

/** How calls behave for some types of argument. The hooks are those of `ScalarFunction`. */
export interface Behaviour extends Pick<ScalarFunction, 'range' | 'isSafeOn'> {
  /** Whether it has errors other than an exact result that overflows, which `range` reveals. */
  readonly raises?: boolean;
  readonly mayGuess?: boolean;
  emit(site: CallSite): Value;
}

export interface Implementation extends Behaviour {
  readonly takes: readonly Parameter[];
  readonly gives: SqlType | ((args: readonly SqlType[]) => SqlType);
  /** What stands for the last arguments, where a call leaves them out. */
  readonly defaults?: readonly Expr[];
  /** Adjusts the arguments before the call, or its result after. */
  bind?(args: readonly Expr[], call: (args: readonly Expr[]) => Expr): Expr;
}

/** An overload that is written in terms of others. */
export interface Rewrite {
  readonly takes: readonly Parameter[];
  rewrite(args: readonly Expr[]): Expr;
}

export type Overload = Implementation | Rewrite;

export type Heading = Pick<
  ScalarFunction,
  | 'name'
  | 'aliases'
  | 'usage'
  | 'summary'
  | 'volatile'
  | 'givesNull'
  | 'skipsNulls'
  | 'prefixLength'
>;

/** A function whose calls go to the first overload that takes their arguments. */
export function overloaded(heading: Heading, overloads: readonly Overload[]): ScalarFunction {
  const implementations = overloads.filter((overload) => 'emit' in overload);
  const behaviourFor = (types: readonly { readonly kind: TypeKind }[]) => {
    const found = implementations.find(
      ({ takes }) =>
        takes.length === types.length && takes.every((each, at) => isOf(each, types[at].kind)),
    );
    return defined(found, `overload of ${heading.name}`);
  };
  return {
    ...heading,
    ...dispatchTo(behaviourFor),
    bind(written) {
      const overload = overloads.find((each) => accepts(each.takes, withDefaults(each, written)));
      if (!overload) return undefined;
      const args = withDefaults(overload, written);
      const typed = args.map((arg, at) => fitTo(overload.takes[at], arg, args));
      if ('rewrite' in overload) return overload.rewrite(typed);
      const { gives } = overload;
      const call = (operands: readonly Expr[]): Expr => {
        const type = typeof gives === 'function' ? gives(operands.map(typeOf)) : gives;
        return { kind: 'call', name: heading.name, args: operands, type };
      };
      return overload.bind ? overload.bind(typed, call) : call(typed);
    },
  };
}

/** A call with arguments that are known to fit. */
export function boundCall(definition: ScalarFunction, args: readonly Expr[]): Expr {
  return defined(definition.bind(args), `call of ${definition.name}`);
}

/** The error for a function that takes no such arguments. */
export function noOverload(name: string, args: readonly Expr[], hint?: string): ShoalError {
  const types = args.map((arg) => typeName(arg.type)).join(', ');
  return new ShoalError('undefinedFunction', `function ${name}(${types}) does not exist`, { hint });
}

function withDefaults(overload: Overload, args: readonly Expr[]): readonly Expr[] {
  const missing = overload.takes.length - args.length;
  if (missing <= 0 || 'rewrite' in overload) return args;
  return [...args, ...(overload.defaults ?? []).slice(-missing)];
}

type Kinded = { readonly kind: TypeKind };

/** The hooks of a function that behaves differently for different types. */
export function dispatchTo(
  behaviourFor: (args: readonly Kinded[], result: Kinded) => Behaviour,
): Omit<ScalarFunction, keyof Heading | 'bind'> {
  return {
    canFail(types, result) {
      const behaviour = behaviourFor(types, result);
      return behaviour.raises === true || mayOverflow(behaviour, types, result);
    },
    isSafeOn: (args, result) =>
      behaviourFor(args.map(typeOf), result).isSafeOn?.(args, result) ?? false,
    mayGuess: (types, result) => behaviourFor(types, result).mayGuess ?? false,
    range: (args, result) => behaviourFor(args.map(typeOf), result).range?.(args, result),
    emit: (site) => behaviourFor(site.args.map(typeOf), site.result).emit(site),
  };
}

function mayOverflow(behaviour: Behaviour, types: readonly SqlType[], result: SqlType): boolean {
  const limits = rangeOfType(result);
  if (!limits || result.kind === 'boolean') return false;
  const facts = types.map((type) => ({ type, range: rangeOfType(type) }));
  const range = behaviour.range?.(facts, result);
  return !range || !containsRange(limits, range);
}

/** The text of a literal, which binding can check. */
export function writtenText(arg: Expr): string | undefined {
  return arg.kind === 'literal' && typeof arg.value === 'string' ? arg.value : undefined;
}

/** The range of an argument of an exact type. */
export function rangeOf({ range }: ArgumentFacts): Range {
  return defined(range, 'range of an exact argument');
}

function typeOf<Type>({ type }: { readonly type: Type }): Type {
  return type;
}

function isOf(parameter: Parameter, kind: TypeKind): boolean {
  if (parameter === 'whole') return isInteger({ kind });
  if (parameter === 'list') return kind === 'list';
  return parameter === 'exact' ? widensTo(kind, 'decimal') : parameter.kind === kind;
}

/** DOUBLE is the default for numbers: only an argument that is exact or REAL selects those. */
function accepts(takes: readonly Parameter[], args: readonly Expr[]): boolean {
  if (takes.length !== args.length) return false;
  return takes.every((parameter, at) => {
    const { kind } = args[at].type;
    if (parameter === 'list') return isOf(parameter, kind);
    const isNarrowNumber =
      parameter === 'exact' || (parameter !== 'whole' && parameter.kind === 'real');
    if (isUntyped(args[at])) {
      return (
        !isNarrowNumber || args.some((other, to) => takes[to] === parameter && !isUntyped(other))
      );
    }
    return isNarrowNumber || parameter === 'whole'
      ? isOf(parameter, kind)
      : widensTo(kind, parameter.kind);
  });
}

function fitTo(parameter: Parameter, arg: Expr, args: readonly Expr[]): Expr {
  if (parameter === 'list') return arg;
  if (parameter === 'whole') return adoptType(arg, BIGINT);
  if (parameter !== 'exact') return castTo(arg, parameter);
  const typed = args.find((other) => !isUntyped(other));
  return adoptType(arg, defined(typed, 'typed argument').type);
}
