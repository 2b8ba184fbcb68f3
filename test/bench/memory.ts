import { peakResidentBytes } from '../harness/memory.ts';
import { loadTpch, QUERY_NUMBERS, type Tpch } from '../tpch/data.ts';
import { startShoal } from './engines.ts';
import type { BenchOptions } from './options.ts';
import { table, target } from './report.ts';
import { type CheckedQuery, checkedQueries } from './workload.ts';

const LIMITS = ['1GB', '8GB'];
const MAX_RESIDENT_GB = 1.1;
const MAX_RATIO = 2;

async function startNodes(tpch: Tpch, limit: string) {
  const shoal = await startShoal(tpch, { nodes: 2, slices: 1, args: ['--memory-limit', limit] });
  await shoal.run('SET enable_external_file_cache = false');
  await shoal.run('SET enable_object_cache = false');
  return {
    ...shoal,
    async time({ name, sql, check }: CheckedQuery): Promise<number> {
      const { rows, ms } = await shoal.run(sql);
      const difference = check(rows);
      if (difference) throw new Error(`Wrong answer to ${name} with ${limit}: ${difference}`);
      return ms;
    },
  };
}

/** TPC-H on two nodes of one slice, with little memory and with plenty. Each query runs once. */
export async function benchMemory(options: BenchOptions): Promise<string> {
  const { scale, queries: numbers = QUERY_NUMBERS } = options;
  const tpch = loadTpch(scale);
  const queries = await checkedQueries(tpch, numbers);
  const clusters = await Promise.all(LIMITS.map((limit) => startNodes(tpch, limit)));
  try {
    const times: number[][] = [];
    for (const [index, query] of queries.entries()) {
      console.error(query.name);
      const ms: number[] = [];
      // They take turns to go first, and so to bring the files into the system's cache.
      for (const at of index % 2 === 0 ? [0, 1] : [1, 0]) ms[at] = await clusters[at].time(query);
      times.push(ms);
    }
    const totals = LIMITS.map((_, at) => times.reduce((sum, ms) => sum + ms[at], 0));
    const peaks = clusters.map(({ pid }) => peakResidentBytes(pid).map((bytes) => bytes / 1e9));
    const row = (name: string, [little, plenty]: number[]) => [
      name,
      little.toFixed(0),
      plenty.toFixed(0),
      (little / plenty).toFixed(2),
    ];
    return [
      `TPC-H at scale ${scale} on two nodes of one slice, with the data caches off. ` +
        'Every answer was right. Milliseconds:',
      table([
        ['Query', ...LIMITS, 'Ratio'],
        ...queries.map(({ name }, index) => row(name, times[index])),
        row('Total', totals),
      ]),
      `With ${LIMITS[1]} the nodes peaked at ${peaks[1].map((gb) => gb.toFixed(2)).join(' and ')} GB.`,
      table([
        [`With ${LIMITS[0]}`, 'Measured', 'Target', ''],
        target(`Total time, × ${LIMITS[1]}`, totals[0] / totals[1], '≤', MAX_RATIO),
        ...peaks[0].map((gb, node) =>
          target(`Peak resident GB of node ${node + 1}`, gb, '≤', MAX_RESIDENT_GB),
        ),
      ]),
    ].join('\n\n');
  } finally {
    await Promise.all(clusters.map((cluster) => cluster.stop()));
  }
}
