import { aggregateProperties } from '../../leader/functions/aggregates.ts';
import { outputOf } from '../../leader/plan/walk-plan.ts';

/**
 * What a plan over integers means, spelt out with no thought for speed: subqueries run once for
 * each row, and joins compare every pair. A row is an object from column id to bigint or null.
 */
export function resultOf({ plan, output }) {
  const rows = run(plan, { row: {}, shares: {}, lastRows: {}, keys: {}, work: { pairs: 0 } });
  return rows.map((row) => output.map(({ id }) => String(row[id])).join());
}

export class Raised extends Error {}

/** Cross joins that filters have yet to enter can grow beyond all patience. */
export class TooLarge extends Error {}

const MAX_PAIRS = 5000;

const bool = (holds) => (holds ? 1n : 0n);
const within = (scope, ...rows) => ({ ...scope, row: Object.assign({}, scope.row, ...rows) });
const holds = (exprs, scope) => exprs.every((expr) => evaluate(expr, scope) === 1n);
const rowOf = (columns, value) =>
  Object.fromEntries(columns.map((it, at) => [it.id, value(it, at)]));
const rowsOf = ({ columns }, tuples) => tuples.map((it) => rowOf(columns, (_, at) => it[at]));
const project = (items, scope) =>
  Object.fromEntries(items.map(({ column, expr }) => [column.id, evaluate(expr, scope)]));

function run(plan, scope) {
  const input = plan.input && run(plan.input, scope);
  switch (plan.kind) {
    case 'scan':
      return plan.source.rows.map((row) => rowOf(plan.columns, ({ field }) => row[field]));
    case 'values':
      return rowsOf(plan, plan.rows);
    case 'filter':
      return input.filter((row) => holds(plan.conjuncts, within(scope, row)));
    case 'project':
      return input.map((row) => project(plan.items, within(scope, row)));
    case 'join':
      return join(plan, scope);
    case 'aggregate':
      return aggregate(plan, input, scope);
    case 'sort':
      return input.toSorted((a, b) => order(plan.keys, a, b)).slice(0, plan.top);
    case 'limit':
      return input.slice(plan.offset).slice(0, plan.limit);
    case 'union':
      return plan.inputs.flatMap((arm) => rowsOf(plan, runArm(arm, scope)));
    case 'window':
      return window(plan, input);
    case 'unnest':
      return input.flatMap((row) => unnest(plan, row));
    case 'recursive':
      return rowsOf(plan, recurse(plan, scope));
    case 'lastRows':
      return rowsOf(plan, scope.lastRows[plan.id]);
    case 'share': {
      const shares = { ...scope.shares, [plan.id]: run(plan.definition, scope) };
      return run(plan.body, { ...scope, shares });
    }
    case 'shared':
      return scope.shares[plan.id].map((row) => rowOf(plan.columns, ({ from }) => row[from]));
  }
}

function runArm({ plan, columns }, scope) {
  return run(plan, scope).map((row) => columns.map((id) => row[id]));
}

function recurse({ id, anchor, step, distinct }, scope) {
  const seen = new Set();
  const isNew = (tuple) => !distinct || (!seen.has(`${tuple}`) && seen.add(`${tuple}`));
  const all = [];
  for (let last = runArm(anchor, scope).filter(isNew); last.length > 0; ) {
    if (all.push(...last) > MAX_PAIRS) throw new TooLarge();
    last = runArm(step, { ...scope, lastRows: { ...scope.lastRows, [id]: last } }).filter(isNew);
  }
  return all;
}

function unnest({ lists, ordinal }, row) {
  const length = Math.max(...lists.map(({ list }) => row[list]?.length ?? 0));
  return Array.from({ length }, (_, at) => ({
    ...row,
    ...Object.fromEntries(lists.map(({ list, element }) => [element.id, row[list]?.[at] ?? null])),
    [ordinal.id]: BigInt(at + 1),
  }));
}

function window({ partitionBy, orderBy, calls, top, withTies }, input) {
  const partitions = new Map();
  for (const row of input.toSorted((a, b) => order(orderBy, a, b))) {
    const name = partitionBy.map((id) => row[id]).join();
    partitions.set(name, [...(partitions.get(name) ?? []), row]);
  }
  const isKept = (row, at, all) =>
    top === undefined || at < top || (withTies && order(orderBy, all[top - 1], row) === 0);
  return [...partitions.values()].flatMap((all) =>
    all.filter(isKept).map((row, at, rows) => {
      const results = calls.map((call) => [call.column.id, windowCall(call, orderBy, rows, at)]);
      return { ...row, ...Object.fromEntries(results) };
    }),
  );
}

/** Frames are the whole partition, or end with the current row's peers. */
function windowCall({ name, value, frame }, orderBy, rows, at) {
  const side = (row) => order(orderBy, row, rows[at]);
  if (name === 'row_number') return BigInt(at + 1);
  if (name === 'rank') return BigInt(rows.filter((row) => side(row) < 0).length + 1);
  const framed = rows.filter((row) => frame.end.by === 'unbounded' || side(row) <= 0);
  const values = framed.map((row) => (value === undefined ? 1n : row[value]));
  return fold(
    name,
    values.filter((it) => it !== null),
  );
}

function order(keys, a, b) {
  for (const { column, descending, nullsFirst } of keys) {
    const [x, y] = [a[column], b[column]];
    if (x === y) continue;
    if (x === null || y === null) return (x === null) === nullsFirst ? -1 : 1;
    return x < y === descending ? 1 : -1;
  }
  return 0;
}

function join(plan, scope) {
  const built = plan.lateral ? [] : run(plan.right, scope);
  const keys = { ...scope.keys };
  for (const { filter, right } of plan.keys) {
    if (filter) keys[filter] = built.map((row) => evaluate(right, within(scope, row)));
  }
  const nulls = (side) => rowOf(outputOf(side), () => null);
  const matched = new Set();
  const fromLeft = run(plan.left, { ...scope, keys }).flatMap((left) => {
    const candidates = plan.lateral ? run(plan.right, within(scope, left)) : built;
    scope.work.pairs += candidates.length;
    if (scope.work.pairs > MAX_PAIRS) throw new TooLarge();
    const matches = candidates.filter((right) => isMatch(plan, within(scope, left, right)));
    for (const right of matches) matched.add(right);
    const found = matches.length > 0;
    if (plan.type === 'single' && matches.length > 1) throw new Raised('more than one row');
    if (plan.type === 'mark') return { ...left, [plan.mark.id]: bool(found) };
    if (plan.type === 'semi' || plan.type === 'anti')
      return found === (plan.type === 'semi') ? left : [];
    const padded = !found && ['left', 'full', 'single'].includes(plan.type);
    return (padded ? [nulls(plan.right)] : matches).map((right) => ({ ...left, ...right }));
  });
  const unmatched = built.filter((right) => !matched.has(right));
  if (plan.type === 'rightSemi') return [...matched];
  if (plan.type === 'rightAnti') return unmatched;
  if (plan.type !== 'right' && plan.type !== 'full') return fromLeft;
  return [...fromLeft, ...unmatched.map((right) => ({ ...nulls(plan.left), ...right }))];
}

function isMatch({ keys, conditions }, scope) {
  const values = keys.map((key) => [evaluate(key.left, scope), evaluate(key.right, scope)]);
  const equal = values.every(([a, b], at) => a === b && (a !== null || keys[at].nullsMatch));
  return equal && holds(conditions, scope);
}

const FOLDS = {
  count: (values) => BigInt(values.length),
  sum: (values) => values.reduce((a, b) => a + b),
  sum_of_counts: (values) => values.reduce((a, b) => a + b),
  min: (values) => values.reduce((a, b) => (b < a ? b : a)),
  max: (values) => values.reduce((a, b) => (b > a ? b : a)),
};

const fold = (name, values) =>
  values.length > 0 ? FOLDS[name](values) : aggregateProperties(name).onEmpty;

function aggregate({ keys, calls }, input, scope) {
  const groups = new Map(keys.length === 0 ? [['', { row: {}, members: [] }]] : []);
  for (const member of input.map((row) => within(scope, row))) {
    const row = project(keys, member);
    const name = Object.values(row).map(String).join();
    if (!groups.has(name)) groups.set(name, { row, members: [] });
    groups.get(name).members.push(member);
  }
  return [...groups.values()].map(({ row, members }) => {
    for (const { column, name, args, distinct, filter } of calls) {
      const values = members
        .filter((member) => !filter || holds([filter], member))
        .map((member) => (args.length > 0 ? evaluate(args[0], member) : 1n))
        .filter((value) => value !== null);
      row[column.id] = fold(name, distinct ? [...new Set(values)] : values);
    }
    return row;
  });
}

const OPERATORS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '/': (a, b) => {
    if (b === 0n) throw new Raised('division by zero');
    return a / b;
  },
  '=': (a, b) => bool(a === b),
  '<>': (a, b) => bool(a !== b),
  '<': (a, b) => bool(a < b),
  '<=': (a, b) => bool(a <= b),
  '>': (a, b) => bool(a > b),
  '>=': (a, b) => bool(a >= b),
};

/** Three-valued AND or OR, which stops at the first `decisive` value. */
function connect(items, value, decisive) {
  let result = 1n - decisive;
  for (const item of items) {
    const next = value(item);
    if (next === decisive) return decisive;
    if (next === null) result = null;
  }
  return result;
}

function evaluate(expr, scope) {
  const value = (operand) => evaluate(operand, scope);
  const strict = (apply, ...args) => (args.includes(null) ? null : apply(...args));
  switch (expr.kind) {
    case 'column':
      return scope.row[expr.id];
    case 'literal':
      return expr.value;
    case 'cast':
      return value(expr.value);
    case 'call':
      if (expr.type.kind === 'list') return expr.args.map(value);
      return strict(OPERATORS[expr.name], ...expr.args.map(value));
    case 'compare': {
      const [a, b] = [value(expr.left), value(expr.right)];
      if (expr.op in OPERATORS) return strict(OPERATORS[expr.op], a, b);
      return bool((a === b) === (expr.op === 'notDistinct'));
    }
    case 'and':
    case 'or':
      return connect(expr.args, value, bool(expr.kind === 'or'));
    case 'not':
      return strict((it) => 1n - it, value(expr.value));
    case 'isNull':
      return bool(value(expr.value) === null);
    case 'case':
      return value(expr.branches.find(({ when }) => value(when) === 1n)?.result ?? expr.otherwise);
    case 'coalesce':
      return expr.args.reduce((found, arg) => found ?? value(arg), null);
    case 'in':
      return connect(expr.list, (it) => strict(OPERATORS['='], value(expr.value), it), 1n);
    case 'keyFilter':
      return bool(
        value(expr.value) !== null && scope.keys[expr.filter].includes(value(expr.value)),
      );
    case 'exists':
      return bool(run(expr.plan, scope).length > 0);
    case 'subquery': {
      const results = run(expr.plan, scope).map((row) => evaluate(expr.result, within(scope, row)));
      if (expr.mode === 'any') return connect(results, (it) => it, 1n);
      if (results.length > 1) throw new Raised('more than one row');
      return results[0] ?? null;
    }
  }
}
