#!/usr/bin/env node
import { Command, Option } from 'commander';
import { configureLog } from '../../shared/log/log.ts';
import { VERSION } from '../../shared/version.ts';
import { exit, reportError } from './exit.ts';
import {
  addFlags,
  clusterFlags,
  connectFlags,
  drainFlag,
  flag,
  historyOf,
  hostNames,
  listenFlags,
  logFlags,
  logOptionsOf,
  memoryFlags,
  nodeOptionsOf,
  seconds,
  targetOf,
  wholeNumber,
  workloadFlags,
} from './flags.ts';

const DEFAULT_DATA = './shoal-data';
const DEFAULT_PORT = 50051;
const DEFAULT_PG_PORT = 5439;
const DEFAULT_HTTP_PORT = 8439;

// Each command loads its own code, so that none waits for modules that it does not use.
const program = new Command('shoal')
  .description('A distributed SQL warehouse that compiles queries to JavaScript')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'shoal:')) });

addFlags(program.command('sql').description('run SQL from -c, -f or standard input'), [
  flag('-c, --command <sql>', 'statements to run; may be repeated')
    .argParser((sql, earlier: string[] = []) => [...earlier, sql])
    .conflicts('file'),
  flag('-f, --file <file>', 'a script to run; may be repeated').argParser(
    (file, earlier: string[] = []) => [...earlier, file],
  ),
  flag('--format <format>', 'how to print results')
    .choices(['table', 'csv', 'json'])
    .default('table'),
  ...connectFlags(),
]).action(async (options, command) => {
  const { runSql } = await import('./sql.ts');
  await runSql(targetOf(command), options);
});

addFlags(program.command('serve').description('start a leader and its local compute nodes'), [
  ...clusterFlags({ leastNodes: 0, data: DEFAULT_DATA }),
  ...listenFlags(DEFAULT_PORT),
  flag('--pg-port <port>', 'the port for PostgreSQL clients; 0 picks a free one')
    .argParser(wholeNumber(0, 65_535))
    .default(DEFAULT_PG_PORT),
  flag('--http-port <port>', 'the port of the console and of /metrics; 0 picks a free one')
    .argParser(wholeNumber(0, 65_535))
    .default(DEFAULT_HTTP_PORT),
  flag('--http-allow-host <names>', "other names that it answers to, such as a proxy's").argParser(
    hostNames,
  ),
  flag('--max-connections <n>', 'connections at once, on all its ports (default: 1000)').argParser(
    wholeNumber(1, 1_000_000),
  ),
  flag('--redis <url>', 'also keep compiled code in this Redis'),
  flag('--heartbeat-timeout <seconds>', 'how long a node may be silent (default: 10)').argParser(
    seconds(0.1),
  ),
  drainFlag(),
  ...workloadFlags(),
  ...logFlags(),
]).action(async ({ data, redis, queueLimit, set, ...options }, command) => {
  configureLog(logOptionsOf(command), 'leader');
  const { serve } = await import('./serve.ts');
  await serve({
    ...options,
    ...nodeOptionsOf(command),
    isPgPortGiven: command.getOptionValueSource('pgPort') !== 'default',
    isHttpPortGiven: command.getOptionValueSource('httpPort') !== 'default',
    dataDir: data,
    redisUrl: redis,
    heartbeatTimeoutMs: options.heartbeatTimeout,
    drainTimeoutMs: options.drainTimeout,
    history: historyOf(command),
    workload: { queueLimit, defaults: set },
  });
});

addFlags(program.command('compute').description('join a compute node to a leader'), [
  flag('--leader <host:port>', "the leader's Flight address").makeOptionMandatory(),
  flag('--slices <n>', 'worker threads (default: one a core)').argParser(wholeNumber(1, 256)),
  ...memoryFlags(),
  ...listenFlags(0),
  flag('--data <dir>', "the leader's --data").default(DEFAULT_DATA),
  drainFlag(),
  ...logFlags(),
]).action(async ({ leader, data, drainTimeout: drainTimeoutMs, ...options }, command) => {
  configureLog(logOptionsOf(command), 'node');
  const { addressOf } = await import('../client/address.ts');
  const { runComputeCommand } = await import('../cluster/compute-command.ts');
  const place = { dataDir: data, isDataGiven: command.getOptionValueSource('data') !== 'default' };
  await exit(
    await runComputeCommand({
      ...options,
      ...nodeOptionsOf(command),
      ...place,
      drainTimeoutMs,
      leader: addressOf(leader),
    }),
  );
});

addFlags(program.command('health').description('check that a leader or node takes queries'), [
  flag('--host <host>', 'the address that it listens on').default('127.0.0.1'),
  flag('--port <port>', 'its --port').argParser(wholeNumber(1, 65_535)).default(DEFAULT_PORT),
  flag('--tls-cert <file>', 'use TLS, and believe this certificate under any name'),
  flag('--tls-ca <file>', 'use TLS, and believe this authority'),
]).action(async (options) => {
  const { runHealth } = await import('./health.ts');
  await runHealth(options);
});

addFlags(program.command('backup').description('copy what is new in a warehouse, while it runs'), [
  flag('--data <dir>', 'the warehouse: a folder, or s3://BUCKET/PREFIX').default(DEFAULT_DATA),
  flag('--to <path>', 'the backup: a folder, or s3://BUCKET/PREFIX').makeOptionMandatory(),
  flag('--keep <n>', 'remove all but the last n restore points (default: keep all)').argParser(
    wholeNumber(1, 1_000_000),
  ),
]).action(async (options) => {
  const { runBackup } = await import('./backup.ts');
  await runBackup(options);
});

addFlags(program.command('restore').description('make a warehouse from a backup'), [
  flag('--from <path>', "the backup's --to").makeOptionMandatory(),
  flag('--data <dir>', 'a new or empty folder, or s3://BUCKET/PREFIX').default(DEFAULT_DATA),
  flag('--point <n>', 'the restore point (default: the newest)').argParser(wholeNumber(1, 1e9)),
  // No variables: one that was left set would turn a restore into a success that restored nothing.
  new Option('--list', 'only list the restore points').conflicts('verify'),
  new Option('--verify', "only check the point's files"),
]).action(async (options) => {
  const { runRestore } = await import('./backup.ts');
  await runRestore(options);
});

addFlags(program.command('bench <file...>').description('time queries cold, compiling and warm'), [
  flag('--setup <file>', 'a script to run first, untimed'),
  flag('--params <file>', 'parameters for each run, as JSON'),
  flag('--runs <n>', 'runs after the second').argParser(wholeNumber(1, 100_000)).default(5),
  flag('--format <format>', 'how to print the report').choices(['table', 'json']).default('table'),
  ...connectFlags(),
]).action(async (files, options, command) => {
  const { runBench } = await import('./bench/bench.ts');
  await runBench(targetOf(command), files, options);
});

program
  .command('demo')
  .description('generate a data lake and query it on two nodes')
  .action(async () => {
    const { runDemo } = await import('./demo/demo.ts');
    await runDemo();
  });

try {
  await program.parseAsync();
  await exit(0);
} catch (error) {
  reportError(error);
  await exit(1);
}
