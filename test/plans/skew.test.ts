import { expect, test } from 'vitest';
import { Estimator } from '../../leader/optimize/estimate.ts';
import { optimize } from '../../leader/optimize/optimize.ts';
import { printPlan } from '../../leader/plan/print-plan.ts';
import { estimatesOf, Sketcher } from '../../shared/statistics/table-sketch.ts';
import { BOOLEAN, INTEGER, VARCHAR } from '../../shared/types/sql-type.ts';
import { classOf } from '../../shared/types/value-class.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import { bindOver } from './bind-over.ts';

/** A table whose statistics are sketched from its rows, as a write's are. */
function sketched(name, rowCount, columns) {
  const fields = columns.map(([column, type], id) => ({ id, name: column, type }));
  const vectors = columns.map(([, type, valueAt]) =>
    vectorOf(
      Array.from({ length: rowCount }, (_, row) => valueAt(row)),
      classOf(type),
    ),
  );
  const sketcher = new Sketcher(fields);
  sketcher.add({ rows: rowCount, columns: vectors });
  const statistics = (field) => ({ nullCount: 0, ...estimatesOf(sketcher.finish(), field) });
  return { name, rowCount, columns: fields.map((it) => ({ ...it, statistics: statistics(it) })) };
}

const TABLES = {
  visits: sketched('visits', 16_000, [
    ['id', INTEGER, BigInt],
    ['person', INTEGER, (row) => BigInt(row % 2000)],
    // 15,000 are 'ok', and 100 codes have 10 each.
    ['status', VARCHAR, (row) => (row < 15_000 ? 'ok' : `error ${row % 100}`)],
    ['weekday', INTEGER, (row) => BigInt(row % 7)],
    ['is_bot', BOOLEAN, (row) => BigInt(row < 500)],
  ]),
  people: sketched('people', 2000, [['person', INTEGER, BigInt]]),
};

function planOf(sql) {
  const { query, ids } = bindOver(sql, (name) => TABLES[name]);
  return optimize(query, ids).plan;
}

function estimateOf(sql) {
  const plan = planOf(sql);
  return new Estimator(plan).rows(plan);
}

test.each([
  [`SELECT id FROM 'visits' WHERE status = 'ok'`, 15_000],
  [`SELECT id FROM 'visits' WHERE status = 'error 7'`, 10],
  [`SELECT id FROM 'visits' WHERE status <> 'ok'`, 1000],
  [`SELECT id FROM 'visits' WHERE status IN ('ok', 'error 7', NULL)`, 15_010],
  [`SELECT id FROM 'visits' WHERE status IN ('error 1', 'error 2', 'error 3')`, 30],
  [`SELECT id FROM 'visits' WHERE is_bot`, 500],
  [`SELECT id FROM 'visits' WHERE id = 5`, 1],
  [`SELECT person FROM 'visits' GROUP BY person`, 2000],
  [`SELECT * FROM (SELECT DISTINCT status FROM 'visits' LIMIT 999) WHERE status = 'ok'`, 1],
])('%s is estimated near its %i rows', (sql, rows) => {
  const ratio = estimateOf(sql) / rows;
  expect(ratio).toBeGreaterThan(1 / 1.5);
  expect(ratio).toBeLessThan(1.5);
});

test('the values of an even column all get one estimate', () => {
  const estimates = [0, 1, 2, 3, 4, 5, 6].map((day) =>
    estimateOf(`SELECT id FROM 'visits' WHERE weekday = ${day}`),
  );
  expect(new Set(estimates)).toEqual(new Set([16_000 * (1 / 7)]));
});

test.each([
  ['ok', 'people'],
  ['error 7', 'visits'],
])("with the status '%s', a join builds on %s", (status, built) => {
  const plan = planOf(
    `SELECT id FROM 'visits' JOIN 'people' USING (person) WHERE status = '${status}'`,
  );
  expect(
    printPlan(plan)
      .match(/Scan \w+/g)
      .at(-1),
  ).toBe(`Scan ${built}`);
});

test.each([
  [`substring(phone, 1, 2) IN ('13', '31', '23', '29', '30')`, 200],
  [`left(phone, 1) = '2'`, 1000 / 3],
  [`substring(phone, 2, 2) = '3-'`, 5],
])('a prefix is one of those between the bounds: %s', (test, rows) => {
  const statistics = { min: '10-000', max: '34-999', nullCount: 0 };
  const columns = [{ name: 'phone', type: VARCHAR, statistics }];
  const { query } = bindOver(`FROM 't' WHERE ${test}`, (name) => ({
    name,
    rowCount: 1000,
    columns,
  }));
  expect(new Estimator(query.plan).rows(query.plan)).toBeCloseTo(rows);
});
