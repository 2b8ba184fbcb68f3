import { withDerived } from '../../shared/task/counter-names.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { originOf } from '../distribute/physical-plan.ts';
import type { Leaf } from '../schedule/leaves.ts';
import { planScan } from '../schedule/prepare-segments.ts';
import type { Profile } from '../schedule/profile.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import { MAX_NODES, rounded } from './bounds.ts';
import type { ExchangeFacts, ProfileCounters, StepProfile } from './document.ts';
import type { StepOutline } from './outline.ts';
import { type ListedStep, type Step, saveOf } from './step-list.ts';

/** If the plan is only planned, a scan tells what the leader's pruning would leave. */
export function stepProfiles(
  outline: readonly StepOutline[],
  { profile, state, context }: QueryRun,
  isPlanned: boolean,
): StepProfile[] {
  const lastId = outline.at(-1)?.entry.id ?? 0;
  const steps = outline.map(({ entry, head, facts }): StepProfile => {
    const { id, step, inputs } = entry;
    const counters =
      isPlanned && step.kind === 'scan' ? planScan(step).counters : countersOf(entry, profile);
    const rowsByNode = profile.rowsByNode(step);
    const save = saveOf(step);
    return {
      id,
      inputs: inputs.filter((input) => input <= lastId),
      // Field by field, since a spread is slow and gives each kind of step a shape of its own.
      kind: head.kind,
      label: head.label,
      details: head.details,
      site: head.site,
      estimatedRows: head.estimatedRows,
      actualRows: actualRows(step, counters),
      counters: shownCounters(counters ?? {}),
      rowsByNode: rowsByNode && rowsByNode.length <= MAX_NODES ? rowsByNode : undefined,
      scan: facts.scan,
      join: facts.join,
      aggregate: facts.aggregate,
      exchange: facts.exchange && {
        ...facts.exchange,
        ...savedSize(save && state.leaves.get(save)),
      },
    };
  });
  if (context.sink === undefined || steps.length === 0) return steps;
  return [sinkProfile(context.sink, steps[0], profile.sent), ...steps];
}

function sinkProfile(label: string, root: StepProfile, sent: Counters | undefined): StepProfile {
  return {
    id: root.id - 1,
    inputs: [root.id],
    kind: 'write',
    label,
    details: [],
    site: 'leader',
    actualRows: sent?.NumSentRows,
    counters: shownCounters(sent ?? {}),
  };
}

function savedSize(leaf: Leaf | undefined): Pick<ExchangeFacts, 'rows' | 'bytes'> {
  if (!leaf?.reports) return {};
  return {
    rows: leaf.reports.reduce((sum, { rows }) => sum + rows, 0),
    bytes: Math.round(leaf.reports.reduce((sum, { bytes }) => sum + bytes, 0)),
  };
}

export function shownCounters(totals: Counters): ProfileCounters {
  const counters = withDerived(totals);
  for (const name in counters) {
    if (!Number.isInteger(counters[name])) counters[name] = rounded(counters[name]);
  }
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
