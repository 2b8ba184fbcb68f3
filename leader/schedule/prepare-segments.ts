import { defined } from '../../shared/errors/assert.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { KeyFilterSpec, SegmentTask, SourceSpec } from '../../shared/task/stream-task.ts';
import { BIGINT, isExact } from '../../shared/types/sql-type.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';
import {
  positionOf,
  readOf,
  type ScanNode,
  unstack,
  type WindowNode,
} from '../distribute/physical-plan.ts';
import { type Segment, type SegmentStep, type Sink, segmentsInto } from '../distribute/segments.ts';
import { isVolatile } from '../functions/properties.ts';
import type { Column, Expr } from '../plan/expr.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import {
  type Facts,
  factsOfClass,
  factsOfStatistics,
  factsOfType,
  shapeOf,
  unionFacts,
} from '../specialize/facts.ts';
import { SegmentSpecializer, tableSpecOf } from '../specialize/specialize-segment.ts';
import { specializeWindows } from '../specialize/specialize-windows.ts';
import type { QueryState } from './query-state.ts';
import { sinkSpecOf } from './sink-specs.ts';
import { skipHintsOf } from './skip-hints.ts';

const ORDINAL_FACTS: Facts = { ...factsOfClass(BIGINT, 'int53'), nullable: false };

/** A segment, specialised to all that is known so far, but not yet compiled or dealt to nodes. */
export interface PreparedSegment {
  readonly segment: Segment;
  readonly specializer: SegmentSpecializer;
  readonly descriptor: Descriptor;
  readonly task: Omit<SegmentTask, 'codeHash'>;
  /** What the leader's pruning left of a scan. */
  readonly pruning: Counters;
}

export interface PreparedStream {
  readonly segments: readonly PreparedSegment[];
  readonly sinkFacts: ReadonlyMap<Sink, readonly Facts[]>;
}

export function prepareSegments(sinks: readonly Sink[], state: QueryState): PreparedStream {
  const drafts = sinks.flatMap(segmentsInto).map((segment) => draft(segment, state));
  const sinkFacts = new Map(
    sinks.map((sink) => {
      const writers = drafts.filter(({ segment }) => segment.sink === sink);
      const factsOf = ({ id }: Column) =>
        unionFacts(writers.map((each) => each.specializer.factsOfColumn(id)));
      return [sink, sink.columns.map(factsOf)];
    }),
  );

  const segments = drafts.map(({ segment, specializer, scanFacts }, id): PreparedSegment => {
    const { source, sink } = segment;
    const facts = (sink && sinkFacts.get(sink)) ?? [];
    const output = sink?.columns.map((column) => column.id) ?? [];
    const { spec, pruning } = sourceSpecOf(segment, scanFacts, specializer, state);
    const probesTable = (other: Segment) =>
      source.kind === 'tableRows' && other.steps.includes(source.join);
    const task = {
      id,
      constants: specializer.scope.constants.values,
      source: spec,
      tables: specializer.tables,
      keyFilters: specializer.scope.keyFilters.map((filter) => keyFilterSpecOf(filter, state)),
      sink: sink ? sinkSpecOf(sink, facts, state) : ({ kind: 'none' } as const),
      after: drafts.flatMap((other, at) => (probesTable(other.segment) ? [at] : [])),
    };
    const classes = facts.map((each) => each.class);
    return {
      segment,
      specializer,
      descriptor: specializer.describe(output, classes),
      task,
      pruning,
    };
  });
  return { segments, sinkFacts };
}

/** A rerun could not tell which of a random sample's rows had left. */
function cannotRerun({ steps, sink }: Segment): boolean {
  return sink?.kind === 'gather' && steps.flatMap(exprsOfStep).some(isVolatile);
}

function draft(segment: Segment, state: QueryState) {
  const { source, steps } = segment;
  const mustNotMiss = cannotRerun(segment);
  const scanFacts = source.kind === 'scan' ? factsOfScan(source, !mustNotMiss) : [];

  const specialize = (mayGuess: boolean) => {
    const specializer = new SegmentSpecializer(mayGuess, state.factsOf);
    if (source.kind === 'tableRows') specializer.addTableRows(source.join);
    else if (source.kind === 'window') {
      const { columns, facts } = windowsOf(source, mayGuess, state);
      for (const [at, { id }] of columns.entries()) specializer.addSourceColumn([id], facts[at]);
    } else {
      const ids = source.kind === 'scan' ? source.columns.map(({ id }) => [id]) : source.ids;
      const facts = source.kind === 'scan' ? scanFacts : state.factsOf(source.save);
      for (const [at, column] of facts.entries()) specializer.addSourceColumn(ids[at], column);
      for (const id of (source.kind === 'read' && source.ordinals) || []) {
        specializer.addSourceColumn([id], ORDINAL_FACTS);
      }
    }
    for (const step of steps) specializer.add(step);
    return specializer;
  };
  const hopeful = specialize(!mustNotMiss);
  const specializer = state.misses.has(hopeful.describe([])) ? specialize(false) : hopeful;
  return { segment, specializer, scanFacts };
}

function windowsOf(top: WindowNode, mayGuess: boolean, state: QueryState) {
  return specializeWindows(top, state.factsOf(unstack(top).read.save), mayGuess);
}

function exprsOfStep(step: SegmentStep): readonly Expr[] {
  switch (step.kind) {
    case 'filter':
      return step.conjuncts;
    case 'project':
      return step.items.map((item) => item.expr);
    case 'join':
      return [...step.keys.map((key) => key.probe), ...step.conditions];
    case 'unnest':
    case 'aggregate':
      return [];
  }
}

function factsOfScan({ source, columns }: ScanNode, useStatistics: boolean): Facts[] {
  return columns.map(({ type, field }) =>
    useStatistics ? factsOfStatistics(type, source.columns[field].statistics) : factsOfType(type),
  );
}

export function planScan(
  scan: ScanNode,
  facts: readonly Facts[] = factsOfScan(scan, true),
  top?: SortKey,
  mustNotMiss = false,
) {
  const columns = scan.columns.map(({ id, field, type }, at) => {
    const { name } = scan.source.columns[field];
    return { id, field, name, type, shape: shapeOf(facts[at]), range: facts[at].range };
  });
  return scan.source.planScan({
    columns,
    filters: scan.filters.filter((each) => each.kind !== 'keyFilter'),
    keyed: scan.filters.flatMap((test) =>
      test.kind === 'keyFilter' && test.value.kind === 'column'
        ? positionOf(scan.columns, test.value.id)
        : [],
    ),
    top,
    mustNotMiss,
  });
}

function sourceSpecOf(
  segment: Segment,
  scanFacts: readonly Facts[],
  { scope }: SegmentSpecializer,
  state: QueryState,
): { spec: SourceSpec; pruning: Counters } {
  const { source } = segment;
  switch (source.kind) {
    case 'scan': {
      const hints = skipHintsOf(source, segment);
      const { spec: scan, counters } = planScan(source, scanFacts, hints.top, cannotRerun(segment));
      const keyed = source.filters.flatMap((test) =>
        test.kind === 'keyFilter' && test.value.kind === 'column'
          ? {
              filter: scope.keyFilter(test.filter),
              column: positionOf(source.columns, test.value.id),
            }
          : [],
      );
      return { spec: { kind: 'scan', scan, keyed, hints }, pruning: counters };
    }
    case 'read': {
      const { save, wholeBuckets } = source;
      const read = readOf(save);
      const ordinals = source.ordinals?.length ? state.leaves.get(save)?.ordinals : undefined;
      return { spec: { kind: 'buffer', read, wholeBuckets, ordinals }, pruning: {} };
    }
    case 'window': {
      const { buffer, part } = unstack(source).read.save;
      const windows = windowsOf(source, scope.mayGuess, state).specs;
      const read = { buffer, part };
      return { spec: { kind: 'buffer', read, wholeBuckets: true, windows }, pruning: {} };
    }
    case 'tableRows': {
      const table = tableSpecOf(source.join, state.factsOf(source.join.build));
      return { spec: { kind: 'table', table }, pruning: {} };
    }
  }
}

function keyFilterSpecOf(filter: number, { query }: QueryState): KeyFilterSpec {
  const published = defined(query.publishedKeys.get(filter), 'join behind a key filter');
  const { save, isLocal } = published;
  const column = positionOf(save.columns, published.column);
  const mayIndexDirectly = isExact(save.columns[column].type);
  return { buffer: save.buffer, column, isLocal, mayIndexDirectly };
}
