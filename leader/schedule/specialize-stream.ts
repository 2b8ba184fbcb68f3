import { BIGINT } from '../../shared/types/sql-type.ts';
import { type Save, type ScanNode, unstack, type WindowNode } from '../distribute/physical-plan.ts';
import {
  type Segment,
  type SegmentStep,
  type Sink,
  type Stages,
  segmentsInto,
  streamsRows,
} from '../distribute/segments.ts';
import { isVolatile } from '../functions/properties.ts';
import type { Expr } from '../plan/expr.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import {
  type Facts,
  factsOfClass,
  factsOfStatistics,
  factsOfType,
  unionFacts,
} from '../specialize/facts.ts';
import { type FactsOfSave, SegmentSpecializer } from '../specialize/specialize-segment.ts';
import { specializeWindows } from '../specialize/specialize-windows.ts';
import type { QueryState, SinkFacts } from './query-state.ts';

const ORDINAL_FACTS: Facts = { ...factsOfClass(BIGINT, 'int53'), nullable: false };

interface Sketch {
  readonly segment: Segment;
  readonly specializer: SegmentSpecializer;
  readonly scanFacts: readonly Facts[];
  readonly mustNotMiss: boolean;
}

/** All of a segment that its code depends on. */
export interface Draft extends Sketch {
  readonly descriptor: Descriptor;
  /** Those of its sink, which other segments may fill too. */
  readonly facts: readonly Facts[];
}

/** Cuts a stream into segments, and specialises them to all that is known so far. */
export function specializeStream(
  sinks: readonly Sink[],
  state: QueryState,
  stages: Stages = new Map(),
): { drafts: Draft[]; sinkFacts: SinkFacts } {
  const sketches: Sketch[] = [];
  const factsOfSink = (sink: Sink) => {
    const writers = sketches.filter(({ segment }) => segment.sink === sink);
    return sink.columns.map(({ id }) =>
      unionFacts(writers.map((each) => each.specializer.factsOfColumn(id))),
    );
  };
  const factsOf = (save: Save) => state.leaves.get(save)?.facts ?? factsOfSink(save);
  const all = sinks.flatMap((sink) => segmentsInto(sink, stages));
  // A rerun would give these rows in another order: passes follow the memory of the moment.
  const isUnrepeatable = sinks.some(streamsRows) && (stages.size > 0 || all.some(scansRemote));
  for (const segment of all) {
    const mustNotMiss = isUnrepeatable || cannotRerun(segment);
    sketches.push(sketch(segment, mustNotMiss, factsOf, state));
  }
  const sinkFacts = new Map(sinks.map((sink) => [sink, factsOfSink(sink)]));
  const drafts = sketches.map((sketched) => {
    const { sink } = sketched.segment;
    const facts = sink ? (sinkFacts.get(sink) ?? factsOfSink(sink)) : [];
    const output = sink?.columns.map((column) => column.id) ?? [];
    const classes = facts.map((each) => each.class);
    return { ...sketched, facts, descriptor: sketched.specializer.describe(output, classes) };
  });
  return { drafts, sinkFacts };
}

function scansRemote({ source }: Segment): boolean {
  return source.kind === 'scan' && source.source.isRemote === true;
}

/** A rerun could not tell which of a random sample's rows had left. */
function cannotRerun({ steps, sink }: Segment): boolean {
  return sink?.kind === 'gather' && steps.flatMap(exprsOfStep).some(isVolatile);
}

function sketch(
  segment: Segment,
  mustNotMiss: boolean,
  factsOf: FactsOfSave,
  state: QueryState,
): Sketch {
  const { source, steps, stage } = segment;
  const scanFacts = source.kind === 'scan' ? factsOfScan(source, !mustNotMiss) : [];

  const specialize = (mayGuess: boolean) => {
    const specializer = new SegmentSpecializer(mayGuess, state.factsOf);
    if (source.kind === 'tableRows') specializer.addTableRows(source.join);
    else if (source.kind === 'window') {
      const { columns, facts } = windowsOf(source, mayGuess, state);
      for (const [at, { id }] of columns.entries()) specializer.addSourceColumn([id], facts[at]);
    } else {
      const ids = source.kind === 'scan' ? source.columns.map(({ id }) => [id]) : source.ids;
      const facts = source.kind === 'scan' ? scanFacts : factsOf(source.save);
      for (const [at, column] of facts.entries()) specializer.addSourceColumn(ids[at], column);
      for (const id of (source.kind === 'read' && source.ordinals) || []) {
        specializer.addSourceColumn([id], ORDINAL_FACTS);
      }
    }
    if (stage) specializer.addStagedJoin(stage.join, stage.keys);
    for (const step of steps.slice(stage ? 1 : 0)) specializer.add(step);
    return specializer;
  };
  const hopeful = specialize(!mustNotMiss);
  const specializer = state.misses.has(hopeful.describe([])) ? specialize(false) : hopeful;
  return { segment, specializer, scanFacts, mustNotMiss };
}

export function windowsOf(top: WindowNode, mayGuess: boolean, state: QueryState) {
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

export function factsOfScan({ source, columns }: ScanNode, useStatistics: boolean): Facts[] {
  return columns.map(({ type, field }) =>
    useStatistics ? factsOfStatistics(type, source.columns[field].statistics) : factsOfType(type),
  );
}
