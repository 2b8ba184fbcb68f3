import {
  DOUBLE,
  decimal,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  VARCHAR,
} from '../types/sql-type.ts';
import type { TypeChoices } from './remote.ts';

/** The product of two such numbers still has 18 digits before its point. */
const USUAL_SCALE = 10;

/**
 * The type of a NUMERIC that may hold more than a DECIMAL can. Most hold everyday numbers, which
 * must not sort as text; a value that does not fit is an error.
 */
export function wideNumericType({ numeric }: TypeChoices, declaredScale = USUAL_SCALE): SqlType {
  const choice = numeric ?? Math.min(Math.max(declaredScale, 0), USUAL_SCALE);
  if (typeof choice === 'number') return decimal(MAX_DECIMAL_PRECISION, choice);
  return choice === 'text' ? VARCHAR : DOUBLE;
}
