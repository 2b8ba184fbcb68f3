import { formatByteSize } from '../../../shared/memory/byte-size.ts';
import type { StepProfile } from '../../profile/document.ts';
import { type Rule, setting } from '../remedies.ts';

const MIN_SPILLED_BYTES = 10e6;
/** An operator may use a third of the limit, and rows take more room in a table than on disk. */
const ROOM_PER_SPILLED_BYTE = 8;

const spilledBy = ({ counters }: StepProfile) => counters.SpilledBytes ?? 0;

/** One piece for the whole plan, at the step that spilled most. */
export const spill: Rule = (step, { plan, nodes }) => {
  const { steps, memory } = plan;
  if (!memory || spilledBy(step) === 0) return undefined;
  const worst = steps.reduce((most, each) => (spilledBy(each) > spilledBy(most) ? each : most));
  const bytes = steps.reduce((sum, each) => sum + spilledBy(each), 0);
  if (step !== worst || bytes < MIN_SPILLED_BYTES) return undefined;

  const { limitBytes, nodeBytes } = memory;
  const event = `${formatByteSize(bytes)} spilled to disk, with ${formatByteSize(limitBytes)} of memory for the query on each node.`;
  if (limitBytes >= nodeBytes) {
    const solution =
      'No setting holds it back. Select fewer columns, run it beside fewer queries, add nodes, or raise their --memory-limit.';
    return { event, solution, fixes: [] };
  }
  const wanted = limitBytes + (bytes / nodes) * ROOM_PER_SPILLED_BYTE;
  const limit = wanted < nodeBytes ? `${2 ** Math.ceil(Math.log2(wanted / 1e6))}MB` : 'none';
  return {
    event,
    solution: `Raise memory_limit: each node has ${formatByteSize(nodeBytes)} for queries.`,
    fixes: [setting('memory_limit', `'${limit}'`)],
  };
};
