import { defined } from '../../../shared/errors/assert.ts';
import { containsRange, rangeOfType, SAFE_RANGE } from '../../../shared/types/range.ts';
import type { SqlType } from '../../../shared/types/sql-type.ts';
import { definitionOf } from '../../functions/registry.ts';
import type { TermOf } from '../../specialize/descriptor.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { typeLiteral } from './constants.ts';
import { convert, type Scalar } from './scalar.ts';
import { allValid, anyValid, assignValue, declareValue, pin, type Value } from './value.ts';

type Operand = Value & { readonly stored: boolean };

export function checkExact(code: Kernel, value: Code): void {
  code.when(js`Math.abs(${value}) > ${Number.MAX_SAFE_INTEGER}`, () => {
    code.run(js`${rt.missExactness}()`);
  });
}

function checkOverflow(
  code: Kernel,
  { class: valueClass, parts: [value] }: Scalar,
  type: SqlType,
): void {
  const range = defined(rangeOfType(type), 'range of an exact type');
  const isBigInt = valueClass === 'int128';
  if (!isBigInt && containsRange(range, SAFE_RANGE)) return;
  const [min, max] = isBigInt ? [range.min, range.max] : [Number(range.min), Number(range.max)];
  code.when(js`!(${value} >= ${min} && ${value} <= ${max})`, () => {
    code.run(js`${rt.failOutOfRange}(${typeLiteral(type)})`);
  });
}

function callOnScalars(code: Kernel, term: TermOf<'call'>, values: readonly Operand[]): Value {
  const args = values.map((value, index) => ({
    ...value,
    type: term.argTypes[index],
    constant: term.args[index].op === 'constant',
  }));
  const site = { code, args, result: term.result, wide: term.wide };
  const definition = definitionOf(term.name);
  const emitted = defined(definition.emit?.(site), `code for ${term.name}`);
  const result = pin(code, { class: emitted.class, parts: emitted.parts });
  if (term.overflows) checkOverflow(code, result, term.overflows);
  if (term.guessed) checkExact(code, result.parts[0]);
  const { parts } = convert(result, term.class);
  // A piece of an argument lies in the same bytes.
  const words = values.find((value) => value.words && value.parts[0] === parts[0])?.words;
  return {
    class: term.class,
    parts,
    words,
    valid: definition.givesNull ? emitted.valid : undefined,
  };
}

/** A function's code runs only if its result is not NULL. */
export function callFunction(code: Kernel, term: TermOf<'call'>, args: readonly Operand[]): Value {
  const valid = definitionOf(term.name).skipsNulls ? anyValid(args) : allValid(args);
  if (!valid) return callOnScalars(code, term, args);
  const result = declareValue(code, term);
  let words: Value['words'];
  code.when(valid, () => {
    const value = callOnScalars(code, term, args);
    assignValue(code, result, value);
    words = value.words;
  });
  return { ...result, words };
}
