import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { splitStatements } from '../../sql/split.ts';
import { exitOnSignals } from '../exit.ts';
import { inFile, readText } from '../input.ts';
import { print } from '../output.ts';
import { openTarget, type Target } from '../target.ts';
import { measure } from './measure.ts';
import { type FileReport, reportAsJson, reportAsTable } from './report.ts';
import { NO_PARAMETERS, type ParameterLists, parameterListsOf } from './run-parameters.ts';
import { timedRun } from './timed-run.ts';

interface BenchOptions {
  readonly setup?: string;
  readonly params?: string;
  readonly runs: number;
  readonly format: 'table' | 'json';
}

/** `shoal bench`. Every file is read before anything runs. */
export async function runBench(
  target: Target,
  files: readonly string[],
  { setup, params, runs, format }: BenchOptions,
): Promise<void> {
  exitOnSignals();
  const scripts = await Promise.all(files.map(readQueries));
  const lists = await readParameters(params, files);
  const setupStatements = setup ? splitStatements(await readText(setup)) : [];

  const connection = await openTarget(target);
  if (setup) await inFile(setup, () => timedRun(connection, setupStatements));
  const reports: FileReport[] = [];
  try {
    for (const [at, file] of files.entries()) {
      const measured = await inFile(file, () => measure(connection, scripts[at], lists[at], runs));
      reports.push({ file, ...measured });
    }
  } finally {
    // A failure should not cost the times already taken.
    if (reports.length > 0)
      await print((format === 'json' ? reportAsJson : reportAsTable)(reports));
  }
}

async function readQueries(file: string): Promise<string[]> {
  const statements = splitStatements(await readText(file));
  if (statements.length > 0) return statements;
  throw new ShoalError('invalidParameterValue', `"${file}" has no statement to time`);
}

async function readParameters(
  path: string | undefined,
  files: readonly string[],
): Promise<ParameterLists[]> {
  if (path === undefined) return files.map(() => NO_PARAMETERS);
  const json = await readText(path);
  return inFile(path, async () => parameterListsOf(json, files));
}
