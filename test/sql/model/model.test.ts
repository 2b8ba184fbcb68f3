import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EAGER, SHAPES, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { findDifference } from '../../harness/compare.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { sample } from '../../harness/sample.ts';
import { Random } from '../fuzz/random.ts';
import { COLUMNS, LAYOUTS, randomChange } from './statements.ts';

const { SHOAL_FUZZ_SEED, SHOAL_FUZZ_ROUNDS } = process.env;
const STEPS_PER_LAYOUT = 20;

const seeds = Array.from(
  { length: Number(SHOAL_FUZZ_ROUNDS ?? 1) },
  (_, round) => Number(SHOAL_FUZZ_SEED ?? 1) + round,
);

/** Runs each statement on both engines, and keeps the script for the report of a failure. */
class Model {
  private readonly cluster: TestCluster;
  private readonly oracle: Oracle;
  private readonly script: string[] = [];

  constructor(cluster: TestCluster, oracle: Oracle) {
    this.cluster = cluster;
    this.oracle = oracle;
  }

  shoal(sql: string) {
    this.script.push(`${sql};`);
    return this.cluster.query(sql).catch((error) => this.fail(`${error}`));
  }

  async both(sql: string, forOracle = sql) {
    const { rowsChanged } = await this.oracle.run(forOracle);
    const { rowsAffected = 0 } = await this.shoal(sql);
    if (rowsAffected !== rowsChanged) this.fail(`${rowsAffected} rows, not ${rowsChanged}`);
  }

  async compare(sql: string) {
    const rows = await this.cluster.rows(sql).catch((error) => this.fail(`${sql}\n${error}`));
    const difference = findDifference(rows, await this.oracle.query(sql), { keys: [] });
    if (difference) this.fail(`${sql}\n${difference}`);
  }

  private fail(fault: string): never {
    return expect.fail(`${this.script.join('\n')}\n${fault}`);
  }
}

async function runSteps(model: Model, random: Random, tables: readonly string[]) {
  let inTransaction = false;
  for (let step = 0; step < STEPS_PER_LAYOUT; step++) {
    const [target, other] = random.chance(0.65) ? tables : tables.toReversed();
    if (random.chance(0.2)) {
      await model.both(inTransaction ? random.pick(['COMMIT', 'ROLLBACK']) : 'BEGIN');
      inTransaction = !inTransaction;
    }
    if (!inTransaction && random.chance(0.2)) {
      await model.shoal(`${random.pick(['VACUUM', 'VACUUM', 'ANALYZE'])} ${target}`);
    }
    const { sql, oracle } = randomChange(random, target, other);
    await model.both(sql, oracle);
    await model.compare(`SELECT * FROM ${target}`);
  }
  if (inTransaction) await model.both('COMMIT');
  // Rows in the wrong bucket would be missed by a collocated join.
  const [first, second] = tables;
  await model.compare(`SELECT k, count(*) FROM ${first} JOIN ${second} USING (k) GROUP BY k`);
}

describe.concurrent.each(SHAPES)('$nodes x $slices', (shape) => {
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await startCluster({ ...shape, env: shape.nodes > 1 ? EAGER : {} });
  });
  afterAll(() => cluster?.stop());

  const cases = seeds.flatMap((seed) => LAYOUTS.map((layout, at) => ({ seed, layout, at })));
  test.sequential.each(sample(cases, SHAPES.length, SHAPES.indexOf(shape)))(
    '$layout matches DuckDB, seed $seed',
    async ({ seed, layout, at }) => {
      const random = new Random(seed, layout, shape.nodes);
      const oracle = await openOracle({ threads: '1' });
      const model = new Model(cluster, oracle);
      const tables = [`t_${seed}_${at}`, `u_${seed}_${at}`];
      const layouts = [layout, random.chance(0.5) ? layout : random.pick(LAYOUTS)];
      try {
        for (const [index, table] of tables.entries()) {
          const create = `CREATE TABLE ${table} (${COLUMNS})`;
          await model.both(`${create} ${layouts[index]}`, create);
          const rows = `SELECT i % 70, i, 's' || i % 9, i FROM generate_series(1, 99) g (i)`;
          await model.both(`INSERT INTO ${table} ${rows}`);
        }
        await runSteps(model, random, tables);
      } finally {
        oracle.close();
        // A failure may have left a transaction open.
        await cluster.rows('ROLLBACK').catch(() => {});
      }
    },
  );
});
