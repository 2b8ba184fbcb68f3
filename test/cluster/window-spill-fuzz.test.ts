// Random frames over skewed partitions. Spilling is forced, so a partition of a few rows lies on disk
// in several pages, and its frames cross them.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { AUDITED, leaksIn } from '../harness/audit.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { openOracle } from '../harness/duckdb.ts';
import { exportTable } from '../harness/lake.ts';
import { spilledSteps } from '../harness/spilled-steps.ts';
import { Random } from '../sql/fuzz/random.ts';

const { SHOAL_FUZZ_SEED = 1, SHOAL_FUZZ_ROUNDS = 1 } = process.env;
const seeds = Array.from({ length: +SHOAL_FUZZ_ROUNDS }, (_, round) => +SHOAL_FUZZ_SEED + round);
const QUERIES_PER_ROUND = 24;
const CALLS_PER_QUERY = 6;

/** `hot` is often one value, `tied` has runs of peers, and `rare` is nearly always NULL. */
function tableOf(random: Random): string {
  const hotShare = random.pick([0.5, 0.9]);
  const peers = random.pick([4, 40, 400]);
  const orNull = (share: number, value: unknown) => (random.chance(share) ? 'NULL' : value);
  const rows = random.several(150, 250, (id) => [
    id * 3,
    random.chance(hotShare) ? 0 : orNull(0.2, random.below(8)),
    orNull(0.1, random.below(peers)),
    orNull(0.1, `TIMESTAMP '2024-01-25' + INTERVAL ${random.below(2000)} HOUR`),
    orNull(0.2, random.between(-20, 20)),
    orNull(0.95, random.below(100)),
    orNull(0.2, `${random.between(-99, 99)}${'7'.repeat(25)}`),
    orNull(0.2, random.between(-999, 999) / 8),
    orNull(0.2, `'${'é'.repeat(random.below(6))}${random.below(30)}'`),
    random.between(1, 120),
  ]);
  return `CREATE TABLE t (id INT, hot INT, tied INT, moment TIMESTAMP, small INT, rare INT,
      wide DECIMAL(38), float DOUBLE, word VARCHAR, step INT);
    INSERT INTO t VALUES ${rows.map((row) => `(${row})`)}`;
}

function frameOf(random: Random, unit: string, amount: (size: number) => string): string {
  const offsets = random.several(2, 2, () => random.pick([0, 1, 3, 25, 90]) * random.pick([-1, 1]));
  const [start, end] = offsets
    .sort((a, b) => a - b)
    .map((offset) =>
      offset === 0
        ? 'CURRENT ROW'
        : `${amount(Math.abs(offset))} ${offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`,
    );
  return `${unit} BETWEEN ${random.chance(0.25) ? 'UNBOUNDED PRECEDING' : start}
    AND ${random.chance(0.25) ? 'UNBOUNDED FOLLOWING' : end}`;
}

/** Only where the order is total may a result depend on the order of peers. */
function callOf(random: Random, key: string, isTotal: boolean): string {
  const value = () => random.pick(['small', 'rare', 'wide', 'float', 'word']);
  const number = () => random.pick(['small', 'rare', 'wide', 'float']);
  const nulls = () => random.pick(['', ' IGNORE NULLS']);
  const count = () => random.pick(['1', '2', '70', 'step']);
  const interval = (size: number) => (size > 3 ? `INTERVAL '1 month'` : `INTERVAL '${size} days'`);
  const frame = () =>
    random.oneOf([
      () => isTotal && frameOf(random, 'ROWS', String),
      () => frameOf(random, 'GROUPS', String),
      () => frameOf(random, 'RANGE', key === 'moment' ? interval : String),
    ]);
  const framed = (call: string) => `${call} OVER (w ${frame()})`;
  return random.oneOf([
    () => `${random.pick(['rank', 'dense_rank', 'percent_rank', 'cume_dist'])}() OVER w`,
    () => framed(`count(${random.pick(['*', value()])})`),
    () => framed(`${random.pick(['sum', 'avg'])}(${number()})`),
    () => framed(`${random.pick(['min', 'max'])}(${value()})`),
    () => framed(`sum(${number()}) FILTER (WHERE step > 60)`),
    () => framed(`median(${random.pick(['small', 'rare'])})`),
    () => framed(`quantile_disc(${value()}, ${random.pick([0, 0.25, 1])}) FILTER (WHERE step > 9)`),
    () => `(${framed('quantile_cont(float, [0.125, 0.75])')})[${random.between(1, 2)}]`,
    () => `median(DISTINCT small) OVER ${random.pick(['w', 'p'])}`,
    () =>
      framed(
        `bit_${random.pick(['and', 'or', 'xor'])}(${random.pick(['small', 'rare', 'id * -3000000019'])})`,
      ),
    () => isTotal && framed(`last(${value()})`),
    () => `round(var_pop(DISTINCT ${random.pick(['small', 'rare::DOUBLE'])}) OVER w * 64)`,
    () => `${random.pick(['count', 'sum'])}(DISTINCT ${number()}) OVER w`,
    () => `${random.pick(['median(small)', 'max(word)', 'count(DISTINCT word)'])} OVER p`,
    () => isTotal && `${random.pick(['row_number()', `ntile(${random.between(1, 300)})`])} OVER w`,
    () => isTotal && `${random.pick(['lag', 'lead'])}(${value()}, ${count()}${nulls()}) OVER w`,
    () => isTotal && `${random.pick(['lag', 'lead'])}(small, step - 60, id) OVER w`,
    () => isTotal && framed(`${random.pick(['first', 'last'])}_value(${value()}${nulls()})`),
    () => isTotal && framed(`nth_value(${value()}, ${count()}${nulls()})`),
    () => isTotal && framed(`string_agg(word, '')`),
  ]);
}

function queryOf(random: Random): string {
  const key = random.pick(['id', 'id', 'tied', 'moment']);
  const order = `${key} ${random.pick(['ASC', 'DESC'])} NULLS ${random.pick(['FIRST', 'LAST'])}`;
  const calls = random.several(CALLS_PER_QUERY, CALLS_PER_QUERY, () =>
    callOf(random, key, key === 'id'),
  );
  return `SELECT id, ${calls.join(',\n')} FROM t
    WINDOW p AS (${random.pick(['', 'PARTITION BY hot'])}), w AS (p ORDER BY ${order}) ORDER BY id`;
}

let cluster: TestCluster;
beforeAll(async () => {
  const env = { ...AUDITED, SHOAL_FORCE_SPILL: '1' };
  cluster = await startCluster({ nodes: 1, slices: 2, env });
});
afterAll(() => cluster.stop());

test.for(seeds)('windows on disk match DuckDB, seed %i', async (seed) => {
  const oracle = await openOracle({ threads: '1' });
  await oracle.run(tableOf(new Random(seed)));
  await cluster.rows(await exportTable(oracle, 't'));
  const failures: string[] = [];
  for (let number = 0; number < QUERIES_PER_ROUND; number++) {
    const sql = queryOf(new Random(seed, number));
    const check = await checkFor(oracle, sql);
    const difference = await cluster.rows(sql).then(check, String);
    if (difference) failures.push(`${sql}\n${difference}`);
  }
  oracle.close();
  expect(failures.join('\n\n')).toBe('');
  expect(await spilledSteps(cluster, 'SELECT sum(id) OVER () FROM t')).toContain('Window');
  expect(leaksIn(cluster.output())).toEqual([]);
});
