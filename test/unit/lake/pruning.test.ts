import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { castTo } from '../../../leader/functions/coerce.ts';
import { bindCall } from '../../../leader/functions/registry.ts';
import {
  and,
  columnRef,
  compare,
  isNull,
  literal,
  not,
  or,
} from '../../../leader/plan/build-expr.ts';
import { BIGINT, BOOLEAN, TIMESTAMP } from '../../../shared/types/sql-type.ts';
import { falsifyStatistics, rewriteFooter } from '../../harness/false-statistics.ts';
import { tempDir } from '../../harness/temp.ts';
import { open, oracle, scanColumns, write } from './in-process-scan.ts';

function plan(source, makeFilter) {
  const columns = scanColumns(source);
  return source.planScan({ columns, filters: [makeFilter(...columns.map(columnRef))] });
}

const is = (op, value) => (x) => compare(op, x, literal(value, x.type));

/** Whether each filter keeps the file's one row group. */
async function kept(path, ...filters) {
  const source = await open(path);
  return filters.map((filter) => plan(source, filter).spec.splits.length === 1);
}

const writeValues = (values, type) => write(`SELECT unnest([${values}])::${type} x`);
const editStatistics = (path, edit) =>
  rewriteFooter(path, (footer) => {
    const chunk = footer.field_4[0].field_1[0].field_3;
    chunk.field_12 = edit(chunk.field_12);
  });

describe('statistics', () => {
  test('that leave out NaN keep its row group', async () => {
    const path = await writeValues("4::DOUBLE, 'nan'", 'DOUBLE');
    falsifyStatistics(path, 'x', { min: 4, max: 4 });
    const filters = [is('>', 9), is('<>', 4), is('=', 4), is('=', Number.NaN)];
    expect(await kept(path, ...filters)).toEqual([true, true, true, true]);
    expect(await kept(path, is('<', 4), is('=', 9))).toEqual([false, false]);
  });

  test('that hold NaN are not used', async () => {
    const path = await writeValues("'nan'::DOUBLE, 1, 4", 'DOUBLE');
    falsifyStatistics(path, 'x', { min: 4, max: Number.NaN });
    expect(await kept(path, is('=', 1))).toEqual([true]);
  });

  test('of either zero cover both', async () => {
    expect(await kept(await writeValues('0', 'DOUBLE'), is('<=', -0))).toEqual([true]);
  });

  test('of truncated text are only bounds', async () => {
    const long = `${'a'.repeat(300)}z`;
    const path = await writeValues(`'${long}'`, 'VARCHAR');
    editStatistics(path, () => ({ field_5: 'aaaa', field_6: 'aaaa', field_7: false }));
    const filters = [is('=', long), is('<>', 'aaaa'), is('=', 'b')];
    expect(await kept(path, ...filters)).toEqual([true, true, false]);
  });

  test('cut inside a character are not used', async () => {
    const path = await writeValues("'aé'", 'VARCHAR');
    falsifyStatistics(path, 'x', { min: Buffer.from('aé').subarray(0, 2) });
    expect(await kept(path, is('=', 'aé'))).toEqual([true]);
  });

  test('of text follow UTF-8 order', async () => {
    const path = await writeValues("'\uff5e', '😀'", 'VARCHAR');
    const filters = [is('=', '😀'), is('>', '\uff5e'), is('>', '😀')];
    expect(await kept(path, ...filters)).toEqual([true, true, false]);
  });

  test('without a NULL count may have NULLs', async () => {
    const path = await writeValues('NULL, 50', 'INTEGER');
    falsifyStatistics(path, 'x', { nullCount: null });
    expect(await kept(path, isNull)).toEqual([true]);
    expect((await open(path)).columns[0].statistics.nullCount).toBeUndefined();
  });

  test.each([4, 18, 38])('of DECIMAL(%i,2) keep their sign', async (precision) => {
    const path = await writeValues('-2.50, 7.25', `DECIMAL(${precision},2)`);
    const filters = [is('<', 0n), is('<', -250n), is('>', 725n)];
    expect(await kept(path, ...filters)).toEqual([true, false, false]);
  });

  test.each([
    ['1, 2', 'INTEGER', 9n, false],
    ['1, 2', 'UINTEGER', 9n, true],
    ['1, 2', 'DECIMAL(38,0)', 9n, true],
    ["'a', 'b'", 'VARCHAR', 'é', true],
  ])('in the deprecated fields, of %s as %s', async (values, type, absent, ignored) => {
    const path = await writeValues(values, type);
    editStatistics(path, (truth) => ({ field_1: truth.field_5, field_2: truth.field_6 }));
    expect(await kept(path, is('=', absent))).toEqual([ignored]);
  });

  test('are used through a cast to a finer unit', async () => {
    const path = await writeValues("'1970-01-02'", 'DATE');
    const before = (micros) => (x) => is('<', micros)(castTo(x, TIMESTAMP));
    expect(await kept(path, before(86_400_000_000n), before(86_400_000_001n))).toEqual([
      false,
      true,
    ]);
  });
});

describe('a partitioned table', async () => {
  const query = `SELECT CASE WHEN n % 3 > 0 OR n / 3 % 2 = 0 THEN n / 6 + n % 3 END x,
    nullif(n / 3, 0) AS month FROM range(39) t(n)`;
  const folder = await write(query, 'PARTITION_BY (month)', join(tempDir(), 'out'));
  const source = await open(`${folder}/*/*.parquet`);
  const monthsOf = ({ spec }) => spec.splits.map(({ file }) => file.partition.get('month'));

  test('compares months as numbers', () => {
    const scan = plan(source, (_, month) => is('>=', 7n)(month));
    expect(new Set(monthsOf(scan))).toEqual(new Set([7n, 8n, 9n, 10n, 11n, 12n]));
    expect(scan.counters).toMatchObject({
      FilesRead: 6,
      FilesTotal: 13,
      RowGroupsRead: 6,
      RowGroupsTotal: 13,
      RowsStatsFiltered: 21,
    });
  });

  test('evaluates other expressions, and keeps a partition where they fail', () => {
    const filter = (_, month) => {
      const divisor = bindCall('-', [month, literal(2n, BIGINT)]);
      return is('=', 5n)(bindCall('/', [literal(10n, BIGINT), divisor]));
    };
    expect(monthsOf(plan(source, filter))).toEqual([2n, 4n]);
  });

  const SQL = { distinct: 'IS DISTINCT FROM', notDistinct: 'IS NOT DISTINCT FROM' };
  const value = fc.option(fc.bigInt(0n, 13n), { freq: 8 });
  const sqlOf = (datum) => `${datum}::BIGINT`;

  function filters(names) {
    const columns = scanColumns(source, { names });
    const column = fc.constantFrom(...columns).map((c) => ({ sql: c.name, expr: columnRef(c) }));
    const constant = value.map((datum) => ({ sql: sqlOf(datum), expr: literal(datum, BIGINT) }));
    const operands = fc.oneof(fc.tuple(column, constant), fc.tuple(constant, column));
    const op = fc.constantFrom('=', '<>', '<', '<=', '>', '>=', 'distinct', 'notDistinct');
    return fc.letrec((tie) => ({
      filter: fc.oneof(
        { maxDepth: 3 },
        fc.tuple(op, operands).map(([name, [a, b]]) => ({
          sql: `${a.sql} ${SQL[name] ?? name} ${b.sql}`,
          expr: compare(name, a.expr, b.expr),
        })),
        column.map((c) => ({ sql: `${c.sql} IS NULL`, expr: isNull(c.expr) })),
        fc.tuple(column, fc.array(value, { minLength: 1, maxLength: 4 })).map(([c, list]) => ({
          sql: `${c.sql} IN (${list.map(sqlOf)})`,
          expr: { kind: 'in', value: c.expr, list, type: BOOLEAN },
        })),
        tie('filter').map((f) => ({ sql: `NOT (${f.sql})`, expr: not(f.expr) })),
        fc.tuple(tie('filter'), fc.boolean(), tie('filter')).map(([a, both, b]) => ({
          sql: `(${a.sql}) ${both ? 'AND' : 'OR'} (${b.sql})`,
          expr: (both ? and : or)([a.expr, b.expr]),
        })),
      ),
    })).filter;
  }

  test.each([
    ['exactly the partitions', ['month'], true],
    ['every row group', ['x', 'month'], false],
  ])('keeps %s where DuckDB finds a row', async (_, names, exact) => {
    const property = fc.asyncProperty(filters(names), async ({ sql, expr }) => {
      const needed = await oracle.rows(`SELECT DISTINCT month FROM (${query}) WHERE ${sql}`);
      const months = monthsOf(plan(source, () => expr)).map((month) => month?.toString() ?? null);
      expect(months).toEqual(expect.arrayContaining(needed.flat()));
      if (exact) expect(months).toHaveLength(needed.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
