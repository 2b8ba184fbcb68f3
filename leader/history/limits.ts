import { type PackedStatement, sizeOf } from './known-statement.ts';

export interface HistoryLimits {
  readonly statements: number;
  readonly bytes: number;
}

export const DEFAULT_LIMITS: HistoryLimits = { statements: 1000, bytes: 32 * 2 ** 20 };

/** Of statements in the order that they ended. */
export function newestWithin(all: readonly PackedStatement[], limits: HistoryLimits) {
  let first = all.length;
  for (let bytes = 0; first > 0 && all.length - first < limits.statements; first--) {
    bytes += sizeOf(all[first - 1]);
    if (bytes > limits.bytes) break;
  }
  return all.slice(first);
}
