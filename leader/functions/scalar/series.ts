import {
  BIGINT,
  INTEGER,
  INTERVAL,
  isMoment,
  isTimestamp,
  type SqlType,
  TIMESTAMP,
  TIMESTAMPTZ,
} from '../../../shared/types/sql-type.ts';
import { js, list, rt } from '../../codegen/fragments/code.ts';
import { asBigInt } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo, coerceTo, isUntyped, unify } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { builtNested } from '../nested-emitters.ts';
import type { Heading } from '../overloads.ts';
import { checkSeriesStep } from '../session-zone.ts';
import { isExactNumeric } from '../type-rules.ts';
import { listType } from './constructors.ts';

/** Start, stop and step, with the defaults filled in. Undefined if they make no series. */
export function seriesArguments(name: string, args: readonly Expr[]): Expr[] | undefined {
  const isTime = ({ type }: Expr) => isMoment(type) || type.kind === 'interval';
  const isNumber = (arg: Expr) => isUntyped(arg) || isExactNumeric(arg.type);
  if (args.length === 3 && args.some(isTime)) {
    const type = args.some((arg) => arg.type.kind === 'timestamptz') ? TIMESTAMPTZ : TIMESTAMP;
    const bound = (arg: Expr) => (isTimestamp(arg.type) ? castTo : coerceTo)(arg, type);
    return [bound(args[0]), bound(args[1]), checkSeriesStep(type, coerceTo(args[2], INTERVAL))];
  }
  if (args.length < 1 || args.length > 3 || !args.every(isNumber)) return undefined;
  const counter: SqlType = name === 'range' || args.every(isUntyped) ? BIGINT : INTEGER;
  const bounds = args.length === 1 ? [literal(0n, counter), ...args] : args;
  return unify([...bounds, literal(1n, counter)], name).slice(0, 3);
}

function series(heading: Heading, inclusive: boolean): ScalarFunction {
  const { name } = heading;
  return {
    ...heading,
    canFail: true,
    bind(written) {
      const args = seriesArguments(name, written);
      return args && { kind: 'call', name, args, type: listType(args[0].type) };
    },
    emit({ code, args: [start, stop, step] }) {
      const bounds = js`{ start: ${asBigInt(start)}, stop: ${asBigInt(stop)}, inclusive: ${inclusive} }`;
      return builtNested(code, (writer) =>
        code.run(
          step.class === 'interval'
            ? js`${rt.writeTimeSeries}(${writer}, ${bounds}, ${list(step.parts)})`
            : js`${rt.writeSeries}(${writer}, ${bounds}, ${asBigInt(step)})`,
        ),
      );
    },
  };
}

export const SERIES = [
  series(
    {
      name: 'generate_series',
      usage: 'generate_series([start, ]stop[, step])',
      summary:
        'The list of exact numbers or timestamps from `start` (0) to `stop`. At most 10,000,000.',
    },
    true,
  ),
  series(
    { name: 'range', usage: 'range([start, ]stop[, step])', summary: 'The same without `stop`.' },
    false,
  ),
];
