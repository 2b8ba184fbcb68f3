import { BOOLEAN, INTEGER } from '../../../shared/types/sql-type.ts';
import { bindFrom } from '../../bind/bind-from.ts';
import { bindJoin, type FromItem } from '../../bind/bind-join.ts';
import { bindPredicate } from '../../bind/bind-predicate.ts';
import { unionArm } from '../../bind/bind-union.ts';
import { Namespace } from '../../bind/namespace.ts';
import type { Scope } from '../../bind/scope.ts';
import { filter, newItem, readShare, renaming } from '../../optimize/build-plan.ts';
import {
  and,
  columnRef,
  compare,
  FALSE,
  isNull,
  literal,
  not,
  or,
  passThrough,
  TRUE,
} from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import type { Merge, MergeAction, MergeClause } from '../../sql/ast-dml.ts';
import { placed, syntaxError } from '../../sql/errors.ts';
import { assignmentCast, checked, refuseIfGenerated } from './assign.ts';
import { bindAssignments, bindGiven } from './bind-assignments.ts';
import { filledColumns } from './bind-insert.ts';
import { newRow } from './insert-into.ts';
import type { Insertion, RowChanges } from './plan-write.ts';
import { type Modifying, scanTarget, type TargetScan } from './target.ts';

export function bindMerge(modifying: Modifying, merge: Merge): RowChanges {
  const source = bindFrom(modifying.binder, merge.source, modifying.outer);
  return merge.clauses === 'removeDuplicates'
    ? bindReplacing(modifying, merge, source)
    : bindClauses(modifying, merge, source, merge.clauses);
}

function joinTarget(
  { binder, outer }: Modifying,
  { on, offset }: Merge,
  type: 'inner' | 'left',
  left: FromItem,
  right: TargetScan,
): FromItem {
  const join = { type, condition: { kind: 'on', predicate: on }, offset } as const;
  return bindJoin(binder, join, { left, right, lateral: false }, outer);
}

function repeatMessage({ table }: Modifying): string {
  return `MERGE found more than one source row for a row of "${table.name}"`;
}

/** Each joined row gets the number of the first clause that it meets, if that does something. */
function bindClauses(
  modifying: Modifying,
  merge: Merge,
  source: FromItem,
  clauses: readonly MergeClause[],
): RowChanges {
  const { binder, outer, table } = modifying;
  const target = scanTarget(modifying);
  const type = clauses.every(({ matched }) => matched) ? 'inner' : 'left';
  const joined = joinTarget(modifying, merge, type, source, target);
  const scopeOf = (matched: boolean, clause: string): Scope => {
    const { columns } = matched ? joined : source;
    return { parent: outer, namespace: new Namespace(columns), clause };
  };

  const none = literal(null, INTEGER);
  const numberOf = (at: number) => literal(BigInt(at + 1), INTEGER);
  const unmatched = isNull(target.row.file);
  const branches = clauses.map(({ matched, condition, action }, at) => ({
    when: and([
      matched ? not(unmatched) : unmatched,
      ...(condition ? [bindPredicate(binder, condition, scopeOf(matched, 'WHEN'))] : []),
    ]),
    result: action.kind === 'nothing' ? none : numberOf(at),
  }));
  const item = newItem(
    'clause',
    { kind: 'case', branches, otherwise: none, type: INTEGER },
    binder.ids,
  );
  const chosen = columnRef(item.column);
  const items = [...outputOf(joined.plan).map(passThrough), item];
  const numbered = binder.draws.hoist({ kind: 'project', input: joined.plan, items });

  const insertions: Insertion[] = [];
  const deletes: Expr[] = [];
  for (const [at, { matched, action }] of clauses.entries()) {
    const when = compare('=', chosen, numberOf(at));
    const values = bindAction(modifying, action, target, scopeOf(matched, 'MERGE'));
    if (values) insertions.push({ when, values, replaces: matched });
    if (matched && action.kind !== 'nothing') deletes.push(when);
  }
  const deletion = {
    when: or(deletes),
    row: target.row,
    counted: clauses.some(({ action }) => action.kind === 'delete'),
    refuseRepeats: repeatMessage(modifying),
  };
  // A statement needs a target, even if all its clauses do nothing.
  const needsDeletion = deletes.length > 0 || insertions.length === 0;
  const input = filter(numbered, [not(isNull(chosen))]);
  return { table, input, insertions, deletion: needsDeletion ? deletion : undefined };
}

/** The row that an action writes, if it writes one. */
function bindAction(
  modifying: Modifying,
  action: MergeAction,
  target: TargetScan,
  scope: Scope,
): Insertion['values'] | undefined {
  const { binder, table } = modifying;
  if (action.kind === 'update') {
    return bindAssignments(modifying, action.assignments, target.values.map(columnRef), scope);
  }
  if (action.kind !== 'insert') return undefined;
  const [cells] = action.source.rows;
  const columns = filledColumns(table, action.columns, cells.length, action.source.offset);
  const given = new Map<number, Expr>();
  for (const [at, cell] of cells.entries()) {
    if (cell.kind === 'default') continue;
    given.set(columns[at].id, bindGiven(binder, cell, columns[at], scope));
  }
  return newRow(binder, table, given);
}

/** REMOVE DUPLICATES: every row of the target that has a match goes, and every source row comes. */
function bindReplacing(modifying: Modifying, merge: Merge, source: FromItem): RowChanges {
  const { binder, table } = modifying;
  const [matching, inserted] = readTwice(modifying, source);
  const target = scanTarget(modifying);
  const { file, position } = target.row;
  const matches = joinTarget(modifying, merge, 'inner', matching, target);
  const values = sourceRow(modifying, inserted, merge.source.offset);

  const shape = [
    { name: 'deletes', type: BOOLEAN },
    { name: 'file', type: file.type },
    { name: 'position', type: position.type },
    ...table.columns,
  ];
  const columns = shape.map(({ name, type }) => binder.ids.column(name, type));
  const blank = ({ type }: Expr) => literal(null, type);
  const inputs = [
    unionArm(binder, matches.plan, [TRUE, file, position, ...values.map(blank)], columns),
    unionArm(binder, inserted.plan, [FALSE, blank(file), blank(position), ...values], columns),
  ];
  const input: Plan = { kind: 'union', columns, inputs };
  const [deletes, anyFile, anyPosition, ...anyValues] = columns.map(columnRef);
  const row = { ...target.row, file: anyFile, position: anyPosition };
  return {
    table,
    input,
    insertions: [{ when: not(deletes), values: anyValues }],
    deletion: { when: deletes, row, counted: false, refuseRepeats: repeatMessage(modifying) },
  };
}

/** The source's columns, by position, as the table stores them. */
function sourceRow({ binder, table }: Modifying, source: FromItem, offset: number): Expr[] {
  const given = new Namespace(source.columns).star();
  if (given.length !== table.columns.length) {
    const counts = `"${table.name}" has ${table.columns.length}, and the source ${given.length}`;
    throw syntaxError(`REMOVE DUPLICATES needs the same columns on both sides: ${counts}`, offset);
  }
  try {
    return table.columns.map((column, at) => {
      refuseIfGenerated(column);
      return checked(assignmentCast(binder, given[at].expr, column), column, table);
    });
  } catch (error) {
    throw placed(error, offset);
  }
}

/** Two readers of the same rows. A scan is repeated, and so keeps its distribution. */
function readTwice({ binder }: Modifying, source: FromItem): [FromItem, FromItem] {
  const { ids } = binder;
  const { plan } = source;
  const reading = (reader: Plan): FromItem => {
    const renamed = renaming(outputOf(plan), outputOf(reader));
    const columns = source.columns.map((it) => ({ ...it, expr: substitute(it.expr, renamed) }));
    return { ...source, plan: reader, columns };
  };
  if (plan.kind === 'scan') {
    const columns = plan.columns.map((column) => ({ ...column, id: ids.next() }));
    return [source, reading({ ...plan, columns })];
  }
  const id = ids.next();
  binder.shares.push({ id, definition: plan });
  const reader = () => reading(readShare(id, outputOf(plan), ids));
  return [reader(), reader()];
}
