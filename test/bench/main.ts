import { InvalidArgumentError, Option, program } from 'commander';
import { parseByteSize } from '../../shared/memory/byte-size.ts';
import { benchAdapt } from './adapt.ts';
import { benchCatalog } from './catalog.ts';
import { benchCsv } from './csv.ts';
import { benchLoad } from './load.ts';
import { benchMemory } from './memory.ts';
import { benchNeedle } from './needle/needle.ts';
import type { BenchOptions } from './options.ts';
import { benchPlanning } from './planning.ts';
import { benchProfiling } from './profiling.ts';
import { benchS3 } from './s3.ts';
import { QUERY_COUNTS } from './speed/data/datasets.ts';
import { benchEvents, benchParquet, benchUncached } from './speed/on-files.ts';
import { benchTpcds, benchTpch, benchWeblog } from './speed/on-tables.ts';
import { benchNodes, benchPinned, benchSlices } from './speed/scaling.ts';
import { benchSpill, type SpillOptions } from './spill.ts';
import { benchEstimates } from './workload/estimates.ts';
import { benchSharing } from './workload/sharing.ts';
import { benchSoak } from './workload/soak.ts';

/** These time second runs after fresh starts, by the loop of speed/race.ts. */
const RACES = {
  tpch: benchTpch,
  tpcds: benchTpcds,
  weblog: benchWeblog,
  parquet: benchParquet,
  uncached: benchUncached,
  events: benchEvents,
  slices: benchSlices,
  pinned: benchPinned,
  nodes: benchNodes,
};

const AT_SCALE_10 = ['slices', 'pinned', 'memory'];

/** Each gives its report. */
const SUITES: Record<string, (options: BenchOptions & SpillOptions) => Promise<string>> = {
  ...RACES,
  planning: benchPlanning,
  profiling: benchProfiling,
  catalog: benchCatalog,
  csv: benchCsv,
  s3: benchS3,
  load: benchLoad,
  needle: benchNeedle,
  adapt: benchAdapt,
  memory: benchMemory,
  spill: benchSpill,
  estimates: benchEstimates,
  sharing: benchSharing,
  soak: benchSoak,
};

const numberThat = (holds: (value: number) => boolean, rule: string) => (text: string) => {
  if (!holds(Number(text))) throw new InvalidArgumentError(`It must be ${rule}.`);
  return Number(text);
};
const atLeast = (least: number) =>
  numberThat((value) => Number.isInteger(value) && value >= least, `${least} or more`);
const counts = (list: string) => list.split(',').map(atLeast(1));
const scaleFactor = numberThat((value) => value > 0, 'above 0');
const byteSize = (text: string) => {
  const bytes = parseByteSize(text);
  if (!bytes) throw new InvalidArgumentError('It must be a size, such as 500MB.');
  return bytes;
};

const options = program
  .name('npm run bench --')
  .description('Times Shoal (1 node, 2 slices) and a peer, such as DuckDB (2 threads), in turn.')
  .addOption(
    new Option('--suite <name>', 'what to time').choices(Object.keys(SUITES)).default('tpch'),
  )
  .option(
    '--scale <factor>',
    `the size of the data (default: 1; 10 for ${AT_SCALE_10.join(', ')})`,
    scaleFactor,
  )
  .option('--queries <list>', 'such as 1,6,18 (default: all)', counts)
  .option('--starts <count>', 'fresh starts to take the median over (default: 5, or 3)', atLeast(1))
  .option('--runs <count>', 'runs of each query after each start (default: 2, or 5)', atLeast(2))
  .option('--headline', 'leave out the engines that only stand beside the headline')
  .option('--other-literals', "give TPC-H's parameters other values")
  .option('--reload', "load Shoal's tables again")
  .option('--chart <file>', "write the headline's ratio for each query as SVG")
  .option('--nodes <list>', "the sizes of the nodes suite's clusters", counts, [2, 4, 8, 16])
  .option('--state-size <size>', "what each of the spill suite's queries holds", byteSize, 5e9)
  .option('--memory-limit <size>', "that of the spill suite's node", byteSize, 1e9)
  .option('--minutes <count>', 'how long the soak lasts', scaleFactor, 10)
  .parse()
  .opts<BenchOptions & SpillOptions & { suite: string }>();

const defaults = {
  scale: AT_SCALE_10.includes(options.suite) ? 10 : 1,
  ...(options.suite in RACES ? { starts: 5, runs: 2 } : { starts: 3, runs: 5 }),
};

const lastQuery = QUERY_COUNTS[options.suite] ?? QUERY_COUNTS.tpch;
if (options.queries?.some((number) => number > lastQuery)) {
  program.error(`error: the queries are numbered from 1 to ${lastQuery}`);
}

// So that the exit handlers stop the engines and remove what is half made.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

console.log(`\n${await SUITES[options.suite]({ ...defaults, ...options })}`);
