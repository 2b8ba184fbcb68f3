import type { StepProfile } from '../../profile/document.ts';
import { distribute, type Finding, type Rule, setting } from '../remedies.ts';
import type { Run } from '../run.ts';
import { count, percent } from '../words.ts';

/** The busiest node has this many times the mean of the others' rows, and this many more. */
const MIN_FACTOR = 3;
const MIN_EXCESS_ROWS = 200_000;
/** Four times an even bucket's. Below it, the query's filter chose the node, and not the table. */
const MIN_BUCKET_SHARE = 1 / 4;

export const skew: Rule = (step, run) => {
  const { rowsByNode = [], scan, exchange } = step;
  const busiest = Math.max(0, ...rowsByNode);
  const total = rowsByNode.reduce((sum, rows) => sum + rows, 0);
  const others = (total - busiest) / (rowsByNode.length - 1);
  if (!(busiest >= others * MIN_FACTOR && busiest - others >= MIN_EXCESS_ROWS)) return undefined;
  const share = `${percent(busiest / total)} of ${count(total)} rows`;

  if (scan?.layout && (scan.layout.fullestBucketShare ?? 0) >= MIN_BUCKET_SHARE) {
    return {
      event: `One of ${run.nodes} nodes read ${share} of ${scan.source}, whose DISTKEY ${scan.layout.distKey} is uneven.`,
      solution: 'Spread the table evenly, or choose a DISTKEY without common values.',
      fixes: [distribute(scan.layout, 'DISTSTYLE EVEN')],
    };
  }
  // A node that was stopped early has taken few of its rows.
  if (!run.succeeded) return undefined;
  // The parts of a join that has been spread are uneven one by one, and even together.
  if (exchange?.kind !== 'distribute' || exchange.keys.length === 0 || run.isShared(step)) {
    return undefined;
  }
  const keys = exchange.keys.map(({ text }) => text).join(', ');
  return { event: `One of ${run.nodes} nodes got ${share}, by ${keys}.`, ...forHotKey(step, run) };
};

function forHotKey(step: StepProfile, run: Run): Omit<Finding, 'event'> {
  const join = run.above(step).at(0)?.join;
  const isSubquery = (join?.type === 'mark' || join?.type === 'single') && join.build === step.id;
  if (!run.plan.isAdaptive && join && !isSubquery) {
    return {
      solution: 'Let the join adapt, which spreads a common key over the nodes.',
      fixes: [setting('enable_adaptive_plans', 'on')],
    };
  }
  return {
    solution:
      'Rows of one key must meet on one node. Filter out a common value, such as NULL, or add to the key.',
    fixes: [],
  };
}
