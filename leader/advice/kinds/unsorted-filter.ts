import { type Rule, sortBy } from '../remedies.ts';
import { isScan } from '../run.ts';
import { MAX_ESTIMATED_SHARE, MAX_KEPT_SHARE, readInVain, wouldSkip } from '../skipping.ts';
import { count } from '../words.ts';

export const unsortedFilter: Rule = (step, run) => {
  if (!isScan(step)) return undefined;
  const read = readInVain(step);
  if (read === undefined) return undefined;
  const kept = read - (step.counters.RowsVectorPredFiltered ?? 0);
  if (kept > read * MAX_KEPT_SHARE) return undefined;
  const best = step.scan.skippable.find(({ estimatedShare, runs, isWholeFilter }) => {
    const share = isWholeFilter ? kept / read : estimatedShare;
    return share <= MAX_ESTIMATED_SHARE && wouldSkip(runs, share, read);
  });
  const remedy = best && sortBy(step, best.column, run);
  if (!remedy) return undefined;
  const event = `A filter on ${best.column} kept ${count(kept)} rows of ${step.scan.source}, but the scan had to read ${count(read)}.`;
  return { event, ...remedy };
};
