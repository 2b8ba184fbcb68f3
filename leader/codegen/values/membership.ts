import { isNarrow, isWide, type ValueClass } from '../../../shared/types/value-class.ts';
import type { TermOf } from '../../specialize/descriptor.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { constantAt } from './constants.ts';
import { hashScalar } from './hash.ts';
import { asNumber } from './scalar.ts';
import { booleanValue, type Value, validBit } from './value.ts';

function setFor(valueClass: ValueClass): Code {
  if (isNarrow(valueClass)) return rt.NarrowSet;
  if (valueClass === 'int64') return rt.Int64Set;
  return valueClass === 'text' ? rt.TextSet : rt.ValueSet;
}

export function testList(code: Kernel, term: TermOf<'in'>, value: Value): Value {
  const set = code.once('set', js`new ${setFor(value.class)}(${constantAt(term.list)})`);
  const found = code.constant('found', js`${set}.has(${list(value.parts)})`);
  return booleanValue(found, term.listHasNull ? js`${validBit(value)} & ${found}` : value.valid);
}

export function testKeyFilter(code: Kernel, term: TermOf<'keyFilter'>, key: Value): Value {
  const filter = js`keyFilters[${term.filter}]`;
  const bits = code.parameter('bits', js`${filter}.bits`);
  const hashed = js`${hashScalar(key)} >>> ${code.parameter('shift', js`${filter}.shift`)}`;
  const bitAt = (index: Code) => {
    const bit = code.constant('bit', index);
    return js`(${bits}[${bit} >>> 5] >>> (${bit} & 31)) & 1`;
  };
  if (!isNarrow(key.class) && !isWide(key.class))
    return booleanValue(js`${validBit(key)} & ${bitAt(hashed)}`);

  // A wide key rounds only beyond 2^53, outside the range of any bitmap.
  const value = code.constant('key', asNumber(key));
  const min = code.parameter('min', js`${filter}.min`);
  const max = code.parameter('max', js`${filter}.max`);
  const direct = code.parameter('direct', js`+${filter}.direct`);
  const passes = code.variable('passes', 0);
  code.when(js`${value} >= ${min} && ${value} <= ${max}`, () => {
    const index = js`${direct} === 1 ? (${value} - ${min}) | 0 : ${hashed}`;
    code.assign(passes, js`${validBit(key)} & ${bitAt(index)}`);
  });
  return booleanValue(passes);
}
