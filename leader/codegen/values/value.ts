import type { Shape, ValueClass } from '../../../shared/types/value-class.ts';
import type { Block } from '../fragments/block.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import { convert, type Scalar } from './scalar.ts';

/** A scalar or NULL. `valid` is 0 or 1; under a NULL the parts are arbitrary, but safe to read. */
export interface Value extends Scalar {
  readonly valid?: Code;
}

function blankParts(valueClass: ValueClass): Code[] {
  switch (valueClass) {
    case 'int64':
      return [js`0`, js`0`];
    case 'int128':
      return [js`0n`];
    case 'text':
      return [rt.NO_BYTES, js`0`, js`0`];
    case 'interval':
      return [js`0`, js`0`, js`0`];
    default:
      return [js`0`];
  }
}

export function nullValue(valueClass: ValueClass): Value {
  return { class: valueClass, parts: blankParts(valueClass), valid: js`0` };
}

export function booleanValue(bit: Code, valid?: Code): Value {
  return { class: 'int8', parts: [bit], valid };
}

export function validBit(value: Value): Code {
  return value.valid ?? js`1`;
}

/** Whether none of the values is NULL; undefined if none can be. */
export function allValid(values: readonly Value[]): Code | undefined {
  const bits = values.flatMap((value) => value.valid ?? []);
  return bits.length > 0 ? bits.reduce((a, b) => js`${a} & ${b}`) : undefined;
}

/** Whether some value is not NULL; undefined if one never is. */
export function anyValid(values: readonly Value[]): Code | undefined {
  if (values.some((value) => !value.valid)) return undefined;
  return values.map(validBit).reduce((a, b) => js`${a} | ${b}`);
}

export function isTrue({ parts: [bit], valid }: Value): Code {
  return valid ? js`${valid} & ${bit}` : bit;
}

export function isFalse({ parts: [bit], valid }: Value): Code {
  return valid ? js`${valid} & (${bit} ^ 1)` : js`${bit} ^ 1`;
}

export function whenValid(code: Block, values: readonly Value[], body: () => void): void {
  const valid = allValid(values);
  if (valid) code.when(valid, body);
  else body();
}

/** Evaluates each part once, so that it may be used many times. */
export function pin(code: Block, value: Value): Value {
  const once = (part: Code) => (part.tight ? part : code.constant('value', part));
  return {
    class: value.class,
    parts: value.parts.map(once),
    words: value.words,
    valid: value.valid && once(value.valid),
  };
}

/** Variables for a value that branches will assign. It starts as NULL, if it can be. */
export function declareValue(code: Block, shape: Shape): Value {
  return {
    class: shape.class,
    parts: blankParts(shape.class).map((part) => code.variable('result', part)),
    valid: shape.nullable ? code.variable('valid', 0) : undefined,
  };
}

export function assignValue(code: Block, target: Value, value: Value): void {
  const { parts } = convert(value, target.class);
  for (const [index, part] of parts.entries()) code.assign(target.parts[index], part);
  if (target.valid) code.assign(target.valid, validBit(value));
}
