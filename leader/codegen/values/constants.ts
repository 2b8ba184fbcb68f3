import type { SqlType } from '../../../shared/types/sql-type.ts';
import type { ValueClass } from '../../../shared/types/value-class.ts';
import type { ConstantIndex } from '../../specialize/descriptor.ts';
import { type Code, js, rt, word } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import type { Scalar } from './scalar.ts';

export function constantAt(index: ConstantIndex): Code {
  return js`constants[${index}]`;
}

function constantParts(code: Kernel, datum: Code, valueClass: ValueClass): Code[] {
  const once = (part: Code) => code.once('constant', part);
  switch (valueClass) {
    case 'text': {
      const bytes = once(js`${rt.bytesOfDatum}(${datum})`);
      return [bytes, js`0`, once(js`${bytes}.length`)];
    }
    case 'interval':
      return [js`${datum}.months`, js`${datum}.days`, js`${datum}.micros`].map(once);
    case 'int64':
      return [js`${rt.lowLimb}(${datum})`, js`${rt.highLimb}(${datum})`].map(once);
    case 'int128':
      return [once(datum)];
    default:
      return [once(js`Number(${datum})`)];
  }
}

/** Unpacks a literal or parameter once per run. */
export function loadConstant(code: Kernel, index: ConstantIndex, valueClass: ValueClass): Scalar {
  return { class: valueClass, parts: constantParts(code, constantAt(index), valueClass) };
}

export function typeLiteral(type: SqlType): Code {
  if (type.kind !== 'decimal') return js`{ kind: ${word(type.kind)} }`;
  return js`{ kind: "decimal", precision: ${type.precision}, scale: ${type.scale} }`;
}
