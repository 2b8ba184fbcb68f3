import { type Rule, sortBy } from '../remedies.ts';
import { isScan } from '../run.ts';
import { MAX_ESTIMATED_SHARE, MAX_KEPT_SHARE, readInVain, wouldSkip } from '../skipping.ts';
import { count } from '../words.ts';

export const unsortedJoin: Rule = (step, run) => {
  if (!isScan(step)) return undefined;
  const read = readInVain(step);
  if (read === undefined) return undefined;
  const { joinFilters, source } = step.scan;
  const { RowsReturned: kept, RowsPushedCondFiltered: dropped = 0 } = step.counters;
  const keptShare = kept / (kept + dropped);
  if (!(keptShare <= MAX_KEPT_SHARE)) return undefined;

  const [best] = joinFilters
    .flatMap(({ column, join, hasBounds, distinctValues = 0 }) => {
      const keys = run.step(run.step(join)?.join?.build)?.exchange?.rows ?? Infinity;
      const share = joinFilters.length === 1 ? keptShare : keys / distinctValues;
      const pays = hasBounds && share <= MAX_ESTIMATED_SHARE && wouldSkip(keys, share, read);
      return pays ? { column, share } : [];
    })
    .sort((a, b) => a.share - b.share);
  const remedy = best && sortBy(step, best.column, run);
  if (!remedy) return undefined;
  const event = `A join on ${best.column} needed ${count(kept)} rows of ${source}, but the scan had to read ${count(read)}.`;
  return { event, ...remedy };
};
