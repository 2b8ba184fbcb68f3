import { compare } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { filter, join } from '../build-plan.ts';
import { asKey } from '../equalities.ts';
import type { ColumnEstimate, ColumnLookup } from '../estimate/column-estimate.ts';
import {
  estimateKey,
  joinRows,
  type KeyEstimate,
  padded,
  tableRows,
} from '../estimate/join-rows.ts';
import { selectivity } from '../estimate/selectivity.ts';
import type { Estimator } from '../estimate.ts';
import type { CarriedText } from './carried-text.ts';
import { chooseKeys } from './choose-keys.ts';
import { cheapestBuild } from './join-cost.ts';
import type { JoinGraph, Member, Relation, RelationSet } from './join-graph.ts';

/** One way to join some of a graph's relations. */
export type JoinTree = {
  readonly set: RelationSet;
  /** The relations that a condition links to one of `set`. */
  readonly neighbours: RelationSet;
  readonly rows: number;
  /** The text columns that its rows carry. */
  readonly texts: number;
  readonly cost: number;
} & (
  | { readonly relation: Relation }
  | { readonly relation?: undefined; readonly left: JoinTree; readonly right: JoinTree }
);

interface EstimatedMember extends Member {
  readonly estimate: ColumnEstimate;
}

export function areLinked(a: JoinTree, b: JoinTree): boolean {
  return (a.neighbours & b.set) !== 0n;
}

/** Builds and costs the join trees of one graph. */
export class JoinTrees {
  readonly leaves: readonly JoinTree[];
  /** Largest table first: its column stands for the class, so composite keys stay together. */
  private readonly classes: readonly (readonly EstimatedMember[])[];
  /** A set has one size however it is joined, or the search would chase its own errors. */
  private readonly sizes = new Map<RelationSet, number>();
  private readonly lookup: ColumnLookup;

  constructor(
    private readonly graph: JoinGraph,
    estimator: Estimator,
    textsOf: CarriedText,
  ) {
    this.lookup = (id) => {
      const { plan, dependent } = graph.ownerOf(id);
      const column = estimator.column(dependent?.join.mark?.id === id ? dependent.join : plan, id);
      return dependent?.join.type === 'left' ? padded(column) : column;
    };
    const links = graph.links();
    this.leaves = graph.relations.map((relation) => ({
      set: relation.bit,
      neighbours: links.reduce((all, link) => (link & relation.bit ? all | link : all), 0n),
      rows: estimator.rows(relation.plan),
      texts: textsOf(relation.plan),
      cost: 0,
      relation,
    }));
    this.classes = graph.classes.map((members) =>
      members
        .map(({ column, relation }) => ({ column, relation, estimate: this.lookup(column.id) }))
        .sort((a, b) => tableRows(b.estimate) - tableRows(a.estimate)),
    );
  }

  /** Undefined if one is a dependent relation that cannot be joined to the other. */
  combine(left: JoinTree, right: JoinTree): JoinTree | undefined {
    if (left.relation?.dependent) {
      return right.relation?.dependent ? undefined : this.combine(right, left);
    }
    const dependent = right.relation?.dependent;
    if (dependent && (dependent.needs & left.set) !== dependent.needs) return undefined;

    const keys: KeyEstimate[] = dependent
      ? dependent.join.keys.map((key) => estimateKey(key, this.lookup))
      : this.equated(left, right).map(([a, b]) => ({ left: a.estimate, right: b.estimate }));
    const rest: Expr[] = [];
    for (const condition of this.due(left, right)) {
      const key = dependent ? undefined : asKey(condition, this.isIn(left));
      if (key) keys.push(estimateKey(key, this.lookup));
      else rest.push(condition);
    }
    const estimate = {
      type: dependent?.join.type ?? 'inner',
      rows: { left: left.rows, right: right.rows },
      keys: keys.map((key) => ({ left: asSeen(key.left, left), right: asSeen(key.right, right) })),
      selectivity: dependent ? selectivity(dependent.join.conditions, this.lookup) : 1,
    };
    const set = left.set | right.set;
    const rows =
      this.sizes.get(set) ?? Math.max(1, joinRows(estimate) * selectivity(rest, this.lookup));
    this.sizes.set(set, rows);
    const build = cheapestBuild(estimate, { left: gathered(left), right: gathered(right) }, rows);
    return {
      set,
      neighbours: left.neighbours | right.neighbours,
      rows,
      texts: left.texts + right.texts,
      cost: left.cost + right.cost + build.cost,
      left,
      right,
    };
  }

  toPlan(tree: JoinTree): Plan {
    if (tree.relation) return tree.relation.plan;
    const [left, right] = [this.toPlan(tree.left), this.toPlan(tree.right)];
    const due = this.due(tree.left, tree.right);
    const dependent = tree.right.relation?.dependent;
    if (dependent) return filter({ ...dependent.join, left, right }, due);
    const pairs = this.equated(tree.left, tree.right);
    const equalities = pairs.map(([a, b]) => compare('=', a.column, b.column));
    const matching = chooseKeys([...equalities, ...due], this.isIn(tree.left));
    return { ...join('inner', left, right, []), ...matching };
  }

  /** Within each side the members of a class are equal already, so one pair joins them all. */
  private equated(left: JoinTree, right: JoinTree): EstimatedMember[][] {
    const pairs: EstimatedMember[][] = [];
    for (const members of this.classes) {
      const a = members.find(({ relation }) => relation.bit & left.set);
      const b = a && members.find(({ relation }) => relation.bit & right.set);
      if (a && b) pairs.push([a, b]);
    }
    return pairs;
  }

  /** The predicates that this join is the first to be able to run. */
  private due(left: JoinTree, right: JoinTree): Expr[] {
    const set = left.set | right.set;
    return this.graph.predicates
      .filter(({ needs }) => (needs & set) === needs && !ran(left, needs) && !ran(right, needs))
      .map(({ expr }) => expr);
  }

  private isIn(tree: JoinTree) {
    return (id: ColumnId) => (this.graph.ownerOf(id).bit & tree.set) !== 0n;
  }
}

const gathered = ({ relation, texts }: JoinTree) => (relation ? 0 : texts);

function ran(tree: JoinTree, needs: RelationSet): boolean {
  return !tree.relation && (needs & tree.set) === needs;
}

/** Only a relation's first join is credited with the grouping that its key filter spares. */
function asSeen(key: ColumnEstimate, side: JoinTree): ColumnEstimate {
  return side.relation || key.groupedRows === 0 ? key : { ...key, groupedRows: 0 };
}
