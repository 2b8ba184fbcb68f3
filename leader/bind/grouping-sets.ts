import { BOOLEAN, INTEGER } from '../../shared/types/sql-type.ts';
import { aggregateProperties } from '../functions/aggregates.ts';
import { onlyIf } from '../functions/build-call.ts';
import { columnRef, literal, passThrough, TRUE } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Aggregate, AggregateCall, Plan, Values } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import { unionArm } from './bind-union.ts';
import type { Binder } from './binder.ts';
import { share } from './build.ts';
import { Projections } from './projections.ts';
import { isCorrelated, readsLastRows } from './walk-nested.ts';

/** Each step is a stream of its own, which only a chain of some length repays. */
const MIN_STEPS = 5;
const MAX_STEPS = 32;

export interface GroupingSets {
  /** Each holds the columns of some keys. */
  readonly sets: readonly ReadonlySet<ColumnId>[];
  /** The column that each key has in the result. */
  readonly results: ReadonlyMap<ColumnId, Column>;
  /** The calls of `grouping`. */
  readonly masks: readonly { readonly column: Column; readonly keys: readonly ColumnId[] }[];
}

/** Rows that hold every key, and the calls that aggregate their columns. */
interface Source {
  readonly plan: Plan;
  readonly calls: readonly (Omit<AggregateCall, 'args'> & { readonly args: readonly Column[] })[];
}

/**
 * Aggregates by several sets while reading the input once. Each row is repeated for every set, with
 * NULL for the keys outside it, and is then grouped by all the keys and the set's number.
 * `finest` is the aggregation by all the keys.
 */
export function aggregateBySets(binder: Binder, finest: Aggregate, grouping: GroupingSets): Plan {
  const { ids } = binder;
  const { sets, results, masks } = grouping;
  const copy = ({ name, type }: Column) => ids.column(name, type);
  // Lists are no smaller than their rows, and a percentile can be found from rows without a list.
  const merges = ({ name, distinct }: AggregateCall) =>
    name !== 'collect' && (!distinct || aggregateProperties(name).ignoresDuplicates);
  const isMergeable = finest.calls.every(merges);
  if (isMergeable && isLongChain(sets) && !isCorrelated(finest) && !readsLastRows(finest)) {
    return rollUpInSteps(binder, finest, grouping);
  }
  const source = (isMergeable ? partialResults : rawArguments)(binder, finest);
  const args = [...new Set(source.calls.flatMap((call) => call.args))];

  const labels = [ids.column('set', INTEGER), ...masks.map(({ column }) => column)];
  const labelRows = sets.map((set, index) => [
    BigInt(index),
    ...masks.map(({ keys }) => maskOf(keys, set)),
  ]);
  const setLabels = labels.map(copy);
  const keys = finest.keys.map(({ column }) => ({ column, flag: ids.column('grouped', BOOLEAN) }));
  const table: Plan = {
    kind: 'values',
    columns: [...setLabels, ...keys.map(({ flag }) => flag)],
    rows: sets.map((set, index) => [
      ...labelRows[index],
      ...keys.map(({ column }) => (set.has(column.id) ? 1n : 0n)),
    ]),
  };
  const pairs: Plan = {
    kind: 'join',
    type: 'inner',
    left: source.plan,
    right: table,
    keys: [],
    conditions: [],
  };
  const keyValues = keys.map(({ column, flag }) =>
    sets.every((set) => set.has(column.id))
      ? columnRef(column)
      : onlyIf(columnRef(flag), columnRef(column)),
  );
  const row = [...setLabels.map(columnRef), ...keyValues, ...args.map(columnRef)];

  const groups = [...labels, ...results.values()];
  const columns = [...groups, ...args.map(copy)];
  // An empty set has its row even without input. A row of NULLs makes it, and changes no aggregate.
  const seeds = labelRows
    .filter((_, index) => sets[index].size === 0)
    .map((seed) => columns.map((_, index) => seed[index] ?? null));
  return {
    kind: 'aggregate',
    input: projectAndAppend(binder, pairs, row, seeds, columns),
    keys: groups.map(passThrough),
    calls: source.calls.map((call) => ({
      ...call,
      args: call.args.map((arg) => columnRef(columns[groups.length + args.indexOf(arg)])),
    })),
  };
}

function isLongChain(sets: GroupingSets['sets']): boolean {
  const isWithinPrevious = (set: ReadonlySet<ColumnId>, index: number) =>
    index === 0 || [...set].every((key) => sets[index - 1].has(key));
  return sets.length >= MIN_STEPS && sets.length <= MAX_STEPS && sets.every(isWithinPrevious);
}

/** Makes each set's groups from those of the set before, which are fewer than the finest. */
function rollUpInSteps(binder: Binder, finest: Aggregate, grouping: GroupingSets): Plan {
  const { sets, results, masks } = grouping;
  const { keys, calls } = finest;
  const columns = [
    ...masks.map(({ column }) => column),
    ...results.values(),
    ...calls.map(({ column }) => column),
  ];
  let level = partialResults(binder, finest).plan;
  const inputs = sets.map((set, index) => {
    const held = keys.map(({ column }) => column.id).filter((key) => set.has(key));
    const read = share(binder, level, outputOf(level));
    const own = read();
    const row = [
      ...masks.map((mask) => literal(maskOf(mask.keys, set), INTEGER)),
      ...keys.map(({ column: { id, type } }) =>
        set.has(id) ? columnRef(own.output[held.indexOf(id)]) : literal(null, type),
      ),
      ...own.output.slice(held.length).map(columnRef),
    ];
    const next = sets.at(index + 1);
    if (next) {
      const { plan: input, output } = read();
      level = {
        kind: 'aggregate',
        input,
        keys: held.flatMap((key, at) => (next.has(key) ? [passThrough(output[at])] : [])),
        calls: calls.map(({ name, column }, at) => ({
          column: binder.ids.column(column.name, column.type),
          name: aggregateProperties(name).merge,
          args: [columnRef(output[held.length + at])],
          distinct: false,
        })),
      };
    }
    return unionArm(binder, own.plan, row, columns);
  });
  return { kind: 'union', columns, inputs };
}

/** Outputs `row` for each row of the input, and then the literal `rows`. */
function projectAndAppend(
  binder: Binder,
  input: Plan,
  row: readonly Expr[],
  rows: Values['rows'],
  columns: readonly Column[],
): Plan {
  if (rows.length === 0) {
    return {
      kind: 'project',
      input,
      items: columns.map((column, at) => ({ column, expr: row[at] })),
    };
  }
  const own = columns.map(({ name, type }) => binder.ids.column(name, type));
  const values: Plan = { kind: 'values', columns: own, rows };
  const inputs = [
    unionArm(binder, input, row, columns),
    { plan: values, columns: own.map(({ id }) => id) },
  ];
  return { kind: 'union', columns, inputs };
}

/** A bit for each key, the last one lowest, which is set if the key is outside the set. */
function maskOf(keys: readonly ColumnId[], set: ReadonlySet<ColumnId>): bigint {
  return keys.reduce((mask, key) => mask * 2n + (set.has(key) ? 0n : 1n), 0n);
}

/** Repeating the finest groups is cheaper than repeating the rows. */
function partialResults(binder: Binder, finest: Aggregate): Source {
  const partials = finest.calls.map((call) => ({
    ...call,
    column: binder.ids.column(call.column.name, call.column.type),
  }));
  const calls = finest.calls.map(({ column, name }, index) => ({
    column,
    name: aggregateProperties(name).merge,
    distinct: false,
    args: [partials[index].column],
  }));
  return { plan: binder.draws.hoist({ ...finest, calls: partials }), calls };
}

/** For calls whose partial results are not to be merged. */
function rawArguments(binder: Binder, { input, keys, calls }: Aggregate): Source {
  const args = new Projections(binder.ids, () => false);
  const overColumns = calls.map(({ args: [value = TRUE, ...rest], filter, ...call }) => {
    const exprs = [value, ...rest].map((arg) => (filter ? onlyIf(filter, arg) : arg));
    return { ...call, args: exprs.map((expr) => args.find(expr) ?? args.add(expr, 'operand')) };
  });
  const plan = binder.draws.hoist({ kind: 'project', input, items: [...keys, ...args.items] });
  return { plan, calls: overColumns };
}
