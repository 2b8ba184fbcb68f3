import { collocate, keySolution, manyMoved, usesDistKey } from '../collocation.ts';
import { distribute, type Rule } from '../remedies.ts';
import { isScan } from '../run.ts';
import { count } from '../words.ts';

/** Every node would read all of a larger table. */
const MAX_ALL_ROWS = 5_000_000;

export const broadcast: Rule = (step, run) => {
  const { join } = step;
  const sent = run.step(join?.build);
  if (!join || sent?.exchange?.kind !== 'broadcast' || !manyMoved(sent, run)) return undefined;
  const event = `A join broadcast ${count(sent.exchange.rows ?? 0)} rows to each of ${run.nodes} nodes.`;
  const fixes = collocate(step, join, run);
  if (fixes) return { event, solution: keySolution(fixes, "the join's key"), fixes };

  let source = run.step(sent.inputs[0]);
  while (source?.kind === 'filter' || source?.kind === 'project') {
    source = run.step(source.inputs[0]);
  }
  if (!isScan(source)) return undefined;
  const { layout, sourceRows } = source.scan;
  if (!layout || layout.distStyle === 'all' || sourceRows > MAX_ALL_ROWS) return undefined;
  if (usesDistKey(source, run)) return undefined;
  return {
    event,
    solution: `No DISTKEY suits both sides. Let each node read ${source.scan.source} for itself.`,
    fixes: [distribute(layout, 'DISTSTYLE ALL')],
  };
};
