import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { castTo } from '../functions/coerce.ts';
import type { Plan } from '../plan/plan.ts';
import { inputsOf } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import { placed, unsupported } from '../sql/errors.ts';
import { checkWidths, unionArm } from './bind-union.ts';
import type { Binder } from './binder.ts';
import { outputValue, type Relation, renamed } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';
import { visitPlan } from './walk-nested.ts';

type DefineTables = (tables: readonly ast.CommonTable[], outer: Scope) => Scope;

/** The last arm of the table's UNION is the step, and those before it are the anchor. */
export function bindRecursive(
  binder: Binder,
  table: ast.CommonTable,
  outer: Scope,
  defineTables: DefineTables,
): Relation {
  const { query } = table;
  const { body } = query;
  const name = table.name.text;
  const seeing = (use: () => Relation) => ({
    ...emptyScope('WITH', outer),
    commonTables: [{ name, use, checkIfUnused() {} }],
  });
  const refuse = (): never => {
    const message = `recursive table "${name}" can be read only in the last query of its UNION`;
    throw new ShoalError('invalidRecursion', message);
  };
  // Its name may turn out to be that of another table, defined inside it.
  const plain = () => {
    const { plan, output } = binder.query(query, seeing(refuse));
    return { plan, output: renamed(output, table) };
  };
  if (body.kind !== 'union') return plain();

  let use: () => Relation = refuse;
  const scope = defineTables(
    query.commonTables,
    seeing(() => use()),
  );
  const anchor = binder.query(withoutLastArm(body), scope);
  const named = renamed(anchor.output, table);
  const newColumns = () => named.map((column) => binder.ids.column(column.name, column.type));
  const id = binder.ids.next();
  use = () => {
    const columns = newColumns();
    return { plan: { kind: 'lastRows', id, columns }, output: columns };
  };
  const last = body.arms[body.arms.length - 1];
  const step = binder.query(last, scope);
  for (const inner of scope.commonTables ?? []) inner.checkIfUnused();

  const reads = countReads(step.plan, id);
  if (reads === 0) return plain();
  const misuse = reads > 1 ? 'more than once' : findMisuse(step.plan, id);
  if (misuse) {
    const message = `recursive table "${name}" cannot be read ${misuse}`;
    throw new ShoalError('invalidRecursion', message, { offset: last.offset });
  }
  if (query.orderBy.length > 0 || query.limit || query.skip) {
    throw unsupported('ORDER BY, LIMIT or OFFSET on a recursive UNION', table.name.offset);
  }
  checkWidths(named, step.output, 'UNION', last.offset);

  const columns = newColumns();
  const arm = (relation: Relation) => {
    try {
      const row = columns.map(({ type }, index) => castTo(outputValue(relation, index), type));
      return unionArm(binder, relation.plan, row, columns);
    } catch (error) {
      throw placed(error, last.offset);
    }
  };
  const distinct = body.distinctArms === body.arms.length;
  const plan: Plan = {
    kind: 'recursive',
    id,
    columns,
    anchor: arm(anchor),
    step: arm(step),
    distinct,
  };
  return { plan, output: columns };
}

function withoutLastArm(union: ast.Union): ast.QueryBody {
  const arms = union.arms.slice(0, -1);
  if (arms.length === 1) return arms[0];
  return { ...union, arms, distinctArms: Math.min(union.distinctArms, arms.length) };
}

function countReads(step: Plan, id: number): number {
  let count = 0;
  visitPlan(step, { plan: (node) => node.kind === 'lastRows' && node.id === id && count++ });
  return count;
}

/** A step sees only the last rows, so it must not depend on which other rows there are. */
function findMisuse(plan: Plan, id: number): string | undefined {
  if (plan.kind === 'lastRows') return undefined;
  const inputs = inputsOf(plan);
  const side = inputs.findIndex((input) => countReads(input, id) > 0);
  if (side < 0) return 'in a subquery';
  if (plan.kind === 'aggregate' && plan.calls.length > 0 && isInFrom(plan.input, id)) {
    return 'by an aggregate';
  }
  if (plan.kind === 'join') {
    if (plan.type === 'anti' && side === 1) return 'on the right of EXCEPT or of an anti join';
    const padded = plan.type === 'full' || plan.type === (side === 0 ? 'right' : 'left');
    if (padded) return 'on the side of an outer join that may be NULL';
  }
  return findMisuse(inputs[side], id);
}

function isInFrom(plan: Plan, id: number): boolean {
  if (plan.kind === 'lastRows') return plan.id === id;
  const passesRows = plan.kind === 'filter' || plan.kind === 'join';
  return passesRows && inputsOf(plan).some((input) => isInFrom(input, id));
}
