import { MAX_RANGE_JOIN_BINS } from '../../optimize/rules/bin-range-joins.ts';
import { type Rule, setting } from '../remedies.ts';
import { count } from '../words.ts';

const MIN_PAIRS = 50e6;
/** So few rows are compared as fast as they are looked up. */
const MIN_SIDE_ROWS = 100;
const MIN_BINS = 10;
/** However wide the ranges are, their copies then number under a hundredth of the pairs. */
const MIN_POINTS_PER_BIN = 100;

export const nestedLoop: Rule = ({ join, actualRows = 0 }, run) => {
  if (!join || join.keys.length > 0) return undefined;
  // A loop that had to be stopped is the one most in need of advice, and has only its estimates.
  const [probe, build] = [join.probe, join.build].map((id) => {
    const { exchange, actualRows = 0, estimatedRows = 0 } = run.step(id) ?? {};
    return exchange?.rows ?? (run.succeeded ? actualRows : Math.max(actualRows, estimatedRows));
  });
  // Each node has counted its own copy of a DISTSTYLE ALL table.
  const pairs = (probe * build) / (join.distribution === 'DS_DIST_ALL_NONE' ? run.nodes : 1);
  if (pairs < MIN_PAIRS || Math.min(probe, build) < MIN_SIDE_ROWS) return undefined;
  const event = `A nested loop had ${count(pairs)} pairs of rows to compare.`;

  // The share of the pairs that match is about the share of the points' span that a range covers.
  const points = join.rangePoints ? { probe, build }[join.rangePoints] : 0;
  const bins = Math.min(pairs / actualRows, points / MIN_POINTS_PER_BIN, MAX_RANGE_JOIN_BINS);
  if (bins < MIN_BINS) {
    const solution =
      'Look for a missing join condition. A join needs an equality between its sides to be hashed: write an OR of equalities as a UNION of joins.';
    return { event, solution, fixes: [] };
  }
  return {
    event,
    solution: 'The join is on a range. Cut the values into bins, so that it can be hashed.',
    fixes: [setting('range_join_bins', `${Number(bins.toPrecision(1))}`)],
  };
};
