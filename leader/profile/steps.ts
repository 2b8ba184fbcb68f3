import { withDerived } from '../../shared/task/counter-names.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { originOf } from '../distribute/physical-plan.ts';
import { namesIn } from '../explain/column-names.ts';
import { describeStep } from '../explain/describe-step.ts';
import { planScan } from '../schedule/prepare-segments.ts';
import type { Profile } from '../schedule/profile.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import { MAX_NODES, rounded } from './bounds.ts';
import type { ProfileCounters, StepProfile } from './document.ts';
import { stepFacts } from './step-facts.ts';
import type { ListedStep, Step, StepList } from './step-list.ts';

interface Manner {
  /** The plan is not run, so a scan tells what the leader's pruning would leave. */
  readonly isPlanned: boolean;
  keep(line: string): string;
}

export function stepProfiles(
  entries: readonly ListedStep[],
  list: StepList,
  run: QueryRun,
  { isPlanned, keep }: Manner,
): StepProfile[] {
  const nameOf = namesIn(run.work);
  const around = { list, run, nameOf };
  const lastId = entries.at(-1)?.id ?? 0;
  return entries.map((entry) => {
    const { id, step, inputs } = entry;
    const { title, details } = describeStep(step, nameOf);
    const counters =
      isPlanned && step.kind === 'scan' ? planScan(step).counters : countersOf(entry, run.profile);
    const rowsByNode = run.profile.rowsByNode(step);
    return {
      id,
      inputs: inputs.filter((input) => input <= lastId),
      kind: step.kind === 'read' || step.kind === 'save' ? 'exchange' : step.kind,
      label: keep(title),
      details: details.map(keep),
      site: 'site' in step ? step.site : 'nodes',
      estimatedRows: 'rows' in step ? Math.round(step.rows) : undefined,
      actualRows: actualRows(step, counters),
      counters: shownCounters(counters ?? {}),
      rowsByNode: rowsByNode && rowsByNode.length <= MAX_NODES ? rowsByNode : undefined,
      ...stepFacts(entry, around),
    };
  });
}

export function shownCounters(totals: Counters): ProfileCounters {
  const counters = withDerived(totals);
  for (const name in counters) counters[name] = rounded(counters[name]);
  return counters;
}

/** The first exchange that reads a save has the counters of its sending half too. */
function countersOf({ step, repeats }: ListedStep, profile: Profile): Counters | undefined {
  if (step.kind === 'save') return repeats ? undefined : profile.countersOf(originOf(step));
  const own = profile.countersOf(step);
  const saved = step.kind === 'read' && !repeats && profile.countersOf(originOf(step.save));
  return saved ? addCounters({ ...saved }, own ?? {}) : own;
}

function actualRows({ kind }: Step, counters: Counters | undefined): number | undefined {
  if (kind === 'write') return counters && (counters.NumSentRows ?? 0);
  return kind === 'save' ? counters?.NumSentRows : counters?.RowsProduced;
}
