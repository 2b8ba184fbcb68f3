// Figures that are worked out from a profile, for the text tree, the system views and the console
// alike. A step's rates and ratios are among its counters already. A browser can take this file.

import { FUNNEL } from '../../shared/task/counter-names.ts';
import type { QueryProfile, SegmentProfile, StepProfile } from './document.ts';

export const CAUSES: Readonly<Record<(typeof FUNNEL)[number], string>> = {
  RowsKeyRangeFiltered: 'sort key',
  RowsStatsFiltered: 'statistics',
  RowsBloomFilterFiltered: 'Bloom filters',
  RowsDictFiltered: 'dictionaries',
  RowsBitmapIndexFiltered: 'bitmap indexes',
  RowsDelFiltered: 'deletes',
  RowsNotReached: 'an early stop',
  RowsVectorPredFiltered: 'the filter',
  RowsPushedCondFiltered: 'join filters',
};

export const CODE_ORIGINS = { compiled: 'compiled', memory: 'reused', redis: 'reused from Redis' };

interface FunnelStage {
  readonly counter: string;
  /** Completes "dropped by". */
  readonly cause: string;
  readonly dropped: number;
  readonly left: number;
}

export interface Funnel {
  readonly total: number;
  /** Those that apply to the scan, in order, whether or not they dropped a row. */
  readonly stages: readonly FunnelStage[];
  readonly returned: number;
}

/** From all of a scan's rows to those that it returned. Undefined unless it is a scan that ran. */
export function scanFunnel({ kind, counters }: StepProfile): Funnel | undefined {
  const returned = counters.RowsReturned ?? counters.RowsRead;
  if (kind !== 'scan' || returned === undefined) return undefined;
  const applied = FUNNEL.filter((counter) => counter in counters);
  const total = applied.reduce((rows, counter) => rows + counters[counter], returned);
  let left = total;
  const stages = applied.map((counter) => {
    left -= counters[counter];
    return { counter, cause: CAUSES[counter], dropped: counters[counter], left };
  });
  return { total, stages, returned };
}

/** Of all the statement's segments: time summed over slices, not wall time. */
function totalActiveMs({ plans }: QueryProfile): number {
  return plans.flatMap((plan) => plan.segments).reduce((sum, { activeMs }) => sum + activeMs, 0);
}

interface SegmentFigures {
  /** Wall time, from its first slice's start to its last one's end. Undefined if none had work. */
  readonly span?: { readonly startMs: number; readonly endMs: number };
  readonly meanSliceMs: number;
  readonly maxSliceMs: number;
  /** Its part of `totalActiveMs`, from 0 to 1. */
  readonly share: number;
}

export function segmentFigures(segment: SegmentProfile, profile: QueryProfile): SegmentFigures {
  const { slices, sliceCount, activeMs, maxSliceMs } = segment;
  const startMs = Math.min(...slices.map((slice) => slice.startMs));
  const endMs = Math.max(...slices.map((slice) => slice.endMs));
  return {
    span: slices.length > 0 ? { startMs, endMs } : undefined,
    meanSliceMs: activeMs / Math.max(sliceCount, 1),
    maxSliceMs,
    share: activeMs / (totalActiveMs(profile) || 1),
  };
}
