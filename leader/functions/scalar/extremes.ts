import { unionRange } from '../../../shared/types/range.ts';
import { isExact, isFloat } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { convert, type Scalar } from '../../codegen/values/scalar.ts';
import { assignValue, declareValue, validBit, whenValid } from '../../codegen/values/value.ts';
import { unify } from '../coerce.ts';
import type { CallSite, CompiledType, ScalarFunction } from '../definition.ts';
import { type Heading, rangeOf } from '../overloads.ts';

type Beats = (type: CompiledType, challenger: Scalar, best: Scalar) => Code;

const isAbove: Beats = (type, { parts: a }, { parts: b }) => {
  if (isExact(type)) return js`${a[0]} > ${b[0]}`;
  if (isFloat(type)) return js`${a[0]} > ${b[0]} || Number.isNaN(${a[0]})`;
  const order = type.kind === 'interval' ? rt.orderIntervals : rt.orderText;
  return js`${order}(${list([...a, ...b])}) > 0`;
};

const isBelow: Beats = (type, a, b) => isAbove(type, b, a);

function emitExtreme({ code, args, result, wide }: CallSite, beats: Beats): Scalar {
  const exactClass = wide ? 'int128' : 'int53';
  const best = declareValue(code, {
    class: isExact(result) ? exactClass : args[0].class,
    nullable: true,
  });
  for (const arg of args) {
    whenValid(code, [arg], () => {
      const challenger = convert(arg, best.class);
      const wins = js`!${validBit(best)} || ${beats(result, challenger, best)}`;
      code.when(wins, () => assignValue(code, best, challenger));
    });
  }
  return best;
}

function extreme(heading: Heading, beats: Beats): ScalarFunction {
  const { name } = heading;
  return {
    ...heading,
    canFail: false,
    skipsNulls: true,
    bind(args) {
      const alike = unify(args, name.toUpperCase());
      return alike.length > 1 ? { kind: 'call', name, args: alike, type: alike[0].type } : alike[0];
    },
    range: (args) => args.map(rangeOf).reduce(unionRange),
    emit: (site) => emitExtreme(site, beats),
  };
}

export const EXTREMES = [
  extreme(
    { name: 'greatest', usage: 'greatest(a, b, ...)', summary: 'The largest that is not NULL.' },
    isAbove,
  ),
  extreme(
    { name: 'least', usage: 'least(a, b, ...)', summary: 'The smallest that is not NULL.' },
    isBelow,
  ),
];
