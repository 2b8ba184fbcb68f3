import { aggregateProperties } from '../../functions/aggregates.ts';
import { coalesce, columnRef, literal, passThrough } from '../../plan/build-expr.ts';
import type { Column, Expr } from '../../plan/expr.ts';
import type {
  Aggregate,
  AggregateCall,
  Arm,
  Ids,
  Join,
  LastRows,
  Limit,
  Plan,
  Recursive,
  Union,
} from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { exprsOf, inputsOf, mapExprs } from '../../plan/walk-plan.ts';
import { extend, join, newItem, readShare, renaming, sameValues } from '../build-plan.ts';
import { ROLES } from '../join-kinds.ts';
import { type ColumnSet, outputIds, readsAny } from '../scope.ts';
import { limitGroups, orderOf } from './limit-groups.ts';

/** A subquery's rows for every row of the domain at once. `tags` say which row each is for. */
export interface Tagged {
  readonly plan: Plan;
  readonly tags: readonly Column[];
}

/** The value of a call that was left-joined to rows for which it may have had no input. */
export function valueOrEmpty({ name, column }: AggregateCall): Expr {
  const { onEmpty } = aggregateProperties(name);
  if (onEmpty === null) return columnRef(column);
  return coalesce(columnRef(column), literal(onEmpty, column.type));
}

function taggedArm({ columns }: Arm, { plan, tags }: Tagged): Arm {
  return { plan, columns: [...columns, ...tags.map(({ id }) => id)] };
}

/**
 * Neumann and Kemper's general unnesting. The domain is the set of distinct values of the outer
 * columns that a subquery reads. Its dependent join with the subquery moves down through each
 * operator, until it meets one that reads no outer column and is an ordinary cross join.
 */
export class Domain {
  private readonly outerIds: ColumnSet;
  /** The tags of the shares inside the subquery whose definitions depend on the domain. */
  private readonly shareTags = new Map<number, readonly Column[]>();
  private readonly taggedRecursions = new Set<number>();

  /** `share` computes `values`, which hold the distinct values of `outer`. */
  constructor(
    private readonly outer: readonly Column[],
    private readonly share: number,
    private readonly values: readonly Column[],
    private readonly ids: Ids,
  ) {
    this.outerIds = new Set(outer.map(({ id }) => id));
  }

  push(plan: Plan): Tagged {
    if (!this.depends(plan)) {
      const domain = this.read();
      return { plan: join('inner', plan, domain.plan, []), tags: domain.tags };
    }
    switch (plan.kind) {
      case 'filter': {
        const { plan: input, tags } = this.push(plan.input);
        return this.bind({ ...plan, input }, tags);
      }
      case 'project': {
        const { plan: input, tags } = this.push(plan.input);
        return this.bind(
          { ...plan, input, items: [...plan.items, ...tags.map(passThrough)] },
          tags,
        );
      }
      case 'aggregate':
        return plan.keys.length > 0 ? this.pushIntoGroups(plan) : this.pushIntoTotal(plan);
      case 'join':
        return this.pushIntoJoin(plan);
      case 'sort':
        return this.push(plan.input);
      case 'limit':
        return this.pushIntoLimit(plan);
      case 'window': {
        const { plan: input, tags } = this.push(plan.input);
        const partitionBy = [...tags.map(({ id }) => id), ...plan.partitionBy];
        return { plan: { ...plan, input, partitionBy }, tags };
      }
      case 'unnest': {
        const { plan: input, tags } = this.push(plan.input);
        return { plan: { ...plan, input }, tags };
      }
      case 'recursive':
        return this.pushIntoRecursion(plan);
      case 'lastRows':
        return this.tagLastRows(plan);
      case 'union':
        return this.pushIntoUnion(plan);
      case 'share': {
        const pushed = this.depends(plan.definition) ? this.push(plan.definition) : undefined;
        if (pushed) this.shareTags.set(plan.id, pushed.tags);
        const { plan: body, tags } = this.push(plan.body);
        return { plan: { ...plan, definition: pushed?.plan ?? plan.definition, body }, tags };
      }
      case 'shared': {
        const tags = readShare(plan.id, this.shareTags.get(plan.id) ?? [], this.ids).columns;
        return { plan: { ...plan, columns: [...plan.columns, ...tags] }, tags };
      }
      case 'scan':
      case 'values':
        throw new Error(`a ${plan.kind} cannot be correlated`);
    }
  }

  /** Groups an aggregate by the tags too. A row of the domain without input gets no group. */
  pushIntoGroups(plan: Aggregate): Tagged {
    const { plan: input, tags } = this.push(plan.input);
    const added = tags.map((tag) => newItem(tag.name, columnRef(tag), this.ids));
    const grouped = this.bind({ ...plan, input, keys: [...plan.keys, ...added] }, tags);
    return { plan: grouped.plan, tags: added.map(({ column }) => column) };
  }

  /** An aggregate without keys gives a row even for no input, so the domain brings those back. */
  private pushIntoTotal(plan: Aggregate): Tagged {
    const calls = plan.calls.map((it) => ({
      ...it,
      column: { ...it.column, id: this.ids.next() },
    }));
    const groups = this.pushIntoGroups({ ...plan, calls });
    const { plan: domain, tags } = this.read();
    const input = join('left', domain, groups.plan, sameValues(tags, groups.tags));
    const results = plan.calls.map(({ column }, at) => ({ column, expr: valueOrEmpty(calls[at]) }));
    return {
      plan: { kind: 'project', input, items: [...results, ...tags.map(passThrough)] },
      tags,
    };
  }

  /** A side needs the domain if it is correlated, or if the other's tags may be lost or padded. */
  private pushIntoJoin(plan: Join): Tagged {
    const roles = ROLES[plan.type];
    const intoRight = this.depends(plan.right) || !roles.left.intact;
    const intoLeft = this.depends(plan.left) || !roles.right.intact || !intoRight;
    const left = intoLeft ? this.push(plan.left) : undefined;
    const right = intoRight ? this.push(plan.right) : undefined;
    const sameRow = left && right ? sameValues(left.tags, right.tags) : [];
    const joined = {
      ...plan,
      left: left?.plan ?? plan.left,
      right: right?.plan ?? plan.right,
      conditions: [...sameRow, ...plan.conditions],
    };
    const tags = ((roles.left.intact ? left : right) ?? right)?.tags ?? [];
    const bound = this.bind(joined, tags);
    if (plan.type !== 'full' || !left) return bound;
    const either = left.tags.map((tag, at) =>
      newItem(tag.name, coalesce(columnRef(tag), columnRef(tags[at])), this.ids),
    );
    return { plan: extend(bound.plan, either), tags: either.map(({ column }) => column) };
  }

  private pushIntoLimit(plan: Limit): Tagged {
    const { input } = plan;
    // The projection may drop the columns that give the order, so the limit goes first.
    if (input.kind === 'project' && orderOf(input).length > 0) {
      return this.push({ ...input, input: { ...plan, input: input.input } });
    }
    const { plan: rows, tags } = this.push(input);
    const order = orderOf(input).filter(({ column }) => outputIds(rows).has(column));
    return { plan: limitGroups(rows, tags, order, plan, this.ids), tags };
  }

  private pushIntoUnion(plan: Union): Tagged {
    const tags = this.newTags();
    const inputs = plan.inputs.map((arm) => taggedArm(arm, this.push(arm.plan)));
    return { plan: { ...plan, columns: [...plan.columns, ...tags], inputs }, tags };
  }

  /** The recursions of all the domain's rows run as one, and each row carries its tags along. */
  private pushIntoRecursion(plan: Recursive): Tagged {
    this.taggedRecursions.add(plan.id);
    const anchor = taggedArm(plan.anchor, this.push(plan.anchor.plan));
    const next = this.push(plan.step.plan);
    // One that has run out must add no more rows while the others go on.
    const columns = plan.columns.map(({ name, type }) => this.ids.column(name, type));
    const running = this.tagLastRows({ kind: 'lastRows', id: plan.id, columns });
    const added = join('semi', next.plan, running.plan, sameValues(next.tags, running.tags));
    const step = taggedArm(plan.step, { ...next, plan: added });
    const tags = this.newTags();
    return { plan: { ...plan, columns: [...plan.columns, ...tags], anchor, step }, tags };
  }

  private tagLastRows(plan: LastRows): Tagged {
    const tags = this.newTags();
    return { plan: { ...plan, columns: [...plan.columns, ...tags] }, tags };
  }

  private newTags(): Column[] {
    return this.values.map(({ name, type }) => this.ids.column(name, type));
  }

  private read(): Tagged {
    const plan = readShare(this.share, this.values, this.ids);
    return { plan, tags: plan.columns };
  }

  /** Makes one node read its tags in place of the outer columns. */
  private bind(plan: Plan, tags: readonly Column[]): Tagged {
    const toTags = renaming(this.outer, tags);
    return { plan: mapExprs(plan, (expr) => substitute(expr, toTags)), tags };
  }

  private depends(plan: Plan): boolean {
    if (plan.kind === 'shared') return this.shareTags.has(plan.id);
    if (plan.kind === 'lastRows') return this.taggedRecursions.has(plan.id);
    return (
      exprsOf(plan).some((expr) => readsAny(expr, this.outerIds)) ||
      inputsOf(plan).some((input) => this.depends(input))
    );
  }
}
