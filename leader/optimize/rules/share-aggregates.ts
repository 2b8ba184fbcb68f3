import { defined } from '../../../shared/errors/assert.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Column, Expr } from '../../plan/expr.ts';
import type { Aggregate, AggregateCall, Ids, Plan, Shared } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { inputsOf, outputOf } from '../../plan/walk-plan.ts';
import { Fingerprints, groupingKey } from '../fingerprints.ts';
import { rewriteInputs, topDown } from '../rewrite.ts';

/**
 * Aggregations of the same rows by the same keys have the same groups, so one with the calls of them
 * all can be computed once, and read by each. None may be volatile. One that a join above has given
 * a key filter is left alone: it does only a part of the work, which a share could not.
 */
export function shareAggregates(plan: Plan, ids: Ids): Plan {
  if (countAggregates(plan) < 2) return plan;
  const prints = new Fingerprints();
  const leaves = new Map<Plan, Shared>();
  const shares = findRepeats(plan, prints).map((repeats) => {
    const id = ids.next();
    const { definition, columnFor } = unite(repeats, prints, ids);
    for (const each of repeats) {
      const columns = outputOf(each).map((it) => ({ ...it, from: columnFor(each, it).id }));
      leaves.set(each, { kind: 'shared', id, columns });
    }
    return { id, definition };
  });
  const withLeaves = (root: Plan) => topDown(root, (node) => leaves.get(node) ?? node);
  return shares.reduceRight(
    (body: Plan, { id, definition }) => ({
      kind: 'share',
      id,
      definition: rewriteInputs(definition, withLeaves),
      body,
    }),
    withLeaves(plan),
  );
}

function countAggregates(plan: Plan): number {
  const own = plan.kind === 'aggregate' ? 1 : 0;
  return inputsOf(plan).reduce((count, input) => count + countAggregates(input), own);
}

/** Each set comes after those that lie within its first member. */
function findRepeats(plan: Plan, prints: Fingerprints): Aggregate[][] {
  const byGrouping = new Map<string, Aggregate[]>();
  const visit = (node: Plan): void => {
    const isClosed = node.kind === 'aggregate' && prints.of(node)?.openFilters.length === 0;
    const key = isClosed && groupingKey(node, defined(prints.of(node.input), 'fingerprint'));
    const earlier = key && byGrouping.get(key);
    if (!earlier) inputsOf(node).forEach(visit);
    if (isClosed && key) byGrouping.set(key, [...(earlier || []), node]);
  };
  visit(plan);
  return [...byGrouping.values()].filter((repeats) => repeats.length > 1);
}

/** The first aggregation with the calls of all, and its column for each of theirs. */
function unite(repeats: readonly Aggregate[], prints: Fingerprints, ids: Ids) {
  const nameOf = (plan: Plan, { id }: Column) => prints.of(plan)?.columns.get(id);
  const byName = (plan: Plan) => new Map(outputOf(plan).map((it) => [nameOf(plan, it), it]));
  const [first] = repeats;
  const [inputs, outputs] = [byName(first.input), byName(first)];
  const calls: AggregateCall[] = [...first.calls];
  for (const each of repeats) {
    const toFirst = new Map(
      outputOf(each.input).map((column) => {
        const same = defined(inputs.get(nameOf(each.input, column)), 'column of equal rows');
        return [column.id, columnRef(same)];
      }),
    );
    const read = (expr: Expr) => substitute(expr, toFirst);
    for (const call of each.calls) {
      if (outputs.has(nameOf(each, call.column))) continue;
      const column = { ...call.column, id: ids.next() };
      outputs.set(nameOf(each, call.column), column);
      const filter = call.filter && read(call.filter);
      calls.push({ ...call, column, args: call.args.map(read), filter });
    }
  }
  const columnFor = (plan: Plan, column: Column) =>
    defined(outputs.get(nameOf(plan, column)), 'column of the share');
  return { definition: { ...first, calls }, columnFor };
}
