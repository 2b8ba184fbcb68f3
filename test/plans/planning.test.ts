import { describe, expect, test, vi } from 'vitest';
import { Estimator } from '../../leader/optimize/estimate.ts';
import { optimize } from '../../leader/optimize/optimize.ts';
import { checkPlan, checkUnnested } from '../../leader/plan/check-plan.ts';
import { printPlan } from '../../leader/plan/print-plan.ts';
import { bindOver } from './bind-over.ts';
import { shopTable } from './shop.ts';
import { wideJoins } from './wide-joins.ts';

vi.stubEnv('SHOAL_CHECK_PLANS', '1');

function planOf(sql) {
  const { query, ids } = bindOver(sql, shopTable);
  return optimize(query, ids).plan;
}

describe('estimates', () => {
  test.each([
    ['a key', `SELECT * FROM 'customers' WHERE c_id = 7`, 1],
    ['one of 50 colours', `SELECT * FROM 'items' WHERE i_colour = 'red'`, 100],
    [
      'a quarter of the days',
      `SELECT * FROM 'sales' WHERE s_day BETWEEN '2021-01-01' AND '2021-12-31'`,
      2_500_000,
    ],
    ['a foreign key', `SELECT * FROM 'sales' JOIN 'items' ON s_item = i_id`, 10_000_000],
    [
      'a composite key',
      `SELECT * FROM 'sales' JOIN 'stock' ON s_item = k_item AND s_day = k_day`,
      10_000_000,
    ],
    [
      'a year of a calendar that is mostly unused',
      `SELECT * FROM 'sales' JOIN 'days' ON s_day = d_day WHERE d_year = 2021`,
      2_500_000,
    ],
    [
      'the first rows of each group',
      `SELECT * FROM 'customers' QUALIFY row_number() OVER (PARTITION BY c_city) <= 3`,
      600,
    ],
    [
      'rows without a match',
      `SELECT * FROM 'customers' LEFT JOIN 'cities' ON c_city = t_id WHERE t_id IS NULL`,
      25_000,
    ],
    ['groups', `SELECT c_city FROM 'customers' GROUP BY c_city`, 200],
  ])('%s', (_, sql, rows) => {
    const plan = planOf(sql);
    expect(Math.round(new Estimator(plan).rows(plan))).toBe(rows);
  });

  test('other literals give the same plan', () => {
    const [first, second] = [
      ['2021-02-01', '2021-05-01', 'red'],
      ['2022-07-01', '2022-10-01', 'blue'],
    ].map(([from, to, colour]) => {
      const plan = planOf(`SELECT c_name FROM 'customers', 'sales', 'items'
        WHERE c_id = s_customer AND s_item = i_id
        AND s_day >= '${from}' AND s_day < '${to}' AND i_colour = '${colour}'`);
      const estimator = new Estimator(plan);
      return printPlan(plan, (node) => ` ${estimator.rows(node)}`).replace(/'.*?'/g, '?');
    });
    expect(second).toBe(first);
  });
});

test.each(wideJoins(`'items'`))('64 tables need no nested loop: a %s', (_, sql) => {
  expect(printPlan(planOf(sql)).match(/Join inner on/g)).toHaveLength(63);
});

test.each([
  ['c_city', ['stock', 'customers', 'cities']],
  ['c_name, t_name', ['customers', 'cities', 'stock']],
])("a join's smaller output is built, unless it has much text: %s", (columns, order) => {
  const plan = planOf(`SELECT ${columns} FROM 'customers'
    JOIN 'cities' ON c_city = t_id AND c_id < 15000 FULL JOIN 'stock' ON c_id = k_item`);
  expect(printPlan(plan).match(/customers|cities|stock/g)).toEqual(order);
});

describe('the plan checker', () => {
  test('finds a column that is gone, and the driver says whose fault it is', () => {
    const { query, ids } = bindOver(`SELECT t_id FROM 'cities'`, shopTable);
    const broken = { ...query, plan: { kind: 'values', columns: [], rows: [] } };
    expect(() => checkPlan(broken)).toThrow(/no column \d+ in scope/);
    expect(() => optimize(broken, ids)).toThrow('the binder made an invalid plan');
  });

  test('finds a subquery that is left', () => {
    const { query } = bindOver(`SELECT (SELECT 1)`, shopTable);
    expect(() => checkUnnested(query.plan)).toThrow('a subquery is left');
  });
});
