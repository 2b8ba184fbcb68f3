import { expect, test } from 'vitest';
import { bind } from '../../../leader/bind/binder.ts';
import { optimize } from '../../../leader/optimize/optimize.ts';
import { Ids } from '../../../leader/plan/plan.ts';
import { PlanCache } from '../../../leader/session/plan-cache.ts';
import { DOUBLE, INTEGER } from '../../../shared/types/sql-type.ts';

const SOURCE = { name: 't', rowCount: 9, columns: [{ name: 'k', type: INTEGER, statistics: {} }] };
const VERSION = {};
const SQL = "SELECT k FROM 't' WHERE k > 1";

/** Whether the second of two runs gets the plan of the first. */
function isReused(sql, first = {}, second = first) {
  const cache = new PlanCache();
  const [one, other] = [first, second].map(({ parameters = [], options = {}, ...rest }) => {
    const catalog = { facts: { nowMs: 0 }, source: () => SOURCE, inputs: [VERSION], ...rest };
    const ids = new Ids();
    const { statement } = cache.parse(sql);
    const make = (context) => optimize(bind(statement, context).query, context.ids, options);
    const query = cache.plan(statement, { catalog, ids, parameters }, options, make);
    expect(ids.next()).toBeGreaterThan(query.output[0].id);
    return query;
  });
  return one === other;
}

const given = (value) => ({ parameters: [{ value, type: DOUBLE }] });

test('the same inputs give the same plan', () => {
  expect(isReused(SQL)).toBe(true);
  expect(isReused("SELECT k + $1 FROM 't'", given(1), given(1))).toBe(true);
});

test.each([
  ['another version', { inputs: [{}] }],
  ['one more input', { inputs: [VERSION, {}] }],
  ['one input fewer', { inputs: [] }],
  ['an input without a version', { inputs: undefined }],
  ['another memory limit', { options: { memoryBytes: 1 << 20 } }],
  ['a rule switched off', { options: { disabledRules: new Set(['push-filters']) } }],
])('%s gives a new plan', (_, second) => {
  expect(
    isReused(
      SQL,
      { options: { disabledRules: new Set() } },
      { options: { disabledRules: new Set() }, ...second },
    ),
  ).toBe(false);
});

test.each([
  [1, 2],
  [0, -0],
  [NaN, null],
  [Infinity, -Infinity],
])('the parameters %s and %s get a plan each', (one, other) => {
  expect(isReused("SELECT k + $1 FROM 't'", given(one), given(other))).toBe(false);
});

test.each([
  ['reads the time', "SELECT now() FROM 't'"],
  ['is large', "SELECT repeat('x', 2000000) FROM 't'"],
  ['has a long text', `${SQL} -- ${'x'.repeat(40_000)}`],
])('a plan that %s is not kept', (_, sql) => {
  expect(isReused(sql)).toBe(false);
});
