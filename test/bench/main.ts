import { availableParallelism, cpus } from 'node:os';
import { version } from '@duckdb/node-api';
import { InvalidArgumentError, program } from 'commander';
import { loadTpch, QUERY_NUMBERS } from '../tpch/data.ts';
import { measureStart, type Sample } from './measure.ts';
import { report } from './report.ts';
import { prepareQueries } from './workload.ts';

const numberThat = (holds: (value: number) => boolean, rule: string) => (text: string) => {
  if (!holds(Number(text))) throw new InvalidArgumentError(`It must be ${rule}.`);
  return Number(text);
};
const atLeast = (least: number) =>
  numberThat((value) => Number.isInteger(value) && value >= least, `${least} or more`);
const scaleFactor = numberThat((value) => value > 0, 'above 0');
const queryNumber = numberThat((value) => QUERY_NUMBERS.includes(value), 'from 1 to 22');

const {
  scale,
  queries: numbers = QUERY_NUMBERS,
  starts,
  runs,
} = program
  .name('npm run bench --')
  .description('Times TPC-H on Shoal (1 node, 2 slices) and on DuckDB (2 threads), in turn.')
  .option('--scale <factor>', 'the TPC-H scale factor', scaleFactor, 1)
  .option('--queries <list>', 'such as 1,6,18 (default: all)', (list) =>
    list.split(',').map(queryNumber),
  )
  .option('--starts <count>', 'fresh starts to take the median over', atLeast(1), 3)
  .option('--runs <count>', 'runs of each query after each start', atLeast(3), 5)
  .parse()
  .opts();

const tpch = loadTpch(scale);
const queries = await prepareQueries(tpch, numbers);
const samplesByStart: Sample[][] = [];
for (let start = 0; start < starts; start++) {
  console.error(`Start ${start + 1} of ${starts}`);
  samplesByStart.push(await measureStart(tpch, queries, runs, start));
}

console.log(
  `\nTPC-H at scale ${scale}, medians over ${starts} fresh starts. Every answer was right.\n` +
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, DuckDB ${version()}.\n`,
);
console.log(
  report(
    queries.map(({ name }, index) => ({
      name,
      samples: samplesByStart.map((samples) => samples[index]),
    })),
  ),
);
