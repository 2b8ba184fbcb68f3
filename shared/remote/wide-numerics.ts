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
 * The type of a NUMERIC that may hold more than a DECIMAL can. One with no precision mostly holds
 * everyday numbers, and one that declares a great precision is taken at its word.
 */
export function wideNumericType(hasPrecision: boolean, { numeric }: TypeChoices): SqlType {
  const choice = numeric ?? (hasPrecision ? 'text' : USUAL_SCALE);
  if (typeof choice === 'number') return decimal(MAX_DECIMAL_PRECISION, choice);
  return choice === 'text' ? VARCHAR : DOUBLE;
}
