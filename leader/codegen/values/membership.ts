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
  const bitAt = (index: Code) => {
    const bit = code.constant('bit', index);
    return js`${validBit(key)} & (${bits}[${bit} >>> 5] >>> (${bit} & 31)) & 1`;
  };
  const passes = code.variable('passes', 0);
  const testHash = () => {
    const hash = code.constant('hash', hashScalar(key));
    const shift = code.parameter('shift', js`${filter}.shift`);
    const hashes = code.parameter('hashes', js`${filter}.hashes`);
    code.when(bitAt(js`${hash} >>> ${shift}`), () =>
      code.assign(passes, js`${rt.mayHaveKeyHash}(${hashes}, ${hash})`),
    );
  };
  if (!isNarrow(key.class) && !isWide(key.class)) {
    testHash();
    return booleanValue(passes);
  }

  // A wide key rounds only beyond 2^53, outside the range of any bitmap.
  const value = code.constant('key', asNumber(key));
  const min = code.parameter('min', js`${filter}.min`);
  const max = code.parameter('max', js`${filter}.max`);
  const direct = code.parameter('direct', js`+${filter}.direct`);
  const testBit = () => code.assign(passes, bitAt(js`(${value} - ${min}) | 0`));
  code.when(js`${value} >= ${min} && ${value} <= ${max}`, () =>
    code.when(js`${direct} === 1`, testBit, testHash),
  );
  return booleanValue(passes);
}
