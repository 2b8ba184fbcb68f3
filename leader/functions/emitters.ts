// Shapes of code that many functions generate.

import { MICROS_PER_DAY } from '../../shared/types/calendar.ts';
import { isExact, isFloat } from '../../shared/types/sql-type.ts';
import type { ValueClass } from '../../shared/types/value-class.ts';
import { type Code, type Hole, js, list, rt, word } from '../codegen/fragments/code.ts';
import type { Kernel } from '../codegen/fragments/module.ts';
import { constantAt } from '../codegen/values/constants.ts';
import {
  asBigInt,
  asNumber,
  asText,
  bigintScalar,
  convert,
  intervalScalar,
  numberScalar,
  type Scalar,
  textScalar,
} from '../codegen/values/scalar.ts';
import { assignValue, declareValue, type Value } from '../codegen/values/value.ts';
import type { CallSite, CompiledType, Operand } from './definition.ts';

/** The operands as a runtime routine takes them: text and intervals in parts, the rest as numbers. */
export function spread(operands: readonly Operand[]): Code {
  return list(operands.flatMap((each) => (isExact(each.type) ? [asNumber(each)] : each.parts)));
}

/** An emitter that hands the arguments to a routine that gives a number. */
export function calling(routine: Code): (site: CallSite) => Scalar {
  return ({ args }) => numberScalar(js`${routine}(${spread(args)})`);
}

/** An emitter for a formula that reads the same on numbers and on BigInts. */
export function exactly(formula: (...operands: Code[]) => Code): (site: CallSite) => Scalar {
  return ({ args, wide }) =>
    wide
      ? bigintScalar(formula(...args.map(asBigInt)))
      : numberScalar(formula(...args.map(asNumber)));
}

/** A class that holds any result of the call. */
export function resultClass({ result, wide }: CallSite): ValueClass {
  if (isExact(result)) return wide ? 'int128' : 'int53';
  if (isFloat(result)) return 'float64';
  return result.kind === 'interval' ? 'interval' : 'text';
}

export function truthScalar(condition: Code): Scalar {
  return numberScalar(js`${condition} ? 1 : 0`);
}

/** Text that `write` appends to a buffer of this call site's own. */
export function builtText(code: Kernel, write: (buffer: Code) => void): Scalar {
  const buffer = code.once('buffer', js`new ${rt.TextBuffer}()`);
  code.assign(js`${buffer}.length`, 0);
  write(buffer);
  return textScalar({ bytes: js`${buffer}.bytes`, start: js`0`, end: js`${buffer}.length` });
}

/** An emitter that hands a buffer and the arguments to a routine that appends text. */
export function appending(routine: Code): (site: CallSite) => Scalar {
  return ({ code, args }) =>
    builtText(code, (buffer) => code.run(js`${routine}(${buffer}, ${spread(args)})`));
}

/** The bytes that `build` gives where the condition holds, and NULL elsewhere. */
export function textWhen(code: Kernel, condition: Code, build: () => Scalar): Value {
  const result = declareValue(code, { class: 'text', nullable: true });
  code.when(condition, () => assignValue(code, result, build()));
  return result;
}

/** Text as a JavaScript string, for work that bytes will not do for. */
export function decoded(text: Operand): Code {
  return js`${rt.decodeText}(${spread([text])})`;
}

export function encoded(code: Kernel, string: Code): Scalar {
  return builtText(code, (buffer) => code.run(js`${buffer}.appendString(${string})`));
}

export function unpackedInterval(code: Kernel, value: Code): Scalar {
  const interval = code.constant('interval', value);
  return intervalScalar({
    months: js`${interval}.months`,
    days: js`${interval}.days`,
    micros: js`${interval}.micros`,
  });
}

export function bytesDatum(value: Scalar): Code {
  const { bytes, start, end } = asText(value);
  return js`${bytes}.subarray(${start}, ${end})`;
}

export function unpackedBytes(code: Kernel, datum: Code): Scalar {
  const bytes = code.constant('bytes', datum);
  return textScalar({ bytes, start: js`0`, end: js`${bytes}.length` });
}

/** The `SqlType`, for a routine that takes one. A decimal has lost its precision, and has none. */
export function wholeType(code: Kernel, { kind, nested }: CompiledType): Code {
  return code.once('type', nested === undefined ? js`{ kind: ${word(kind)} }` : constantAt(nested));
}

function limbsOf(value: Scalar): Code {
  return list(convert(value, 'int64').parts);
}

/** The day of a date or timestamp. */
export function dayOf(value: Operand): Code {
  if (value.type.kind === 'date') return asNumber(value);
  if (value.type.kind === 'timestamp_ns') return js`${rt.dayOfNanos}(${limbsOf(value)})`;
  return value.class === 'int64'
    ? js`${rt.dayOfLimbs}(${limbsOf(value)})`
    : js`${rt.dayOfTimestamp}(${asNumber(value)})`;
}

/** The microseconds since midnight of a date or timestamp. */
export function timeOf(value: Operand): Code {
  if (value.type.kind === 'date') return js`0`;
  if (value.type.kind === 'timestamp_ns') return js`${rt.timeOfNanos}(${limbsOf(value)})`;
  return value.class === 'int64'
    ? js`${rt.timeOfLimbs}(${limbsOf(value)})`
    : js`${rt.timeOfTimestamp}(${asNumber(value)})`;
}

/** The product is exact well past 2^53, so the narrow form suits a guess. */
export function timestampAt({ wide }: CallSite, day: Code, time: Hole): Scalar {
  return wide
    ? bigintScalar(js`${rt.wideTimestampAt}(${day}, ${time})`)
    : numberScalar(js`${day} * ${MICROS_PER_DAY} + ${time}`);
}
