// What the functions of dates and times do alike with their arguments.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import type { Range } from '../../../shared/types/range.ts';
import { DATE, TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ } from '../../../shared/types/sql-type.ts';
import { timeUnitNamed } from '../../../shared/types/time-unit.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import type { Expr } from '../../plan/expr.ts';
import { adoptType, castTo } from '../coerce.ts';
import type { ArgumentFacts, Operand, ScalarFunction } from '../definition.ts';
import { dayOf, spread, timeOf } from '../emitters.ts';
import { rangeOf, writtenText } from '../overloads.ts';
import { mapRange } from '../ranges.ts';
import { onSessionClock } from '../session-zone.ts';

export const MOMENTS = [DATE, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS];

/** The days that a date or timestamp may fall on. */
export function daysOf(value: ArgumentFacts): Range {
  if (value.type.kind === 'date') return rangeOf(value);
  const day = BigInt(MICROS_PER_DAY) * (value.type.kind === 'timestamp_ns' ? 1000n : 1n);
  return mapRange(rangeOf(value), (count) => count / day - (count % day < 0n ? 1n : 0n));
}

/** The timestamps from `before` days before the value's day to `after` days after it. */
export function timestampsAround(value: ArgumentFacts, before: number, after: number): Range {
  const { min, max } = daysOf(value);
  const day = BigInt(MICROS_PER_DAY);
  return { min: (min - BigInt(before)) * day, max: (max + BigInt(after) + 1n) * day - 1n };
}

export function dayAndTime(value: Operand): Code {
  return list([dayOf(value), timeOf(value)]);
}

/** Redshift's functions read text as a timestamp. */
export function textAsTimestamp(arg: Expr): Expr {
  return arg.type.kind === 'varchar' ? castTo(arg, TIMESTAMP) : arg;
}

/** An untyped literal would take the first overload, DATE, and lose its time of day. */
export function untypedAsTimestamp(arg: Expr): Expr {
  return adoptType(arg, TIMESTAMP);
}

export function localMoment(arg: Expr): Expr {
  return onSessionClock(untypedAsTimestamp(arg));
}

export const FIRST = (at: number) => at === 0;

/** The same function, some of whose arguments are adjusted before an overload is chosen. */
export function adjusting(
  isAdjusted: (at: number, count: number) => boolean,
  adjust: (arg: Expr) => Expr,
  definition: ScalarFunction,
): ScalarFunction {
  const bind = (args: readonly Expr[]) =>
    definition.bind(args.map((arg, at) => (isAdjusted(at, args.length) ? adjust(arg) : arg)));
  return { ...definition, bind };
}

/** What `routine` makes of a text, such as a zone of its name: once, if the text is constant. */
export function prepared(code: Kernel, routine: Code, text: Operand): Code {
  const cache = code.once('cache', js`new ${rt.Prepared}(${routine})`);
  const made = js`${cache}.of(${spread([text])})`;
  return code.constant('prepared', text.constant ? js`${cache}.latest ?? ${made}` : made);
}

/** An overload's `bind`, which refuses a bad literal at `at` whether or not a row would meet it. */
export function checking(at: number, check: (text: string) => unknown) {
  return (args: readonly Expr[], call: (args: readonly Expr[]) => Expr): Expr => {
    const text = writtenText(args[at]);
    if (text !== undefined) check(text);
    return call(args);
  };
}

export function takesUnit(args: readonly Expr[], count: number): boolean {
  return args.length === count && args[0].type.kind === 'varchar';
}

/** The choice that the name of a unit stands for, or null if the name is NULL. */
export function chosenBy<Choice>(
  caller: string,
  unit: Expr,
  choices: ReadonlyMap<string, Choice>,
): Choice | null {
  if (unit.kind !== 'literal') {
    throw new ShoalError('featureNotSupported', `the unit of ${caller} must be a constant`);
  }
  if (unit.value === null) return null;
  const word = String(unit.value).toLowerCase();
  const chosen = choices.get(timeUnitNamed(word) ?? word);
  if (chosen) return chosen;
  throw new ShoalError('invalidParameterValue', `${caller} has no unit "${word}"`, {
    hint: didYouMean(word, choices.keys()),
  });
}
