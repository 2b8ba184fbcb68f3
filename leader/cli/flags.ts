import { type Command, InvalidArgumentError, Option } from 'commander';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { LOG_FORMATS, LOG_LEVELS, type LogOptions } from '../../shared/log/log.ts';
import { parseByteSize } from '../../shared/memory/byte-size.ts';
import type { NodeOptions } from '../cluster/node-size.ts';
import type { HistoryOptions } from '../history/history.ts';
import type { Target } from './target.ts';

/** A flag such as `--nodes` that can also come from SHOAL_NODES, unless that is empty. */
export function flag(syntax: string, description: string): Option {
  const option = new Option(syntax, description).argParser(nonEmpty);
  const variable = `SHOAL_${option.name().toUpperCase().replaceAll('-', '_')}`;
  return process.env[variable] === '' ? option : option.env(variable);
}

export function addFlags(command: Command, flags: readonly Option[]): Command {
  for (const option of flags) command.addOption(option);
  return command;
}

function nonEmpty(text: string): string {
  if (text === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

/** Gives milliseconds. */
export function seconds(least: number): (text: string) => number {
  const most = 86_400;
  return (text) => {
    const value = /^\d+(\.\d+)?$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return Math.round(value * 1000);
    throw new InvalidArgumentError(`It must be a number of seconds from ${least} to ${most}.`);
  };
}

/** Commas part them, and the flag may be repeated. */
export function hostNames(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  const isHost = (name: string) => !/[/\\@?#*]/.test(name) && URL.canParse(`http://${name}`);
  if (names.every(isHost)) return [...earlier, ...names];
  throw new InvalidArgumentError('Each must be like shoal.example or shoal.example:8443.');
}

export function drainFlag(): Option {
  const description = 'how long queries get to finish after SIGTERM (default: 20)';
  return flag('--drain-timeout <seconds>', description).argParser(seconds(0));
}

function byteSize(text: string): number {
  const bytes = parseByteSize(text);
  if (bytes !== undefined) return bytes;
  throw new InvalidArgumentError('It must be a size with a unit, such as 4GB or 512MiB.');
}

export function memoryFlags(): Option[] {
  return [
    flag(
      '--memory-limit <size>',
      "the most memory of a node (default: its share of the machine's)",
    ).argParser(byteSize),
    flag('--spill-dir <dir>', 'where nodes put what does not fit (default: the temporary folder)'),
    flag(
      '--spill-limit <size>',
      'the most that a node keeps there (default: 80% of what is free)',
    ).argParser(byteSize),
  ];
}

/** Reads `--slices` and `memoryFlags`. */
export function nodeOptionsOf(command: Command): NodeOptions {
  const { slices, memoryLimit, spillDir, spillLimit } = command.opts();
  return { slices, memoryLimitBytes: memoryLimit, spillDir, spillLimitBytes: spillLimit };
}

export function clusterFlags({ leastNodes, data }: { leastNodes: number; data?: string }) {
  return [
    flag('--nodes <n>', 'compute nodes to start').argParser(wholeNumber(leastNodes, 64)).default(1),
    flag('--slices <n>', 'worker threads of each node (default: its share of the cores)').argParser(
      wholeNumber(1, 256),
    ),
    flag('--data <dir>', 'where the warehouse is kept: a folder, or s3://BUCKET/PREFIX').default(
      data,
    ),
    ...memoryFlags(),
    flag(
      '--history-limit <n>',
      'the most statements that the history keeps (default: 1000)',
    ).argParser(wholeNumber(0, 100_000)),
    flag(
      '--history-size <size>',
      'the most that they may take, with their profiles (default: 32MiB)',
    ).argParser(byteSize),
  ];
}

export function historyOf(command: Command): HistoryOptions {
  const { historyLimit, historySize } = command.opts();
  return { statements: historyLimit, bytes: historySize };
}

export function logFlags(): Option[] {
  return [
    flag('--log-level <level>', 'the least to log on standard error (default: warn)').choices(
      LOG_LEVELS,
    ),
    flag('--log-format <format>', 'how to log (default: json with --log-level, else text)').choices(
      LOG_FORMATS,
    ),
  ];
}

/** Reads `logFlags`. Without them, warnings are plain lines for whoever started the command. */
export function logOptionsOf(command: Command): LogOptions {
  const { logLevel, logFormat } = command.opts();
  return { level: logLevel ?? 'warn', format: logFormat ?? (logLevel ? 'json' : 'text') };
}

export function connectFlags(): Option[] {
  return [
    flag('--connect <url>', 'use the leader at grpc://HOST:PORT instead of a local cluster'),
    flag('--user <name>', 'who to log in as, with the password in SHOAL_PASSWORD (default: admin)'),
    flag('--tls-ca <file>', "use TLS, and believe this authority about the leader's certificate"),
    ...clusterFlags({ leastNodes: 0 }),
  ];
}

export function listenFlags(port: number): Option[] {
  return [
    flag('--host <host>', 'the address to listen on').default('127.0.0.1'),
    flag('--port <port>', 'the port to listen on; 0 picks a free one')
      .argParser(wholeNumber(0, 65_535))
      .default(port),
    flag('--advertise <host>', 'the host at which others reach its nodes (default: --host)'),
    flag('--tls-cert <file>', 'take TLS alone, with this certificate'),
    flag('--tls-key <file>', 'the key of --tls-cert'),
    flag('--tls-ca <file>', "the authority of the other processes' certificates"),
  ];
}

export function workloadFlags(): Option[] {
  return [
    flag('--queue-limit <n>', 'the most queries that may wait for memory (default: 100)').argParser(
      wholeNumber(0, 100_000),
    ),
    flag('--set <name=value>', 'the default of a setting; may be repeated').argParser(withSetting),
  ];
}

function withSetting(text: string, earlier: ReadonlyMap<string, string> = new Map()) {
  const [, name, value] = /^\s*([\w.]+)\s*=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be like statement_timeout=30s.');
  return new Map(earlier).set(name, value.trim());
}

/** Reads `connectFlags`. Between a leader and a local cluster, typed flags outrank variables. */
export function targetOf(command: Command): Target {
  const { connect, nodes, data, user, tlsCa } = command.opts();
  const isTyped = (name: string) => command.getOptionValueSource(name) === 'cli';
  const local = clusterFlags({ leastNodes: 0 });
  const localFlag = local.find((option) => isTyped(option.attributeName()))?.name();
  if (localFlag && isTyped('connect')) {
    const message = `--${localFlag} describes a local cluster, so it cannot go with --connect`;
    throw new ShoalError('invalidParameterValue', message);
  }
  if (connect !== undefined && !localFlag) return { url: connect, user, tlsCa };
  if (nodes === 0) {
    throw new ShoalError('invalidParameterValue', 'a local cluster needs --nodes of 1 or more');
  }
  return { ...nodeOptionsOf(command), nodes, dataDir: data, history: historyOf(command), user };
}
