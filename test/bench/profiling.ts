// What always-on profiling costs: the CPU time of all Shoal's processes, with it and without.

import { setTimeout as sleep } from 'node:timers/promises';
import { residentMemory } from '../harness/memory.ts';
import type { BenchOptions } from './options.ts';
import { median, sum, table, target } from './report.ts';
import { tpchData } from './speed/data/datasets.ts';
import { cpuMsOf } from './speed/meters.ts';
import type { Engine } from './speed/race.ts';
import { shoalOnTables } from './speed/shoal.ts';
import { loadWarehouse } from './speed/warehouse.ts';
import { type CheckedQuery, verify } from './workload.ts';

/** Two processes never compile quite alike, so the pairs are spread over fresh starts. */
const STARTS = 4;
const PAIRS_PER_START = 5;
const WARM_UP_ROUNDS = 3;
const MAX_OVERHEAD_PERCENT = 5;
/** The history builds and writes the profiles of the last second's statements. */
const SETTLE_MS = 1300;

interface Cpu {
  readonly all: number;
  readonly leader: number;
}

function cpuOf({ pid }: Engine): Cpu {
  return { all: sum([...residentMemory(pid).keys()].map(cpuMsOf)), leader: cpuMsOf(pid) };
}

/** The engines take turns at each query, so that the machine's drift falls on both alike. */
async function runRounds(engines: readonly Engine[], queries: readonly CheckedQuery[]) {
  for (const query of queries) {
    for (const engine of engines) verify(query, (await engine.run(query.sql)).rows, 'Shoal');
  }
}

async function checkSwitch(engine: Engine, isOn: boolean): Promise<void> {
  const { rows } = await engine.run('EXPLAIN ANALYZE SELECT max(r_name) FROM region');
  if (rows.join().includes('actual rows') !== isOn)
    throw new Error(`Profiling is not ${isOn ? 'on' : 'off'}`);
}

/** A pair's CPU time is read once both have settled, so it has the work that a query leaves for later. */
async function measurePairs([on, off]: Engine[], queries: readonly CheckedQuery[], first: number) {
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await runRounds([on, off], queries);
  await sleep(SETTLE_MS);
  const pairs: Cpu[][] = [];
  for (let pair = first; pair < first + PAIRS_PER_START; pair++) {
    const before = [on, off].map(cpuOf);
    await runRounds(pair % 2 === 0 ? [on, off] : [off, on], queries);
    await sleep(SETTLE_MS);
    pairs.push(
      [on, off].map(cpuOf).map(({ all, leader }, at) => ({
        all: all - before[at].all,
        leader: leader - before[at].leader,
      })),
    );
  }
  await checkSwitch(on, true);
  await checkSwitch(off, false);
  return pairs;
}

export async function benchProfiling(options: BenchOptions): Promise<string> {
  const data = await tpchData(options);
  const warehouse = await loadWarehouse(data, 'plain', options);
  const contenders = ['on', 'off'].map((name) =>
    shoalOnTables(name, warehouse, { env: { SHOAL_PROFILING: name } }),
  );
  const pairs: Cpu[][] = [];
  for (let start = 1; start <= STARTS; start++) {
    console.error(`Start ${start} of ${STARTS}`);
    const engines = await Promise.all(contenders.map((contender) => contender.start()));
    try {
      pairs.push(...(await measurePairs(engines, data.queries, pairs.length)));
    } finally {
      await Promise.all(engines.map((engine) => engine.stop()));
    }
  }
  return report(data.title, pairs);
}

function report(title: string, pairs: readonly Cpu[][]): string {
  const percents = pairs.map(([on, off]) => (on.all / off.all - 1) * 100);
  const [on, off] = [0, 1].map((at) => ({
    all: sum(pairs.map((pair) => pair[at].all)) / pairs.length,
    leader: sum(pairs.map((pair) => pair[at].leader)) / pairs.length,
  }));
  const row = (name: string, { all, leader }: Cpu) => [name, all.toFixed(0), leader.toFixed(0)];
  const spread = [Math.min(...percents), Math.max(...percents)].map((each) => each.toFixed(1));
  return [
    `${title}, warm, ${pairs.length} alternating pairs of rounds. Every answer was right.`,
    table([
      ['Profiling', 'CPU of a round, ms', "The leader's part"],
      row('On', on),
      row('Off', off),
    ]),
    table([
      ['Extra CPU time', '%', 'Target', ''],
      target('Over all pairs', (on.all / off.all - 1) * 100, '≤', MAX_OVERHEAD_PERCENT),
      target('Median pair', median(percents), '≤', MAX_OVERHEAD_PERCENT),
    ]),
    `Single pairs ranged from ${spread.join('% to ')}%.`,
  ].join('\n\n');
}
