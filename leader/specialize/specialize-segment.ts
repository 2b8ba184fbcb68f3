import type { TableSpec } from '../../shared/task/stream-task.ts';
import { isNarrow, type Shape, type ValueClass } from '../../shared/types/value-class.ts';
import {
  flagsProbes,
  hasNullRow,
  type JoinNode,
  positionOf,
  readOf,
  type Save,
  tableIdOf,
  tracksMatches,
} from '../distribute/physical-plan.ts';
import type { SegmentStep } from '../distribute/segments.ts';
import { and, columnRef, literal } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Projection } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { bundleKeys } from './bundle-keys.ts';
import { type Descriptor, type Slot, type Step, type Term, widen } from './descriptor.ts';
import { type Facts, PLACE_FACTS, shapeOf } from './facts.ts';
import { Scope } from './scope.ts';
import { specializeAggregate } from './specialize-aggregate.ts';

export type FactsOfSave = (save: Save) => readonly Facts[];

const BIT = { class: 'int8', nullable: false, range: { min: 0n, max: 1n } } as const;

export function tableSpecOf(join: JoinNode, facts: readonly Facts[]): TableSpec {
  const { build } = join;
  const keys = join.keys.map(({ build: id, nullsMatch }) => ({
    column: positionOf(build.columns, id),
    nullsMatch,
  }));
  return {
    id: tableIdOf(join),
    read: readOf(build),
    shapes: facts.map(shapeOf),
    keys,
    mayIndexDirectly:
      keys.length === 1 && !keys[0].nullsMatch && isNarrow(facts[keys[0].column].class),
    nullRow: hasNullRow(join),
    tracksMatches: tracksMatches(join),
  };
}

/** Turns a segment, step by step, into a descriptor and the inputs that its code will take. */
export class SegmentSpecializer {
  readonly scope: Scope;
  readonly tables: TableSpec[] = [];
  /** The joins behind `tables`. */
  readonly joins: JoinNode[] = [];
  /** For each compiled step, the plan's step whose rows it counts. */
  readonly counted: (SegmentStep | undefined)[] = [];
  private readonly source: Shape[] = [];
  private readonly steps: Step[] = [];

  constructor(
    mayGuess: boolean,
    private readonly factsOf: FactsOfSave,
  ) {
    this.scope = new Scope(mayGuess);
  }

  addSourceColumn(ids: readonly ColumnId[], facts: Facts): Term {
    this.source.push(shapeOf(facts));
    return { op: 'column', slot: this.scope.define(ids, facts), ...shapeOf(facts) };
  }

  /** Reads a join's table for the rows that its probes did not output. */
  addTableRows(join: JoinNode): void {
    const facts = this.factsOf(join.build);
    for (const [at, { id }] of join.build.columns.entries()) this.addSourceColumn([id], facts[at]);
    const matched = this.addSourceColumn([], BIT);
    const wanted: Term =
      join.type === 'rightSemi' ? matched : { op: 'not', args: [matched], ...shapeOf(BIT) };
    this.push({ kind: 'filter', predicates: [wanted] }, join);
    this.project(join.inputColumns.map((column) => ({ column, expr: literal(null, column.type) })));
  }

  /** Adds the first step of a segment whose source is a stage, with the keys in these columns. */
  addStagedJoin(join: JoinNode, keys: readonly Column[]): void {
    if (!flagsProbes(join)) {
      this.probe(join, keys.map(columnRef));
      return;
    }
    this.source.push(shapeOf(BIT));
    this.probe(join, keys.map(columnRef), this.scope.define([], BIT));
  }

  add(node: SegmentStep): void {
    switch (node.kind) {
      case 'filter': {
        const predicates = passesOf(node.conjuncts).map((pass) => this.scope.expr(pass).term);
        this.push({ kind: 'filter', predicates }, node);
        return;
      }
      case 'project':
        this.project(node.items, node);
        return;
      case 'join':
        this.probe(node);
        return;
      case 'unnest': {
        const { scope } = this;
        const lists = node.lists.map(({ list, offset }) => ({
          list: scope.column(list).term,
          offset: scope.define([offset.id], { ...PLACE_FACTS, nullable: true }),
        }));
        const ordinal = scope.define([node.ordinal.id], PLACE_FACTS);
        this.push({ kind: 'unnest', lists, ordinal }, node);
        return;
      }
      case 'aggregate': {
        const step = specializeAggregate(node, this.scope);
        const bundles = bundleKeys(step, node, this.steps, this.joins);
        this.push({ ...step, bundles }, node);
        return;
      }
    }
  }

  factsOfColumn(id: ColumnId): Facts {
    const { term, range } = this.scope.column(id);
    return { ...shapeOf(term), range };
  }

  /** `classes` are the sink's, which other segments may have made wider than this one's. */
  describe(output: readonly ColumnId[], classes?: readonly ValueClass[]): Descriptor {
    const terms = output.map((id) => this.scope.column(id).term);
    return {
      source: this.source,
      steps: this.steps,
      output: classes ? terms.map((term, at) => widen(term, classes[at])) : terms,
    };
  }

  private push(step: Step, counted: SegmentStep | undefined): void {
    this.steps.push(step);
    this.counted.push(counted);
  }

  private project(projections: readonly Projection[], node?: SegmentStep): void {
    const { scope } = this;
    const values = projections.map((item) => scope.expr(item.expr));
    const items = values.flatMap(({ term, range }, at) => {
      const { id } = projections[at].column;
      if (term.op !== 'column') return { slot: scope.define([id], { ...term, range }), term };
      scope.alias(id, { term, range });
      return [];
    });
    if (items.length > 0) this.push({ kind: 'project', items }, node);
  }

  private probe(
    join: JoinNode,
    probes = join.keys.map((key) => key.probe),
    matchedBefore?: Slot,
  ): void {
    const { scope } = this;
    const facts = this.factsOf(join.build);
    const table = tableSpecOf(join, facts);
    const columns = join.build.columns.map(({ id }, at) => {
      const joined = { ...facts[at], nullable: facts[at].nullable || table.nullRow };
      return { slot: scope.define([id], joined), ...shapeOf(joined) };
    });
    const step: Step = {
      kind: 'probe',
      type: join.type,
      table: this.tables.push(table) - 1,
      columns,
      keys: join.keys.map(({ nullsMatch }, at) => ({
        probe: scope.expr(probes[at]).term,
        build: columns[table.keys[at].column].slot,
        nullsMatch,
      })),
      mayIndexDirectly: table.mayIndexDirectly,
      condition: join.conditions.length > 0 ? scope.expr(and(join.conditions)).term : undefined,
      mark: join.mark && scope.define([join.mark.id], BIT),
      matchedBefore,
    };
    this.joins.push(join);
    this.push(step, join);
  }
}

/** Neighbouring comparisons of the same columns, like the two ends of a range, share a pass. */
function passesOf(conjuncts: readonly Expr[]): Expr[] {
  const passes: Expr[][] = [];
  let previous: string | undefined;
  for (const conjunct of conjuncts) {
    const columns = conjunct.kind === 'compare' ? String([...columnsUsed([conjunct])]) : undefined;
    if (columns !== undefined && columns === previous) passes[passes.length - 1].push(conjunct);
    else passes.push([conjunct]);
    previous = columns;
  }
  return passes.map(and);
}
