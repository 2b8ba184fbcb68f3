import type { Column, ColumnId, Expr } from './expr.ts';
import type { AggregateCall, Join, OrderKey, Plan, Projection } from './plan.ts';
import { printExpr } from './print-expr.ts';
import { printWindowCall } from './print-window.ts';
import { operandsOf } from './walk-expr.ts';
import { exprsOf, inputsOf, outputOf } from './walk-plan.ts';

type NameOf = (id: ColumnId) => string;

/** A logical plan, a node to a line, with its subqueries and inputs indented below it. */
export function printPlan(root: Plan, note: (plan: Plan) => string = () => ''): string {
  const nameOf = columnNames(root);
  const lines = (plan: Plan): string[] => {
    const subqueries = subqueriesOf(plan).flatMap((it) => ['Subquery', ...indent(lines(it))]);
    const below = [...subqueries, ...inputsOf(plan).flatMap(lines)];
    return [describe(plan, nameOf).trimEnd() + note(plan), ...indent(below)];
  };
  return lines(root).join('\n');
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function subqueriesOf(plan: Plan): Plan[] {
  const within = (expr: Expr): Plan[] => [
    ...('plan' in expr ? [expr.plan] : []),
    ...operandsOf(expr).flatMap(within),
  ];
  return exprsOf(plan).flatMap(within);
}

/** Columns that share a name are told apart by a number: `k`, `k#2`, `k#3`. */
function columnNames(root: Plan): NameOf {
  const names = new Map<ColumnId, string>();
  const uses = new Map<string, number>();
  const visit = (plan: Plan): void => {
    [...inputsOf(plan), ...subqueriesOf(plan)].forEach(visit);
    for (const column of outputOf(plan)) {
      if (names.has(column.id)) continue;
      const use = (uses.get(column.name) ?? 0) + 1;
      uses.set(column.name, use);
      names.set(column.id, use === 1 ? column.name : `${column.name}#${use}`);
    }
  };
  visit(root);
  return (id) => names.get(id) ?? `#${id}`;
}

function describe(plan: Plan, nameOf: NameOf): string {
  const print = (expr: Expr) => printExpr(expr, nameOf);
  const names = (columns: readonly Column[]) => columns.map(({ id }) => nameOf(id)).join(', ');
  const item = ({ column, expr }: Projection) =>
    expr.kind === 'column' && expr.id === column.id
      ? nameOf(column.id)
      : `${nameOf(column.id)}: ${print(expr)}`;
  const order = (keys: readonly OrderKey[]) =>
    keys.map((key) => nameOf(key.column) + (key.descending ? ' DESC' : '')).join(', ');
  switch (plan.kind) {
    case 'scan':
      return `Scan ${plan.source.name} (${names(plan.columns)})`;
    case 'values':
      return `Values ${plan.rows.length} of (${names(plan.columns)})`;
    case 'filter':
      return `Filter ${plan.conjuncts.map(print).join('; ')}`;
    case 'project':
      return `Project ${plan.items.map(item).join(', ')}`;
    case 'join':
      return describeJoin(plan, nameOf);
    case 'aggregate': {
      const calls = plan.calls.map((call) => ` ${describeCall(call, nameOf)}`).join();
      const keys = plan.keys.map(item).join(', ');
      return `Aggregate${calls}${keys && ` by ${keys}`}`;
    }
    case 'sort':
      return `${plan.top === undefined ? 'Sort' : `Top ${plan.top} by`} ${order(plan.keys)}`;
    case 'window':
      return [
        `Window ${plan.calls.map((it) => `${nameOf(it.column.id)}: ${printWindowCall(it, nameOf)}`).join(', ')}`,
        plan.partitionBy.length > 0 ? ` per ${plan.partitionBy.map(nameOf).join(', ')}` : '',
        plan.orderBy.length > 0 ? ` by ${order(plan.orderBy)}` : '',
        plan.top === undefined ? '' : ` top ${plan.top}`,
        plan.withTies ? ' with ties' : '',
      ].join('');
    case 'unnest':
      return `Unnest ${plan.lists.map((it) => `${nameOf(it.element.id)}: ${nameOf(it.list)}`).join(', ')}`;
    case 'recursive':
      return `Recursive ${plan.id}${plan.distinct ? ' distinct' : ''} (${names(plan.columns)})`;
    case 'lastRows':
      return `LastRows ${plan.id} (${names(plan.columns)})`;
    case 'limit':
      return `Limit ${plan.limit ?? 'ALL'}${plan.offset > 0 ? ` offset ${plan.offset}` : ''}`;
    case 'union':
      return `Union (${names(plan.columns)})`;
    case 'share':
      return `Share ${plan.id}`;
    case 'shared':
      return `Shared ${plan.id} (${names(plan.columns)})`;
  }
}

function describeJoin(join: Join, nameOf: NameOf): string {
  const print = (expr: Expr) => printExpr(expr, nameOf);
  const keys = join.keys.map(({ left, right, nullsMatch, filter }) => {
    const equality = `${print(left)} ${nullsMatch ? 'IS' : '='} ${print(right)}`;
    return filter === undefined ? equality : `${equality} as KEYS ${filter}`;
  });
  return [
    `Join ${join.type}`,
    join.lateral ? ' lateral' : '',
    join.mark ? ` ${nameOf(join.mark.id)}` : '',
    keys.length > 0 ? ` on ${keys.join('; ')}` : '',
    join.conditions.length > 0 ? ` if ${join.conditions.map(print).join('; ')}` : '',
  ].join('');
}

function describeCall({ column, name, args, distinct, filter }: AggregateCall, nameOf: NameOf) {
  const values = args.map((arg) => printExpr(arg, nameOf)).join(', ') || '*';
  const only = filter ? ` FILTER (${printExpr(filter, nameOf)})` : '';
  return `${nameOf(column.id)}: ${name}(${distinct ? 'DISTINCT ' : ''}${values})${only}`;
}
