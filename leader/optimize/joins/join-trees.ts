import { compare } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { JoinKey, Plan } from '../../plan/plan.ts';
import { filter, join } from '../build-plan.ts';
import { asKey } from '../equalities.ts';
import type { ColumnLookup } from '../estimate/column-estimate.ts';
import { estimateKey, type JoinEstimate, joinRows, tableRows } from '../estimate/join-rows.ts';
import { selectivity } from '../estimate/selectivity.ts';
import type { Estimator } from '../estimate.ts';
import { chooseKeys } from './choose-keys.ts';
import { cheapestBuild } from './join-cost.ts';
import type { JoinGraph, Member, Predicate, Relation, RelationSet } from './join-graph.ts';

/** One way to join some of a graph's relations. */
export type JoinTree = {
  readonly set: RelationSet;
  readonly rows: number;
  readonly cost: number;
} & (
  | { readonly relation: Relation }
  | { readonly relation?: undefined; readonly left: JoinTree; readonly right: JoinTree }
);

/** Builds and costs the join trees of one graph. */
export class JoinTrees {
  readonly leaves: readonly JoinTree[];
  /** Largest table first: its column stands for the class, so composite keys stay together. */
  private readonly classes: readonly (readonly Member[])[];
  /** A set has one size however it is joined, or the search would chase its own errors. */
  private readonly sizes = new Map<RelationSet, number>();
  private readonly lookup: ColumnLookup;

  constructor(
    private readonly graph: JoinGraph,
    estimator: Estimator,
  ) {
    this.lookup = (id) => {
      const { plan, dependent } = graph.ownerOf(id);
      return estimator.column(dependent?.join.mark?.id === id ? dependent.join : plan, id);
    };
    this.leaves = graph.relations.map((relation) => {
      return { set: relation.bit, rows: estimator.rows(relation.plan), cost: 0, relation };
    });
    const size = ({ column }: Member) => tableRows(this.lookup(column.id));
    this.classes = graph.classes.map((members) => members.toSorted((a, b) => size(b) - size(a)));
  }

  /** Undefined if the two cannot be joined, or if nothing links them and `mustLink`. */
  combine(left: JoinTree, right: JoinTree, mustLink: boolean): JoinTree | undefined {
    if (left.relation?.dependent) {
      return right.relation?.dependent ? undefined : this.combine(right, left, mustLink);
    }
    const dependent = right.relation?.dependent;
    if (dependent && (dependent.needs & left.set) !== dependent.needs) return undefined;
    const keys = dependent ? [...dependent.join.keys] : this.classKeys(left, right);
    const due = this.due(left, right);
    const links = ({ reads }: Predicate) => reads & left.set && reads & right.set;
    if (mustLink && !dependent && keys.length === 0 && !due.some(links)) return undefined;

    const rest: Expr[] = [];
    for (const { expr } of due) {
      const key = dependent ? undefined : asKey(expr, this.isIn(left));
      if (key) keys.push(key);
      else rest.push(expr);
    }
    const estimate: JoinEstimate = {
      type: dependent?.join.type ?? 'inner',
      rows: { left: left.rows, right: right.rows },
      keys: keys.map((key) => estimateKey(key, this.lookupAt(left, right))),
      selectivity: selectivity(dependent?.join.conditions ?? [], this.lookup),
    };
    const set = left.set | right.set;
    const rows =
      this.sizes.get(set) ?? Math.max(1, joinRows(estimate) * selectivity(rest, this.lookup));
    this.sizes.set(set, rows);
    const cost = left.cost + right.cost + cheapestBuild(estimate, rows).cost;
    return { set, rows, cost, left, right };
  }

  toPlan(tree: JoinTree): Plan {
    if (tree.relation) return tree.relation.plan;
    const [left, right] = [this.toPlan(tree.left), this.toPlan(tree.right)];
    const due = this.due(tree.left, tree.right).map(({ expr }) => expr);
    const dependent = tree.right.relation?.dependent;
    if (dependent) return filter({ ...dependent.join, left, right }, due);
    const equalities = this.classKeys(tree.left, tree.right).map((key) =>
      compare('=', key.left, key.right),
    );
    const matching = chooseKeys([...equalities, ...due], this.isIn(tree.left));
    return { ...join('inner', left, right, []), ...matching };
  }

  /** Within each side the members of a class are equal already, so one key joins them all. */
  private classKeys(left: JoinTree, right: JoinTree): JoinKey[] {
    const keys: JoinKey[] = [];
    for (const members of this.classes) {
      const a = members.find(({ relation }) => relation.bit & left.set);
      const b = a && members.find(({ relation }) => relation.bit & right.set);
      if (a && b) keys.push({ left: a.column, right: b.column, nullsMatch: false });
    }
    return keys;
  }

  /** The predicates that this join is the first to be able to run. */
  private due(left: JoinTree, right: JoinTree): Predicate[] {
    const set = left.set | right.set;
    const ran = (tree: JoinTree, needs: RelationSet) =>
      !tree.relation && (needs & tree.set) === needs;
    return this.graph.predicates.filter(
      ({ needs }) => (needs & set) === needs && !ran(left, needs) && !ran(right, needs),
    );
  }

  private isIn(tree: JoinTree) {
    return (id: number) => (this.graph.ownerOf(id).bit & tree.set) !== 0n;
  }

  /** Only a relation's first join is credited with the grouping that its key filter spares. */
  private lookupAt(left: JoinTree, right: JoinTree): ColumnLookup {
    return (id) => {
      const column = this.lookup(id);
      const isFirst = column.groupedRows === 0 || (this.isIn(left)(id) ? left : right).relation;
      return isFirst ? column : { ...column, groupedRows: 0 };
    };
  }
}
