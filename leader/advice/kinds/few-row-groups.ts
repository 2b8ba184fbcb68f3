import { copyToTable, type Rule } from '../remedies.ts';
import { isScan } from '../run.ts';
import { count } from '../words.ts';

/** Four of the row groups that Shoal writes. */
const MIN_GROUP_ROWS = 500_000;

/** One slice takes a whole row group, so the others have nothing to do. */
export const fewRowGroups: Rule = (step, run) => {
  if (!isScan(step)) return undefined;
  const { RowGroupsTotal: groups = 0, RawRowsRead: rows = 0 } = step.counters;
  const slices = run.plan.nodes.reduce((sum, node) => sum + node.slices, 0);
  if (groups === 0 || groups >= slices || rows / groups < MIN_GROUP_ROWS) return undefined;
  if (step.scan.columnsRead === 0) return undefined;
  return {
    event: `${count(rows)} rows of ${step.scan.source} lie in ${groups} row ${groups === 1 ? 'group' : 'groups'}, too few for ${slices} slices.`,
    solution:
      'Copy the files to a table and query that, or write row groups of about 120,000 rows.',
    fixes: copyToTable(step, run),
  };
};
