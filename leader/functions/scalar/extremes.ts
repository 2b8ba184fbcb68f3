import { type Range, rangeOfValues } from '../../../shared/types/range.ts';
import { isExact, isFloat } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { convert, type Scalar } from '../../codegen/values/scalar.ts';
import type { Expr } from '../../plan/expr.ts';
import { unify } from '../coerce.ts';
import type { CallSite, CompiledType, ScalarFunction } from '../definition.ts';
import { type Heading, rangeOf } from '../overloads.ts';

/** NULLs are skipped by putting another argument in their place, which changes no extreme. */
function withoutNulls(args: readonly Expr[]): Expr[] {
  const isPresent = (arg: Expr) => arg.kind === 'literal' && arg.value !== null;
  const present = args.find(isPresent);
  return args.map((arg) => {
    if (isPresent(arg)) return arg;
    const others = present ? [present] : args.filter((other) => other !== arg);
    return { kind: 'coalesce', args: [arg, ...others], type: arg.type };
  });
}

function isAbove(type: CompiledType, a: readonly Code[], b: readonly Code[]): Code {
  if (isExact(type)) return js`${a[0]} > ${b[0]}`;
  if (isFloat(type)) return js`${a[0]} > ${b[0]} || Number.isNaN(${a[0]})`;
  const order = type.kind === 'varchar' ? rt.orderText : rt.orderIntervals;
  return js`${order}(${list([...a, ...b])}) > 0`;
}

function emitExtreme({ code, args, result, wide }: CallSite, keep: keyof Range): Scalar {
  const [first, ...rest] = args.map((arg) =>
    isExact(result) ? convert(arg, wide ? 'int128' : 'int53') : arg,
  );
  const best = first.parts.map((part) => code.variable('best', part));
  for (const { parts } of rest) {
    code.when(keep === 'max' ? isAbove(result, parts, best) : isAbove(result, best, parts), () => {
      for (const [at, variable] of best.entries()) code.assign(variable, parts[at]);
    });
  }
  return { class: first.class, parts: best };
}

function extreme(heading: Heading, keep: keyof Range): ScalarFunction {
  const { name } = heading;
  return {
    ...heading,
    canFail: false,
    bind(args) {
      const alike = unify(args, name.toUpperCase());
      if (alike.length <= 1) return alike.at(0);
      return { kind: 'call', name, args: withoutNulls(alike), type: alike[0].type };
    },
    range(args) {
      const bound = (end: keyof Range) => rangeOfValues(args.map((arg) => rangeOf(arg)[end]))[keep];
      return args[0].range && { min: bound('min'), max: bound('max') };
    },
    emit: (site) => emitExtreme(site, keep),
  };
}

export const EXTREMES = [
  extreme(
    { name: 'greatest', usage: 'greatest(a, b, ...)', summary: 'The largest that is not NULL.' },
    'max',
  ),
  extreme(
    { name: 'least', usage: 'least(a, b, ...)', summary: 'The smallest that is not NULL.' },
    'min',
  ),
];
