import { type JoinNode, originOf, type Save } from '../distribute/physical-plan.ts';
import type { NameOf } from '../explain/describe-step.ts';
import { asNumber } from '../optimize/estimate/column-estimate.ts';
import { rangeCondition } from '../optimize/range-condition.ts';
import type { ColumnId } from '../plan/expr.ts';
import { printExpr } from '../plan/print-expr.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import { keptLine, MAX_ITEMS } from './bounds.ts';
import type { ExchangeFacts, JoinFacts, StepProfile } from './document.ts';
import { columnOrigin, type Stored, savedColumn, storedColumn } from './lineage.ts';
import { scanFacts } from './scan-facts.ts';
import type { ListedStep, StepList } from './step-list.ts';

interface Around {
  readonly list: StepList;
  readonly run: QueryRun;
  readonly nameOf: NameOf;
}

const EXCHANGE_KINDS = { local: 'local', all: 'broadcast', buckets: 'distribute' } as const;

/** What programs want to know of a step, and should not have to read from its label. No run changes it. */
export function stepFacts(
  entry: ListedStep,
  around: Around,
): Pick<StepProfile, 'scan' | 'join' | 'exchange' | 'aggregate'> {
  const { step } = entry;
  switch (step.kind) {
    case 'scan':
      return { scan: scanFacts(step, (filter) => joinPublishing(filter, around)) };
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

function joinPublishing(filter: number, { list, run }: Around): number | undefined {
  const save = run.state.query.publishedKeys.get(filter)?.save;
  const builds = ({ step }: ListedStep) =>
    save && step.kind === 'join' && originOf(step.build) === originOf(save);
  const joins = list.entries.filter(builds);
  return (joins.find(({ step }) => step.kind === 'join' && step.build === save) ?? joins.at(0))?.id;
}

function keyProfile(text: string, stored: Stored | undefined, list: StepList) {
  return { text: keptLine(text), origin: columnOrigin(stored, list) };
}

function joinFacts(join: JoinNode, { inputs }: ListedStep, { list, nameOf }: Around): JoinFacts {
  return {
    type: join.type,
    distribution: join.distribution,
    probe: inputs[0],
    build: inputs[1],
    keys: join.keys.slice(0, MAX_ITEMS).map(({ probe, build }) => {
      const id = probe.kind === 'column' ? probe.id : undefined;
      return {
        probe: keyProfile(printExpr(probe, nameOf), storedColumn(join.input, id), list),
        build: keyProfile(nameOf(build), savedColumn(join.build, build), list),
      };
    }),
    rangePoints: join.keys.length === 0 ? rangePoints(join) : undefined,
  };
}

function rangePoints(join: JoinNode): JoinFacts['rangePoints'] {
  const isBuilt = (id: ColumnId) => join.build.columns.some((column) => column.id === id);
  const range = rangeCondition(join, (id) => (isBuilt(id) ? 'right' : 'left'));
  const { min, max } = storedColumn(join, range?.column.id)?.column.statistics ?? {};
  const hasSpan = (asNumber(min) ?? Infinity) < (asNumber(max) ?? -Infinity);
  if (!range || !hasSpan) return undefined;
  return range.pointSide === 'left' ? 'probe' : 'build';
}

function exchangeFacts(save: Save, { repeats }: ListedStep, around: Around): ExchangeFacts {
  const { list, nameOf } = around;
  const keys = save.routing?.by === 'distkey' ? [save.routing.column] : save.partitionBy;
  return {
    kind: EXCHANGE_KINDS[save.part],
    keys: keys.slice(0, MAX_ITEMS).map((id) => keyProfile(nameOf(id), savedColumn(save, id), list)),
    repeats: repeats?.id,
  };
}
