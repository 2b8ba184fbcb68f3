import type { JoinNode, Save, ScanNode } from '../distribute/physical-plan.ts';
import type { NameOf } from '../explain/describe-step.ts';
import { printExpr } from '../plan/print-expr.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import { keptLine, MAX_ITEMS } from './bounds.ts';
import type { ExchangeFacts, JoinFacts, ScanFacts, StepProfile } from './document.ts';
import type { ListedStep, StepList } from './step-list.ts';

interface Around {
  readonly list: StepList;
  readonly run: QueryRun;
  readonly nameOf: NameOf;
}

const EXCHANGE_KINDS = { local: 'local', all: 'broadcast', buckets: 'distribute' } as const;

/** What programs want to know of a step, and should not have to read from its label. */
export function stepFacts(
  entry: ListedStep,
  around: Around,
): Pick<StepProfile, 'scan' | 'join' | 'exchange' | 'aggregate'> {
  const { step } = entry;
  switch (step.kind) {
    case 'scan':
      return { scan: scanFacts(step) };
    case 'join':
      return { join: joinFacts(step, entry, around) };
    case 'read':
      return { exchange: exchangeFacts(step.save, entry, around) };
    case 'save':
      return { exchange: exchangeFacts(step, entry, around) };
    case 'aggregate':
      return { aggregate: { phase: step.phase, keys: step.keys.length } };
    default:
      return {};
  }
}

function scanFacts({ source, columns }: ScanNode): ScanFacts {
  return {
    source: keptLine(source.name),
    sourceRows: source.rowCount,
    columnsRead: columns.length,
    columnsTotal: source.columns.length,
    filterColumns: [],
    joinFilters: [],
  };
}

function joinFacts(join: JoinNode, { inputs }: ListedStep, { nameOf }: Around): JoinFacts {
  return {
    type: join.type,
    distribution: join.distribution,
    probe: inputs[0],
    build: inputs[1],
    keys: join.keys.slice(0, MAX_ITEMS).map(({ probe, build }) => ({
      probe: { text: keptLine(printExpr(probe, nameOf)) },
      build: { text: keptLine(nameOf(build)) },
    })),
  };
}

function exchangeFacts(save: Save, { repeats }: ListedStep, around: Around): ExchangeFacts {
  const { run, nameOf } = around;
  const reports = run.state.leaves.get(save)?.reports;
  return {
    kind: EXCHANGE_KINDS[save.part],
    keys: save.partitionBy.slice(0, MAX_ITEMS).map((id) => ({ text: keptLine(nameOf(id)) })),
    rows: reports?.reduce((sum, { rows }) => sum + rows, 0),
    bytes: reports && Math.round(reports.reduce((sum, { bytes }) => sum + bytes, 0)),
    repeats: repeats?.id,
  };
}
