import { passThrough } from '../../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../../plan/expr.ts';
import type { Arm, Plan, Query, Union, Window } from '../../plan/plan.ts';
import { exprsOf, outputOf } from '../../plan/walk-plan.ts';
import { rewriteInputs } from '../rewrite.ts';
import { columnsOf, windowInputs } from '../scope.ts';

/** For each share, the columns of its definition that its readers need. */
type ShareNeeds = Map<number, ColumnId[]>;

/**
 * Drops the columns and calls that nothing above reads. Where rows are stored or sent, a projection
 * also drops those that were needed only below. Group keys stay, since they decide the rows.
 */
export function pruneColumns({ plan, output }: Query): Plan {
  return narrow(plan, new Set(output.map(({ id }) => id)), new Map());
}

/** Outputs exactly the needed columns that `plan` has. */
function narrow(plan: Plan, needed: ReadonlySet<ColumnId>, shares: ShareNeeds): Plan {
  const input = prune(plan, needed, shares);
  const output = outputOf(input);
  const kept = output.filter(({ id }) => needed.has(id));
  if (kept.length === output.length) return input;
  return { kind: 'project', input, items: kept.map(passThrough) };
}

/** Outputs at least the needed columns that `plan` has. */
function prune(plan: Plan, needed: ReadonlySet<ColumnId>, shares: ShareNeeds): Plan {
  const isNeeded = ({ id }: Column) => needed.has(id);
  const pruneInput = (node: Plan, passed: Iterable<ColumnId>) => {
    const below = including(passed, exprsOf(node));
    return rewriteInputs(node, (input) => prune(input, below, shares));
  };
  switch (plan.kind) {
    case 'scan':
      return { ...plan, columns: plan.columns.filter(isNeeded) };
    case 'values': {
      const rows = plan.rows.map((row) => row.filter((_, at) => isNeeded(plan.columns[at])));
      return { ...plan, columns: plan.columns.filter(isNeeded), rows };
    }
    case 'filter':
    case 'limit':
      return pruneInput(plan, needed);
    case 'project':
      return pruneInput({ ...plan, items: plan.items.filter((it) => isNeeded(it.column)) }, []);
    case 'aggregate': {
      const calls = plan.calls.filter((call) => isNeeded(call.column));
      if (calls.length + plan.keys.length > 0) return pruneInput({ ...plan, calls }, []);
      return { kind: 'values', columns: [], rows: [[]] };
    }
    case 'sort': {
      const below = new Set([...needed, ...plan.keys.map(({ column }) => column)]);
      return { ...plan, input: narrow(plan.input, below, shares) };
    }
    case 'window':
      return pruneWindow(plan, needed, shares);
    case 'unnest': {
      // Every list stays, since the longest decides the rows.
      const below = new Set([...needed, ...plan.lists.map(({ list }) => list)]);
      return { ...plan, input: narrow(plan.input, below, shares) };
    }
    case 'recursive': {
      // The next round may read any column.
      const [anchor, step] = [plan.anchor, plan.step].map((arm) => pruneArm(arm, shares));
      return { ...plan, anchor, step };
    }
    case 'lastRows':
      return plan;
    case 'join': {
      const below = including(needed, exprsOf(plan));
      const left = prune(plan.left, below, shares);
      return { ...plan, left, right: narrow(plan.right, below, shares) };
    }
    case 'union':
      return pruneUnion(plan, needed, shares);
    case 'share': {
      const body = prune(plan.body, needed, shares);
      const read = shares.get(plan.id);
      if (!read) return body;
      return { ...plan, body, definition: narrow(plan.definition, new Set(read), shares) };
    }
    case 'shared': {
      const columns = plan.columns.filter(isNeeded);
      shares.set(plan.id, [...(shares.get(plan.id) ?? []), ...columns.map(({ from }) => from)]);
      return { ...plan, columns };
    }
  }
}

function including(columns: Iterable<ColumnId>, exprs: readonly Expr[]): Set<ColumnId> {
  const all = new Set(columns);
  for (const expr of exprs) for (const id of columnsOf(expr)) all.add(id);
  return all;
}

function pruneWindow(plan: Window, needed: ReadonlySet<ColumnId>, shares: ShareNeeds): Plan {
  const calls = plan.calls.filter(({ column }) => needed.has(column.id));
  if (calls.length === 0 && plan.top === undefined) return prune(plan.input, needed, shares);
  const below = new Set([...needed, ...windowInputs({ ...plan, calls })]);
  return { ...plan, calls, input: narrow(plan.input, below, shares) };
}

function pruneArm({ plan, columns }: Arm, shares: ShareNeeds): Arm {
  return { plan: prune(plan, new Set(columns), shares), columns };
}

function pruneUnion(plan: Union, needed: ReadonlySet<ColumnId>, shares: ShareNeeds): Plan {
  const isKept = (_: unknown, at: number) => needed.has(plan.columns[at].id);
  const inputs = plan.inputs.map((arm) =>
    pruneArm({ ...arm, columns: arm.columns.filter(isKept) }, shares),
  );
  return { ...plan, columns: plan.columns.filter(isKept), inputs };
}
