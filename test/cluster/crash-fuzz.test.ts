import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startCluster } from '../harness/cluster.ts';
import { diskFaults, Ledger, STEPS } from '../harness/ledger.ts';
import { tempDir } from '../harness/temp.ts';
import { Random } from '../sql/fuzz/random.ts';

const POINTS_PER_ROUND = 10;
/** About what three transactions take, so that a point may fall anywhere in any of them. */
const MAX_DISK_STEPS = 120;
const MAX_DELAY_MS = 200;

const firstSeed = Number(process.env.SHOAL_FUZZ_SEED ?? 1);
const rounds = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);

test.each(Array.from({ length: rounds }, (_, round) => firstSeed + round))(
  'SIGKILL loses no acknowledged commit and leaves no part of another (seed %i)',
  async (seed) => {
    const faults = diskFaults();
    const options = { nodes: 1, slices: 1, args: ['--data', tempDir()], env: faults.env };
    let cluster = await startCluster(options);
    try {
      let connection = await cluster.connect();
      const ledger = await Ledger.create(connection);
      for (let point = 1; point <= POINTS_PER_ROUND; point++) {
        const random = new Random(seed, point);
        // The writer at a step is the node for a data file, and else the leader.
        const fault = random.pick(['kill writer', 'kill writer', 'kill leader', 'timer'] as const);
        const { pid } = cluster;
        if (fault === 'timer') {
          sleep(random.between(0, MAX_DELAY_MS)).then(() => process.kill(pid, 'SIGKILL'));
        } else {
          faults.arm(random.between(1, MAX_DISK_STEPS), fault);
        }
        let error: unknown;
        while (!error) error = await ledger.run(connection, random.pick(Object.values(STEPS)));
        expect(error).toMatchObject({ sqlState: '08006' });
        if (fault !== 'timer') faults.disarm();

        await cluster.stop();
        cluster = await startCluster(options);
        connection = await cluster.connect();
        await ledger.check(connection, `SHOAL_FUZZ_SEED=${seed}, point ${point}`);
      }
    } finally {
      await cluster.stop();
    }
  },
);
