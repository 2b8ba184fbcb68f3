import { mayMatch } from '../../shared/pruning/predicate.ts';
import { UNKNOWN_ZONE, zoneOfValue } from '../../shared/pruning/zone.ts';
import type { StoredFile } from '../../shared/storage/storage.ts';
import type { ScanSpec, Split } from '../../shared/task/scan-spec.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { Scan, ScanRequest } from './scan.ts';
import { ScanFilter } from './scan-filter.ts';

interface FileSplit extends Split {
  readonly file: StoredFile;
  readonly rowGroup?: number;
  readonly rowGroups?: number;
}

type FileScanSpec = ScanSpec & { readonly splits: readonly FileSplit[] };

/**
 * Opens a scan without the files whose partition a join has no key for, so they are never opened.
 * `constantOf` gives the value that a column has all through a split's file, if its path tells.
 */
export function skipPartitions<Spec extends FileScanSpec>(
  request: ScanRequest<Spec>,
  constantOf: (split: Spec['splits'][number], column: number) => Datum | undefined,
  open: (request: ScanRequest<Spec>) => Scan,
): Scan {
  const { spec, keyed } = request;
  const filter = new ScanFilter(request);
  const counters: Counters = {};
  const all: readonly (Spec['splits'][number] & FileSplit)[] = spec.splits;
  const splits = all.filter((split) => {
    if (keyed.every(({ column }) => constantOf(split, column) === undefined)) return true;
    const zoneOf = (column: number) => {
      const value = constantOf(split, column);
      return value === undefined ? UNKNOWN_ZONE : zoneOfValue(value);
    };
    if (mayMatch(filter.inFull(), zoneOf)) return true;
    // Of a file that nobody has opened, the weight is a guess.
    const groups = split.rowGroup === undefined ? split.rowGroups : 1;
    if (groups !== undefined) {
      const rowGroups = { NumSegmentTotal: groups, NumSegmentFiltered: groups };
      addCounters(counters, { ...rowGroups, RowsStatsFiltered: split.weight });
    }
    return false;
  });
  if (splits.length === all.length) return open(request);

  const scan = open({ ...request, spec: { ...spec, splits } });
  return {
    next: () => scan.next(),
    done: (morsel, receipt) => scan.done(morsel, receipt),
    close: () => scan.close(),
    counters: () => addCounters(scan.counters(), counters),
    filesRead: scan.filesRead,
  };
}
