import type { StepProfile } from '../../profile/document.ts';
import { command, type Rule } from '../remedies.ts';
import { isScan, type Run, type ScanStep } from '../run.ts';
import { count } from '../words.ts';

const MIN_FACTOR = 10;
const MIN_ROWS = 50_000;
/** Statistics are stale once they count this share of rows more or fewer than the table has. */
const MIN_STALE_SHARE = 0.1;

/** Fresh statistics err too, as on columns that go together, but ANALYZE would not mend that. */
export const misestimate: Rule = (step, run) => {
  if (!run.succeeded || !hasFarEstimate(step)) return undefined;
  const scans = run.plan.steps.filter(isScan).filter((scan) => run.above(scan).includes(step));
  const stale = scans.filter(isStale);
  if (stale.length === 0 || !isComparable(step, scans, run)) return undefined;
  // An error that comes from below is reported there.
  const isInherited = scans.some((scan) => {
    const above = run.above(scan);
    const between = above.slice(0, above.indexOf(step));
    return between.some((each) => hasFarEstimate(each) && isComparable(each, [scan], run));
  });
  if (isInherited) return undefined;
  const { label, estimatedRows = 0, actualRows = 0 } = step;
  const tables = [...new Set(stale.map(({ scan }) => scan.source))].join(' and ');
  return {
    event: `${label} gave ${count(actualRows)} rows, against an estimate of ${count(estimatedRows)}.`,
    solution: `The statistics of ${tables} are out of date. Gather them again.`,
    fixes: stale.flatMap(({ scan: { layout } }) => (layout ? command('ANALYZE', layout) : [])),
  };
};

function hasFarEstimate({ kind, aggregate, estimatedRows, actualRows }: StepProfile): boolean {
  const isEstimated = kind === 'filter' || kind === 'join' || aggregate?.phase === 'final';
  if (!isEstimated || estimatedRows === undefined || actualRows === undefined) return false;
  const [fewer, more] = [Math.min(estimatedRows, actualRows), Math.max(estimatedRows, actualRows)];
  return more >= MIN_ROWS && more >= fewer * MIN_FACTOR;
}

function isStale({ scan: { layout, sourceRows } }: ScanStep): boolean {
  return !!layout && Math.abs(layout.analyzedRows - sourceRows) >= sourceRows * MIN_STALE_SHARE;
}

/** An estimate is for one whole run, without the keys of the joins above it. */
function isComparable(step: StepProfile, scans: readonly ScanStep[], run: Run): boolean {
  const above = run.above(step);
  if (above.some(({ kind }) => kind === 'recursive')) return false;
  if ((step.actualRows ?? 0) > (step.estimatedRows ?? 0)) return true;
  if (scans.some(({ counters }) => counters.RowsNotReached > 0)) return false;
  const filtering = scans.flatMap(({ scan }) => scan.joinFilters.map(({ join }) => join));
  return !above.some(({ kind, id }) => kind === 'limit' || filtering.includes(id));
}
