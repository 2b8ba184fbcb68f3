import {
  cutSeries,
  SERIES_MORSEL_ROWS,
  type SeriesScanSpec,
} from '../../shared/formats/series/scan-spec.ts';
import { ReadAhead, readAheadLimits } from './read-ahead.ts';
import type { Scan, ScanMorsel, ScanRequest } from './scan.ts';

function* morselsOf({ splits, columns }: SeriesScanSpec): Generator<ScanMorsel, undefined> {
  for (const split of splits) {
    let index = 0;
    for (const series of cutSeries(split, SERIES_MORSEL_ROWS)) {
      yield {
        id: `${split.id}.${index++}`,
        wantsReceipt: true,
        rows: series.rows,
        columns: columns.map(() => ({ kind: 'series', series })),
      };
    }
  }
}

/** Makes morsels only as the slices finish others, so that a vast series costs nothing up front. */
export function openSeriesScan(request: ScanRequest<SeriesScanSpec>): Scan {
  const morsels = morselsOf(request.spec);
  const queue: ReadAhead = new ReadAhead(readAheadLimits(request, false), () => {
    while (queue.hasRoom(0)) {
      const morsel = morsels.next().value;
      if (!morsel) return true;
      queue.admit(morsel.id, 0);
      queue.offer(morsel);
    }
    return false;
  });
  return {
    next: () => queue.next(),
    done: (morsel) => queue.retire(morsel.id),
    close: () => queue.close(),
    counters: () => ({}),
  };
}
