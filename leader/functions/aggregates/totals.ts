import type { BitFold } from '../../../shared/task/window-spec.ts';
import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  decimal,
  isFloat,
  isInteger,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  scaleOf,
} from '../../../shared/types/sql-type.ts';
import { TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { onlyIf } from '../build-call.ts';
import { adoptType, castTo, coerceTo } from '../coerce.ts';
import { bindCall } from '../registry.ts';
import { type AggregateFunction, type Define, unary } from './definition.ts';

function typeOfSum(type: SqlType): SqlType | undefined {
  if (type.kind === 'smallint' || type.kind === 'integer') return BIGINT;
  if (type.kind === 'bigint' || type.kind === 'decimal') {
    return decimal(MAX_DECIMAL_PRECISION, scaleOf(type));
  }
  if (isFloat(type)) return DOUBLE;
  return type.kind === 'interval' ? type : undefined;
}

export function sum(arg: Expr, define: Define): Expr | undefined {
  const value = adoptType(arg, DOUBLE);
  const type = typeOfSum(value.type);
  return type && define('sum', [value], type);
}

export function average(arg: Expr, define: Define): Expr | undefined {
  const total = sum(arg, define);
  if (!total) return undefined;
  const dividend = total.type.kind === 'interval' ? total : castTo(total, DOUBLE);
  return bindCall('/', [dividend, castTo(define('count', [arg], BIGINT), DOUBLE)]);
}

function bitwise(name: BitFold, summary: string): AggregateFunction {
  return unary({ name, usage: `${name}(x)`, summary }, (arg, define) => {
    const value = adoptType(arg, BIGINT);
    return isInteger(value.type) ? define(name, [value], value.type) : undefined;
  });
}

export const TOTALS: readonly AggregateFunction[] = [
  {
    name: 'count',
    usage: 'count(*), count(x)',
    summary: 'The number of rows, or of values that are not NULL.',
    bind: ({ args }, define) => (args.length > 1 ? undefined : define('count', args, BIGINT)),
  },
  unary(
    {
      name: 'count_if',
      aliases: ['countif'],
      usage: 'count_if(condition)',
      summary: 'The number of rows in which it is true.',
    },
    (arg, define) => define('count', [onlyIf(coerceTo(arg, BOOLEAN), TRUE)], BIGINT),
  ),
  unary(
    {
      name: 'approx_count_distinct',
      usage: 'approx_count_distinct(x), APPROXIMATE count(DISTINCT x)',
      summary: 'The same as `count(DISTINCT x)`: it is exact.',
    },
    (arg, define) => define('count', [arg], BIGINT, true),
  ),
  unary(
    {
      name: 'sum',
      usage: 'sum(x)',
      summary:
        'The total of numbers or intervals: a BIGINT for smaller integers, and a DECIMAL(38) for BIGINT and decimals.',
    },
    sum,
  ),
  unary(
    { name: 'avg', aliases: ['mean'], usage: 'avg(x)', summary: 'The mean: a DOUBLE or interval.' },
    average,
  ),
  unary({ name: 'min', usage: 'min(x)', summary: 'The least value.' }, (arg, define) =>
    define('min', [arg], arg.type),
  ),
  unary({ name: 'max', usage: 'max(x)', summary: 'The greatest value.' }, (arg, define) =>
    define('max', [arg], arg.type),
  ),
  unary(
    {
      name: 'bool_and',
      aliases: ['every'],
      usage: 'bool_and(condition), every(condition)',
      summary: 'Whether it is always true.',
    },
    (arg, define) => define('min', [coerceTo(arg, BOOLEAN)], BOOLEAN),
  ),
  unary(
    { name: 'bool_or', usage: 'bool_or(condition)', summary: 'Whether it is ever true.' },
    (arg, define) => define('max', [coerceTo(arg, BOOLEAN)], BOOLEAN),
  ),
  bitwise('bit_and', 'The bits that all the integers have.'),
  bitwise('bit_or', 'The bits that any has.'),
  bitwise('bit_xor', 'The bits that an odd number of them have.'),
];
