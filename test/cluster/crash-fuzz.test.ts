import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../harness/cluster.ts';
import { diskFaults } from '../harness/disk-faults.ts';
import { Ledger, STEPS } from '../harness/ledger.ts';
import { tempDir } from '../harness/temp.ts';
import { Random } from '../sql/fuzz/random.ts';

const NODE_WRITES = { victim: 'node', matching: '^(?!rm).*/data\\b', within: 30 };
/** The kills of one round. Each falls on one of the next `within` steps on disk that match. */
const KILLS = [
  NODE_WRITES,
  NODE_WRITES,
  NODE_WRITES,
  NODE_WRITES,
  { ...NODE_WRITES, victim: 'leader' },
  { victim: 'leader', matching: '^(?!rm).*/metadata\\b', within: 30 },
  { victim: 'leader', matching: '^(open|write|sync|link) .*/catalog/log/', within: 12 },
  { victim: 'leader', matching: '^link .*/catalog/log/', within: 3 },
  // The entry is in the log, and the client has not been told.
  { victim: 'leader', matching: '^sync .*/catalog/log$', within: 3 },
  { victim: 'leader', matching: '^rm .*/tables/', within: 5 },
];
const MAX_TRANSACTIONS = 100;

const firstSeed = Number(process.env.SHOAL_FUZZ_SEED ?? 1);
const rounds = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);

test.each(Array.from({ length: rounds }, (_, round) => firstSeed + round))(
  `${KILLS.length} SIGKILLs lose no acknowledged commit and leave no part of another (seed %i)`,
  async (seed) => {
    const [data, faults] = [tempDir(), diskFaults()];
    const options = { nodes: 1, slices: 1, args: ['--data', data], env: faults.env };
    let cluster = await startCluster(options);
    onTestFinished(() => cluster.stop());
    let connection = await cluster.connect();
    const ledger = await Ledger.create(connection);

    for (const point of KILLS.keys()) {
      const { victim, matching, within } = KILLS[(seed + point * 3) % KILLS.length];
      const random = new Random(seed, point);
      const at = random.between(1, within);
      faults.arm({ at, matching, kill: victim === 'node' ? 'writer' : cluster.pid });
      const losses = () => cluster.output().split('will run again').length;
      const before = losses();
      let error: unknown;
      for (let count = 0; !error && losses() === before && count < MAX_TRANSACTIONS; count++) {
        error = await ledger.run(connection, random.pick(Object.values(STEPS)));
      }
      const step = faults.disarm()[at - 1];
      const context = `SHOAL_FUZZ_SEED=${seed}, point ${point}: the ${victim} before "${step}"`;
      expect(step, context).toBeDefined();

      if (victim === 'node') {
        // The leader starts another, and runs the statement again.
        expect(error, context).toBeUndefined();
        expect(losses(), context).toBeGreaterThan(before);
      } else {
        const message = expect.stringContaining('lost the leader');
        expect(error, context).toMatchObject({ sqlState: '08006', message });
        await cluster.stop();
        cluster = await startCluster(options);
        connection = await cluster.connect();
      }
      await ledger.check(connection, context);
    }

    // Whatever the kills left about is told apart from what the tables need.
    expect(await ledger.run(connection, STEPS.vacuum)).toBeUndefined();
    await ledger.check(connection, `SHOAL_FUZZ_SEED=${seed}, after the last VACUUM`);
  },
);
