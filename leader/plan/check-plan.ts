import { assert, defined } from '../../shared/errors/assert.ts';
import { windowOperands } from '../../shared/task/window-spec.ts';
import {
  isExact,
  isNumeric,
  type SqlType,
  sameType,
  scaleOf,
  typeName,
} from '../../shared/types/sql-type.ts';
import type { Column, ColumnId, Expr } from './expr.ts';
import type { Arm, Join, Plan, Query } from './plan.ts';
import { operandsOf, someExpr } from './walk-expr.ts';
import { exprsOf, inputsOf, outputOf } from './walk-plan.ts';

/** What a node may refer to, beyond its inputs' columns. */
interface Scope {
  /** The innermost first. */
  readonly columns: readonly (readonly Column[])[];
  /** The columns of the shares and the recursions around it. */
  readonly shares: ReadonlyMap<number, readonly Column[]>;
  readonly keyFilters: readonly number[];
}

/** Throws unless every reference in the plan is to something in scope, and of the right type. */
export function checkPlan({ plan, output }: Query): void {
  const columns = check(plan, { columns: [], shares: new Map(), keyFilters: [] });
  for (const { id, type } of output) checkColumn(id, type, columns);
}

/** Throws if the plan holds something that only the binder may make. */
export function checkUnnested(plan: Plan): void {
  assert(!exprsOf(plan).some((expr) => someExpr(expr, (it) => 'plan' in it)), 'a subquery is left');
  assert(plan.kind !== 'join' || !plan.lateral, 'a lateral join is left');
  assert(plan.kind !== 'aggregate' || !plan.calls.some((it) => it.distinct), 'DISTINCT is left');
  inputsOf(plan).forEach(checkUnnested);
}

function check(plan: Plan, scope: Scope): readonly Column[] {
  checkNode(plan, scope);
  const output = outputOf(plan);
  assert(new Set(output.map(({ id }) => id)).size === output.length, `${plan.kind} repeats an id`);
  return output;
}

function checkNode(plan: Plan, scope: Scope): void {
  switch (plan.kind) {
    case 'scan':
    case 'values':
      return;
    case 'filter':
    case 'project':
    case 'aggregate':
    case 'sort':
    case 'limit': {
      const input = check(plan.input, scope);
      for (const expr of exprsOf(plan)) checkExpr(expr, withColumns(scope, input));
      const items =
        plan.kind === 'project' ? plan.items : plan.kind === 'aggregate' ? plan.keys : [];
      for (const { column, expr } of items) checkAlike(column.type, expr.type);
      for (const key of plan.kind === 'sort' ? plan.keys : []) find(key.column, input);
      return;
    }
    case 'join':
      checkJoin(plan, scope);
      return;
    case 'union':
      for (const arm of plan.inputs) checkArm(arm, plan.columns, scope);
      return;
    case 'window': {
      const input = check(plan.input, scope);
      const keys = [...plan.partitionBy, ...plan.orderBy.map((key) => key.column)];
      for (const id of [...keys, ...plan.calls.flatMap(windowOperands)]) find(id, input);
      return;
    }
    case 'unnest': {
      const input = check(plan.input, scope);
      for (const { list, element } of plan.lists) {
        checkColumn(list, { kind: 'list', element: element.type }, input);
      }
      return;
    }
    case 'recursive': {
      const shares = new Map(scope.shares).set(plan.id, plan.columns);
      checkArm(plan.anchor, plan.columns, { ...scope, keyFilters: [] });
      checkArm(plan.step, plan.columns, { ...scope, shares, keyFilters: [] });
      return;
    }
    case 'lastRows': {
      const columns = defined(scope.shares.get(plan.id), `recursion ${plan.id} in scope`);
      assert(columns.length === plan.columns.length, 'the last rows have all columns');
      for (const [at, { type }] of columns.entries()) checkAlike(plan.columns[at].type, type);
      return;
    }
    case 'share': {
      const definition = check(plan.definition, { ...scope, keyFilters: [] });
      check(plan.body, { ...scope, shares: new Map(scope.shares).set(plan.id, definition) });
      return;
    }
    case 'shared': {
      const definition = defined(scope.shares.get(plan.id), `share ${plan.id} in scope`);
      for (const { from, type } of plan.columns) checkColumn(from, type, definition);
    }
  }
}

function checkArm(arm: Arm, columns: readonly Column[], scope: Scope): void {
  const input = check(arm.plan, scope);
  assert(arm.columns.length === columns.length, 'the inputs of a union differ in width');
  for (const [at, id] of arm.columns.entries()) checkColumn(id, columns[at].type, input);
}

function checkJoin(plan: Join, scope: Scope): void {
  const published = plan.keys.flatMap((key) => key.filter ?? []);
  const left = check(plan.left, { ...scope, keyFilters: [...scope.keyFilters, ...published] });
  const right = check(plan.right, plan.lateral ? withColumns(scope, left) : scope);
  assert((plan.type === 'mark') === (plan.mark !== undefined), 'only a mark join has a mark');
  for (const key of plan.keys) {
    checkExpr(key.left, withColumns(scope, left));
    checkExpr(key.right, withColumns(scope, right));
    checkAlike(key.left.type, key.right.type);
  }
  for (const expr of plan.conditions) checkExpr(expr, withColumns(scope, [...left, ...right]));
}

function checkExpr(expr: Expr, scope: Scope): void {
  if (expr.kind === 'column') {
    const owner = scope.columns.find((columns) => columns.some(({ id }) => id === expr.id));
    checkColumn(expr.id, expr.type, owner ?? []);
  }
  if (expr.kind === 'compare') checkAlike(expr.left.type, expr.right.type);
  if (expr.kind === 'keyFilter') {
    assert(scope.keyFilters.includes(expr.filter), `no join publishes key filter ${expr.filter}`);
  }
  const inner = 'plan' in expr ? withColumns(scope, check(expr.plan, scope)) : scope;
  for (const operand of operandsOf(expr)) checkExpr(operand, inner);
}

function withColumns(scope: Scope, columns: readonly Column[]): Scope {
  return { ...scope, columns: [columns, ...scope.columns] };
}

function find(id: ColumnId, columns: readonly Column[]): Column {
  const found = columns.find((column) => column.id === id);
  if (!found) throw new Error(`no column ${id} in scope`);
  return found;
}

function checkColumn(id: ColumnId, type: SqlType, columns: readonly Column[]): void {
  checkAlike(find(id, columns).type, type);
}

function checkAlike(a: SqlType, b: SqlType): void {
  if (a === b) return;
  const wholeNumbers = [a, b].every((type) => isNumeric(type) && isExact(type));
  const alike = wholeNumbers ? scaleOf(a) === scaleOf(b) : sameType(a, b);
  if (!alike) throw new Error(`${typeName(a)} stands for ${typeName(b)}`);
}
