import { InvalidArgumentError, Option, program } from 'commander';
import { parseByteSize } from '../../shared/memory/byte-size.ts';
import * as tpcds from '../tpcds/data.ts';
import * as tpch from '../tpch/data.ts';
import { benchAdapt } from './adapt.ts';
import { benchCatalog } from './catalog.ts';
import { benchCsv } from './csv.ts';
import { benchLoad } from './load.ts';
import { benchMemory } from './memory.ts';
import { benchNeedle } from './needle/needle.ts';
import { benchPlanning } from './planning.ts';
import { benchS3 } from './s3.ts';
import { benchSpill, type SpillOptions } from './spill.ts';
import { benchTpcds } from './tpcds.ts';
import { type BenchOptions, benchTpch } from './tpch.ts';
import { benchUncached } from './uncached.ts';
import { benchEstimates } from './workload/estimates.ts';
import { benchSharing } from './workload/sharing.ts';
import { benchSoak } from './workload/soak.ts';

/** Each gives its report. */
const SUITES: Record<string, (options: BenchOptions & SpillOptions) => Promise<string>> = {
  tpch: benchTpch,
  tpcds: benchTpcds,
  planning: benchPlanning,
  catalog: benchCatalog,
  uncached: benchUncached,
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
    'the TPC-H or TPC-DS scale factor; 10 for the memory suite',
    scaleFactor,
    1,
  )
  .option('--queries <list>', 'such as 1,6,18 (default: all)', (list) =>
    list.split(',').map(atLeast(1)),
  )
  .option('--starts <count>', 'fresh starts to take the median over', atLeast(1), 3)
  .option('--runs <count>', 'runs of each query after each start', atLeast(3), 5)
  .option('--state-size <size>', "what each of the spill suite's queries holds", byteSize, 5e9)
  .option('--memory-limit <size>', "that of the spill suite's node", byteSize, 1e9)
  .option('--minutes <count>', 'how long the soak lasts', scaleFactor, 10)
  .parse()
  .opts<BenchOptions & SpillOptions & { suite: string }>();

if (options.suite === 'memory' && program.getOptionValueSource('scale') === 'default') {
  program.setOptionValue('scale', 10);
}
const { QUERY_NUMBERS } = options.suite === 'tpcds' ? tpcds : tpch;
if (options.queries?.some((number) => !QUERY_NUMBERS.includes(number))) {
  program.error(`error: the queries are numbered from 1 to ${QUERY_NUMBERS.length}`);
}

console.log(`\n${await SUITES[options.suite](options)}`);
