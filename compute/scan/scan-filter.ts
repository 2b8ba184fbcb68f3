import { ALWAYS, type Predicate } from '../../shared/pruning/predicate.ts';
import { beats, compareKeys } from '../../shared/pruning/top-bound.ts';
import type { Zone } from '../../shared/pruning/zone.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { ScanRequest } from './scan.ts';

/** So few keys are sorted in less time than a cached row group takes to scan. */
const FEW_KEYS = 1024;

/** All that a row must satisfy to matter: the query's filters, its joins' keys, a Top-N's bound. */
export class ScanFilter {
  /** The query's filters. */
  readonly known: Predicate;
  private bound: Datum | undefined;
  private glance: Predicate | undefined;

  constructor(private readonly request: ScanRequest) {
    this.known = request.hints.filter?.predicate ?? ALWAYS;
  }

  /** For rows that cost no reading: what the leader could not know, but for large sets of keys. */
  atAGlance(withKnown: boolean): Predicate {
    this.glance ??= this.learnt(FEW_KEYS);
    return withKnown ? { kind: 'and', args: [this.known, this.glance] } : this.glance;
  }

  inFull(): Predicate {
    return { kind: 'and', args: [this.known, this.learnt()] };
  }

  /** A guess at the share of rows that the segment's first step lets through. */
  passRate(): number {
    const { hints, keyed } = this.request;
    const { passRate = 1, tableRows = 1 } = hints.filter ?? {};
    return keyed.reduce(
      (rate, { keys }) => rate * Math.min(1, keys.filter.keys / tableRows),
      passRate,
    );
  }

  /** Takes in the key of the last row of some slice's full Top-N. */
  tighten(bound: Datum): void {
    const { top } = this.request.hints;
    if (top && (this.bound === undefined || compareKeys(bound, this.bound, top) < 0)) {
      this.bound = bound;
      this.glance = undefined;
    }
  }

  /** What the Top-N would still want if it were filled from rows of this zone. */
  afterFilling(zoneOf: (column: number) => Zone): Predicate {
    const { top } = this.request.hints;
    const last = top && (top.descending ? zoneOf(top.column).min : zoneOf(top.column).max);
    return top && last !== undefined ? beats(last, top) : ALWAYS;
  }

  /** What the leader could not know. */
  learnt(mostKeys = Infinity): Predicate {
    const { spec, hints, keyed, exactKeyLimit } = this.request;
    const args = keyed.map(({ column, keys }) =>
      keys.filter.keys <= mostKeys
        ? keys.inFull(column, spec.columns[column].type, exactKeyLimit)
        : keys.atAGlance(column),
    );
    if (hints.top && this.bound !== undefined) args.push(beats(this.bound, hints.top));
    return { kind: 'and', args };
  }
}
