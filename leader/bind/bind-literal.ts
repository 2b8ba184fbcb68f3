import { parseDatum } from '../../shared/types/parse.ts';
import { decimalTypeOf } from '../../shared/types/parse-number.ts';
import {
  BIGINT,
  DOUBLE,
  INTEGER,
  MAX_DECIMAL_PRECISION,
  VARCHAR,
} from '../../shared/types/sql-type.ts';
import { CLASS_RANGES } from '../../shared/types/value-class.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';

const SHORT_INTEGER = /^-?\d{1,19}$/;
const PAST_DECIMAL = new RegExp(`e|^-?0*[1-9]\\d{${MAX_DECIMAL_PRECISION}}`, 'i');

export function untypedLiteral(value: string | null): Expr {
  return { kind: 'literal', value, type: VARCHAR, untyped: true };
}

/** The first of INTEGER, BIGINT and DECIMAL that holds the number; with an exponent, DOUBLE. */
export function numberLiteral(text: string): Expr {
  if (SHORT_INTEGER.test(text)) {
    const value = BigInt(text);
    const { int32, int64 } = CLASS_RANGES;
    if (int32.min <= value && value <= int32.max) return literal(value, INTEGER);
    if (int64.min <= value && value <= int64.max) return literal(value, BIGINT);
  }
  const type = PAST_DECIMAL.test(text) ? DOUBLE : decimalTypeOf(text);
  return literal(parseDatum(text, type), type);
}
