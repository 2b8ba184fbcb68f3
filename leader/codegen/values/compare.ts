import { isWide } from '../../../shared/types/value-class.ts';
import type { Comparison } from '../../plan/expr.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import { convert, inWords, type Scalar } from './scalar.ts';
import { allValid, booleanValue, type Value, validBit } from './value.ts';

// Tests give 0 or 1 rather than a boolean, so that they combine and count without a branch.

function inOneClass(left: Scalar, right: Scalar): [Scalar, Scalar] {
  if (!isWide(left.class) && !isWide(right.class)) return [left, right];
  const common = left.class === 'int128' || right.class === 'int128' ? 'int128' : 'int64';
  return [convert(left, common), convert(right, common)];
}

export function equal(left: Scalar, right: Scalar): Code {
  const [{ parts: a, class: valueClass }, { parts: b }] = inOneClass(left, right);
  switch (valueClass) {
    case 'text':
      if (left.words && right.words)
        return js`+${rt.equalWords}(${list([left, right].flatMap(inWords))})`;
      return js`+${rt.equalText}(${list([...a, ...b])})`;
    case 'interval':
      return js`+(${rt.orderIntervals}(${list([...a, ...b])}) === 0)`;
    case 'int64':
      return js`+(${a[0]} === ${b[0]}) & +(${a[1]} === ${b[1]})`;
    case 'float64':
      return js`+(${a[0]} === ${b[0]}) | (+(${a[0]} !== ${a[0]}) & +(${b[0]} !== ${b[0]}))`;
    default:
      return js`+(${a[0]} === ${b[0]})`;
  }
}

export function less(left: Scalar, right: Scalar): Code {
  const [{ parts: a, class: valueClass }, { parts: b }] = inOneClass(left, right);
  switch (valueClass) {
    case 'text':
      return js`+(${rt.orderText}(${list([...a, ...b])}) < 0)`;
    case 'interval':
      return js`+(${rt.orderIntervals}(${list([...a, ...b])}) < 0)`;
    case 'int64':
      return js`+(${a[1]} < ${b[1]}) | (+(${a[1]} === ${b[1]}) & +(${a[0]} >>> 0 < ${b[0]} >>> 0))`;
    case 'float64':
      // NaN is above every number.
      return js`+(${a[0]} < ${b[0]}) | (+(${a[0]} === ${a[0]}) & +(${b[0]} !== ${b[0]}))`;
    default:
      return js`+(${a[0]} < ${b[0]})`;
  }
}

/** Equality in which NULL is a value, as GROUP BY has it. */
export function notDistinct(left: Value, right: Value): Code {
  const bothValid = allValid([left, right]);
  if (!bothValid) return equal(left, right);
  return js`${bothValid} ? ${equal(left, right)} : +(${validBit(left)} === ${validBit(right)})`;
}

export function compareValues(test: Comparison, left: Value, right: Value): Value {
  const valid = allValid([left, right]);
  switch (test) {
    case '=':
      return booleanValue(equal(left, right), valid);
    case '<>':
      return booleanValue(js`${equal(left, right)} ^ 1`, valid);
    case '<':
      return booleanValue(less(left, right), valid);
    case '>':
      return booleanValue(less(right, left), valid);
    case '<=':
      return booleanValue(js`${less(right, left)} ^ 1`, valid);
    case '>=':
      return booleanValue(js`${less(left, right)} ^ 1`, valid);
    case 'notDistinct':
      return booleanValue(notDistinct(left, right));
    case 'distinct':
      return booleanValue(js`${notDistinct(left, right)} ^ 1`);
  }
}
