import { containsRange, type Range, rangeOfType, SAFE_RANGE, signedRange } from './range.ts';
import { isBytes, type SqlType } from './sql-type.ts';

/** Classes of whole numbers, narrowest first. `int53` is an exact integer in a double. */
const EXACT_CLASSES = ['int8', 'int16', 'int32', 'int53', 'int64', 'int128'] as const;

export type ExactClass = (typeof EXACT_CLASSES)[number];

/** How values lie in memory, whatever their SQL type. REAL is held as `float64`, rounded. */
export type ValueClass = ExactClass | 'float64' | 'interval' | 'text';

/** All that compiled code assumes about a column. */
export interface Shape {
  readonly class: ValueClass;
  readonly nullable: boolean;
}

export const CLASS_RANGES: Readonly<Record<ExactClass, Range>> = {
  int8: signedRange(8),
  int16: signedRange(16),
  int32: signedRange(32),
  int53: SAFE_RANGE,
  int64: signedRange(64),
  int128: signedRange(128),
};

export function classOfRange(range: Range): ExactClass {
  return EXACT_CLASSES.find((name) => containsRange(CLASS_RANGES[name], range)) ?? 'int128';
}

/** The narrowest class for `range`, or for every value of the type if none is known. */
export function classOf(type: SqlType, range = rangeOfType(type)): ValueClass {
  if (range) return classOfRange(range);
  if (isBytes(type)) return 'text';
  return type.kind === 'interval' ? 'interval' : 'float64';
}

/** Whether the class is of whole numbers that each fit one JavaScript number. */
export function isNarrow(name: ValueClass): boolean {
  return name === 'int8' || name === 'int16' || name === 'int32' || name === 'int53';
}

export function isWide(name: ValueClass): boolean {
  return name === 'int64' || name === 'int128';
}

const CLASS_ORDER: readonly string[] = Object.keys(CLASS_RANGES);

export function widerClass(a: ValueClass, b: ValueClass): ValueClass {
  return CLASS_ORDER.indexOf(a) >= CLASS_ORDER.indexOf(b) ? a : b;
}
