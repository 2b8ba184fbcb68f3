import { createRequire } from 'node:module';
import type { Logger } from 'pino';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export const LOG_FORMATS = ['text', 'json'] as const;

export interface LogOptions {
  readonly level: (typeof LOG_LEVELS)[number];
  readonly format: (typeof LOG_FORMATS)[number];
}

type Level = Exclude<LogOptions['level'], 'silent'>;

interface Fields {
  readonly queryId?: number;
  /** What a bug threw, whose stack is logged. */
  readonly err?: unknown;
  readonly [name: string]: unknown;
}

let options: LogOptions = { level: 'warn', format: 'text' };
let name = 'leader';
let logger: Logger | undefined;

export function configureLog(given: LogOptions, role: 'leader' | 'node'): void {
  options = given;
  name = role;
  logger = undefined;
}

/** For a child process to log as this one does. */
export function logOptions(): LogOptions {
  return options;
}

export function isLogged(level: Level): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(options.level);
}

/** All of it goes to standard error. */
export const log = {
  debug: writer('debug'),
  info: writer('info'),
  warn: writer('warn'),
  error: writer('error'),
};

function writer(level: Level) {
  return (message: string, fields: Fields = {}): void => {
    if (!isLogged(level)) return;
    if (options.format === 'json') logger ??= loadPino();
    if (logger) logger[level](fields, message);
    else writeText(message, fields);
  };
}

function writeText(message: string, { err, ...fields }: Fields): void {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  console.error(`shoal: ${message}${pairs.join('')}`);
  if (err !== undefined) console.error(err);
}

/** By `require`, so that the first line is out before a process that is failing exits. */
function loadPino(): Logger {
  const { pino, stdTimeFunctions }: typeof import('pino') = createRequire(import.meta.url)('pino');
  const formatters = { level: (level: string) => ({ level }) };
  // Unlike the stream itself, the console outlives a reader that has gone.
  const destination = { write: (line: string) => console.error(line.trimEnd()) };
  return pino(
    { name, level: 'debug', formatters, timestamp: stdTimeFunctions.isoTime },
    destination,
  );
}
