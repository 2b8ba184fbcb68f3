import { NEVER, type Predicate } from '../../shared/pruning/predicate.ts';
import type { ScanRequest } from './scan.ts';

/** That a row lies within the range of every join's keys. */
export function withinKeyRanges(keyed: ScanRequest['keyed']): Predicate {
  const args = keyed.flatMap(({ column, filter }): Predicate[] => {
    if (filter.keys === 0) return [NEVER];
    if (!Number.isFinite(filter.min) || !Number.isFinite(filter.max)) return [];
    return [
      { kind: 'compare', term: { column }, op: '>=', value: BigInt(filter.min) },
      { kind: 'compare', term: { column }, op: '<=', value: BigInt(filter.max) },
    ];
  });
  return { kind: 'and', args };
}
