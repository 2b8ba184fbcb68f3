import { MAX_CODED_ENTRIES } from '../../shared/runtime/build/code-text.ts';
import { type AggregateNode, type JoinNode, tracksMatches } from '../distribute/physical-plan.ts';
import type { AggregateStep, KeyBundle, Step } from './descriptor.ts';

const USES_BUNDLES = process.env.SHOAL_KEY_BUNDLES !== 'off';

/** A row's second look-up is repaid once it spares hashing about this many texts. */
const MIN_TEXTS_MET = 16;
/** A lone text from a table of at most so many rows has few enough codes as it is. */
const MAX_CODED_ROWS = 4096;

/**
 * Finds the group keys that had better be numbered once for each row of a join's table: those that
 * include text, where the table's rows are expected to be met often.
 */
export function bundleKeys(
  { keys, phase }: AggregateStep,
  { input: { rows }, rows: groups }: AggregateNode,
  before: readonly Step[],
  joins: readonly JoinNode[],
): KeyBundle[] {
  if (phase !== 'partial' || !USES_BUNDLES) return [];
  const texts = keys.filter(({ term }) => term.class === 'text');
  return before.flatMap((step) => {
    if (step.kind !== 'probe') return [];
    const own = keys.filter(
      ({ term }) => term.op === 'column' && step.columns.some(({ slot }) => slot === term.slot),
    );
    const built = joins[step.table].build.input.rows;
    // The table will then have a dictionary, whose codes do better.
    const isCoded =
      keys.length === 1 && groups < MAX_CODED_ENTRIES / 2 && !tracksMatches(joins[step.table]);
    const pays =
      !isCoded &&
      rows * own.filter((key) => texts.includes(key)).length >=
        Math.max(built, 1) * MIN_TEXTS_MET &&
      (texts.length > 1 || built > MAX_CODED_ROWS);
    return pays ? { table: step.table, keys: own.map(({ slot }) => slot) } : [];
  });
}
