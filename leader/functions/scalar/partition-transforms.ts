// Iceberg's transforms, which give the partition that a row of another engine's table belongs in.

import type { Transform } from '../../../shared/formats/iceberg/model.ts';
import { resultType } from '../../../shared/formats/iceberg/transforms.ts';
import { MICROS_PER_HOUR } from '../../../shared/types/calendar.ts';
import { rangeOfType, signedRange } from '../../../shared/types/range.ts';
import { DATE, INTEGER, isExact } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import {
  asBigInt,
  asNumber,
  asText,
  convert,
  numberScalar,
  textScalar,
} from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { callOf } from '../build-call.ts';
import type { Operand, ScalarFunction } from '../definition.ts';
import { dayOf, exactly, timeOf } from '../emitters.ts';
import { rangeOf } from '../overloads.ts';

function bucketCode(value: Operand, count: Code): Code {
  if (value.type.kind === 'decimal') return js`${rt.bucketOfDecimal}(${asBigInt(value)}, ${count})`;
  return isExact(value.type)
    ? js`${rt.bucketOfLong}(${list(convert(value, 'int64').parts)}, ${count})`
    : js`${rt.bucketOfBytes}(${list(value.parts)}, ${count})`;
}

const bucket: ScalarFunction = {
  name: 'iceberg_bucket',
  usage: 'iceberg_bucket(x, count)',
  summary: 'The bucket that the value hashes to.',
  canFail: false,
  bind: () => undefined,
  range: ([, count]) => ({ min: 0n, max: rangeOf(count).max }),
  emit: ({ args: [value, count] }) => numberScalar(bucketCode(value, asNumber(count))),
};

const roundDown = exactly(
  (value, width) => js`${value} - (${value} % ${width} + ${width}) % ${width}`,
);

const truncate: ScalarFunction = {
  name: 'iceberg_truncate',
  usage: 'iceberg_truncate(x, width)',
  summary: 'The multiple of the width at or below a number, or the start of text or a blob.',
  canFail: ([type]) => isExact(type),
  bind: () => undefined,
  range: ([{ range }, width]) => range && { ...range, min: range.min - rangeOf(width).max },
  emit(site) {
    const [value, width] = site.args;
    if (isExact(value.type)) return roundDown(site);
    const { bytes, start, end } = asText(value);
    const cut =
      value.type.kind === 'varchar'
        ? js`${rt.skipForward}(${bytes}, ${start}, ${end}, ${asNumber(width)})`
        : js`Math.min(${start} + ${asNumber(width)}, ${end})`;
    return textScalar({ bytes, start, end: site.code.constant('end', cut) });
  },
};

function period(unit: string, count: (moment: Operand) => Code): ScalarFunction {
  // Of the hours that timestamps span, not all fit an INTEGER.
  const canFail = unit === 'hour';
  return {
    name: `iceberg_${unit}`,
    usage: `iceberg_${unit}(x)`,
    summary: `The ${unit} of a date or timestamp in UTC, counted from 1970.`,
    canFail,
    bind: () => undefined,
    range: () => (unit === 'day' ? rangeOfType(DATE) : signedRange(canFail ? 40 : 32)),
    emit: ({ args: [moment] }) => numberScalar(count(moment)),
  };
}

export const PARTITION_TRANSFORMS = [
  bucket,
  truncate,
  period('year', (moment) => js`Math.floor(${rt.monthsSinceEpoch}(${dayOf(moment)}) / 12)`),
  period('month', (moment) => js`${rt.monthsSinceEpoch}(${dayOf(moment)})`),
  period('day', dayOf),
  period(
    'hour',
    (moment) => js`${dayOf(moment)} * 24 + Math.floor(${timeOf(moment)} / ${MICROS_PER_HOUR})`,
  ),
];

/** The transform must be a known one, and not `void`. */
export function transformed(value: Expr, transform: Transform): Expr {
  if (transform.kind === 'identity') return value;
  const args = [value];
  if (transform.kind === 'bucket') args.push(literal(BigInt(transform.count), INTEGER));
  if (transform.kind === 'truncate') args.push(literal(BigInt(transform.width), INTEGER));
  return callOf({ name: `iceberg_${transform.kind}` }, args, resultType(transform, value.type));
}
