import type { Range } from '../../shared/types/range.ts';
import type { SqlType, TypeKind } from '../../shared/types/sql-type.ts';
import type { Kernel } from '../codegen/fragments/module.ts';
import type { Value } from '../codegen/values/value.ts';
import type { Expr } from '../plan/expr.ts';

/** A type as compiled code knows it: without a precision, which literals would make vary. */
export interface CompiledType {
  readonly kind: TypeKind;
  readonly scale: number;
  /** The constant that holds a nested type. Its fields' names are users' text. */
  readonly nested?: number;
}

/** Its parts are plain variables, so an emitter may use each many times. */
export interface Operand extends Value {
  readonly type: CompiledType;
  /** A literal or parameter, which `code.once` may read: to prepare a pattern, say. */
  readonly constant: boolean;
  /** It is read from a vector whose contents never change. */
  readonly stored: boolean;
}

export interface CallSite {
  readonly code: Kernel;
  readonly args: readonly Operand[];
  readonly result: CompiledType;
  /** Whether an exact argument or result may pass 2^53, so that the work needs BigInt. */
  readonly wide: boolean;
}

/** What is known of an argument while a segment is specialised. */
export interface ArgumentFacts {
  readonly type: SqlType;
  /** For every exact type. A literal's is its value. */
  readonly range?: Range;
}

/** One scalar function or operator, with all its overloads. */
export interface ScalarFunction {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** For the reference: how it is called, and what it gives. */
  readonly usage: string;
  readonly summary: string;
  /** Whether some arguments of these types raise an error, overflow of the result included. */
  readonly canFail: boolean | ((args: readonly SqlType[], result: SqlType) => boolean);
  /** Whether literals among these arguments rule out every error, as a divisor of 2 does. */
  isSafeOn?(args: readonly Expr[], result: SqlType): boolean;
  /** For estimates: how many characters it keeps, if it gives the start of its first argument. */
  prefixLength?(args: readonly Expr[]): number | undefined;
  readonly volatile?: boolean;
  /** Whether it is NULL only if all arguments are. Then `emit` must heed each one's `valid`. */
  readonly skipsNulls?: boolean;
  /** Whether it only gives its first argument or fails on NULL, and so is often not needed. */
  readonly onlyRefusesNull?: boolean;
  /** Whether it may be NULL though no argument is. Then `emit` gives a `valid` of its own. */
  readonly givesNull?: boolean;
  /**
   * Casts the arguments and gives a call of this function, or an equal expression in terms of
   * others. Undefined if no overload fits.
   */
  bind(args: readonly Expr[]): Expr | undefined;
  /**
   * Bounds an exact result, without regard to its type's limits: the generator adds the overflow
   * check unless these bounds rule it out. Undefined means anything.
   */
  range?(args: readonly ArgumentFacts[], result: SqlType): Range | undefined;
  /**
   * Whether the code for `wide: false` is right on any narrow arguments whose result is within
   * 2^53, and gives one beyond that otherwise. Such a call runs in doubles, checked, even where
   * its range proves nothing.
   */
  readonly mayGuess?: boolean | ((args: readonly SqlType[], result: SqlType) => boolean);
  /**
   * Generates the one-value case. It runs only where the result is not NULL: as a rule, on
   * non-NULL arguments. An exact result is a number or, unless it is guessed, a BigInt.
   * Text needs to stay intact only until this site runs again.
   * Absent if `bind` never gives a call of this function.
   */
  emit?(site: CallSite): Value;
}

/** The functions of one subject, such as text. */
export interface Subject {
  /** What users can call, under the headings of the reference. */
  readonly families: readonly (readonly [heading: string, readonly ScalarFunction[]])[];
  /** Only plans hold calls of these. */
  readonly internal: readonly ScalarFunction[];
}

/** The answer of a property such as `canFail` for a call of these types. */
export function holds(
  property: ScalarFunction['mayGuess'],
  args: readonly SqlType[],
  result: SqlType,
): boolean {
  return typeof property === 'function' ? property(args, result) : property === true;
}
