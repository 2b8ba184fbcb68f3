import { defined } from '../../../shared/errors/assert.ts';
import { isVolatile } from '../../functions/properties.ts';
import { compare } from '../../plan/build-expr.ts';
import type { ColumnId, Expr, ExprOf } from '../../plan/expr.ts';
import type { Join, JoinKind, Plan } from '../../plan/plan.ts';
import { exprsOf } from '../../plan/walk-plan.ts';
import { keyCondition } from '../build-plan.ts';
import { isHarmless } from '../guards.ts';
import { mirrored } from '../join-kinds.ts';
import { columnsOf, outputIds } from '../scope.ts';
import { DisjointSets } from './disjoint-sets.ts';

/** A set of relations, one bit each. */
export type RelationSet = bigint;

export interface Relation {
  readonly plan: Plan;
  readonly bit: RelationSet;
  /** Set if it can only be the right side of this join, to a left side that has all it `needs`. */
  readonly dependent?: { readonly join: Join; readonly needs: RelationSet };
}

export interface Predicate {
  readonly expr: Expr;
  readonly reads: RelationSet;
  /** What must be joined before it runs: for one that can fail, all that guarded it. */
  readonly needs: RelationSet;
}

/** One of several columns, each of another relation, that must all be equal. */
export interface Member {
  readonly column: ExprOf<'column'>;
  readonly relation: Relation;
}

const MOVABLE: ReadonlySet<JoinKind> = new Set(['inner', 'left', 'right', 'semi', 'anti', 'mark']);

/** Whether `plan` is the top of a tree of joins that may be reordered. */
export function isJoinTree(plan: Plan): boolean {
  const joins =
    plan.kind === 'filter'
      ? isJoinTree(plan.input)
      : plan.kind === 'join' && MOVABLE.has(plan.type);
  return joins && exprsOf(plan).every((expr) => isHarmless(expr) || !isVolatile(expr));
}

/** A tree of joins, taken apart into its inputs and what must hold between them. */
export class JoinGraph {
  readonly relations: Relation[] = [];
  /** In the order in which they ran, so that guards come before what they guard. */
  readonly predicates: Predicate[] = [];
  readonly classes: Member[][];
  private readonly owners = new Map<ColumnId, Relation>();
  private readonly members = new Map<ColumnId, Member>();
  private readonly equal = new DisjointSets<Member>();

  /** `prepare` is applied to each input. */
  constructor(
    tree: Plan,
    private readonly prepare: (input: Plan) => Plan,
  ) {
    this.collect(tree);
    this.classes = this.equal.groups().map((group) => this.onePerRelation(group));
    this.freeOnlyLinks();
  }

  ownerOf(id: ColumnId): Relation {
    return defined(this.owners.get(id), `relation with column ${id}`);
  }

  /** The sets of relations that something other than a cross join connects. */
  links(): RelationSet[] {
    const setOf = (members: Member[]) => members.reduce((set, it) => set | it.relation.bit, 0n);
    return [
      ...this.classes.map(setOf),
      ...this.predicates.map(({ reads }) => reads),
      ...this.relations.map(({ bit, dependent }) => bit | (dependent?.needs ?? 0n)),
    ];
  }

  private collect(plan: Plan): RelationSet {
    if (plan.kind === 'filter' && isJoinTree(plan)) {
      return this.addConditions(plan.conjuncts, this.collect(plan.input));
    }
    if (plan.kind !== 'join' || !isJoinTree(plan)) return this.addRelation(plan);
    if (plan.type === 'right') return this.collect(mirrored(plan));
    const left = this.collect(plan.left);
    if (plan.type === 'inner') {
      const conditions = [...plan.keys.map(keyCondition), ...plan.conditions];
      return this.addConditions(conditions, left | this.collect(plan.right));
    }
    const exprs = exprsOf(plan);
    const needs = (exprs.every(isHarmless) && this.readBy(exprs) & left) || left;
    return left | this.addRelation(plan.right, { join: plan, needs });
  }

  private addRelation(input: Plan, dependent?: Relation['dependent']): RelationSet {
    const plan = this.prepare(input);
    const relation = { plan, bit: 1n << BigInt(this.relations.length), dependent };
    this.relations.push(relation);
    for (const id of outputIds(plan)) this.owners.set(id, relation);
    if (dependent?.join.mark) this.owners.set(dependent.join.mark.id, relation);
    return relation.bit;
  }

  private addConditions(conditions: readonly Expr[], scope: RelationSet): RelationSet {
    for (const expr of conditions) {
      const equates = expr.kind === 'compare' && expr.op === '=';
      const [a, b] = equates ? [this.member(expr.left), this.member(expr.right)] : [];
      if (a && b && a.relation !== b.relation) {
        this.equal.unite(a, b);
      } else {
        const reads = this.readBy([expr]);
        this.predicates.push({ expr, reads, needs: (isHarmless(expr) && reads) || scope });
      }
    }
    return scope;
  }

  private member(column: Expr): Member | undefined {
    if (column.kind !== 'column') return undefined;
    const member = this.members.get(column.id) ?? { column, relation: this.ownerOf(column.id) };
    this.members.set(column.id, member);
    return member.relation.dependent ? undefined : member;
  }

  private readBy(exprs: readonly Expr[]): RelationSet {
    return exprs.flatMap(columnsOf).reduce((set, id) => set | (this.owners.get(id)?.bit ?? 0n), 0n);
  }

  /** Joins equate one member from each side, so two of one relation are equated apart. */
  private onePerRelation(group: readonly Member[]): Member[] {
    return group.filter((member) => {
      const first = group.find(({ relation }) => relation === member.relation) ?? member;
      if (first === member) return true;
      const { bit } = member.relation;
      const expr = compare('=', first.column, member.column);
      this.predicates.unshift({ expr, reads: bit, needs: bit });
      return false;
    });
  }

  /** An equality that can fail does not wait for its guards if nothing else links its relations. */
  private freeOnlyLinks(): void {
    if (this.predicates.every(({ reads, needs }) => reads === needs)) return;
    const linked = new DisjointSets<Relation>();
    for (const [first, ...rest] of this.classes) {
      for (const { relation } of rest) linked.unite(first.relation, relation);
    }
    this.predicates.forEach((predicate, at) => {
      const { expr, reads } = predicate;
      if (expr.kind !== 'compare' || (expr.op !== '=' && expr.op !== 'notDistinct')) return;
      const [first, ...rest] = this.relations.filter(({ bit }) => bit & reads);
      const links = rest.filter((other) => !other.dependent && linked.unite(first, other));
      if (links.length > 0) this.predicates[at] = { ...predicate, needs: reads };
    });
  }
}
