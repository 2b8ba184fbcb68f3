import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { parseBoolean } from '../../shared/types/parse.ts';

export interface ReadOptions {
  /** Undefined to detect it. */
  readonly hivePartitioning: boolean | undefined;
}

const NAMES = ['hive_partitioning'];

function booleanOption(options: ReadonlyMap<string, Datum>, name: string): boolean | undefined {
  const value = options.get(name);
  if (value === undefined) return undefined;
  if (value === 0n || value === 1n) return value === 1n;
  if (typeof value === 'string') return parseBoolean(value);
  throw new ShoalError('invalidParameterValue', `${name} must be true or false`);
}

export function parseReadOptions(options: ReadonlyMap<string, Datum>): ReadOptions {
  for (const name of options.keys()) {
    if (NAMES.includes(name)) continue;
    throw new ShoalError('invalidParameterValue', `read_parquet has no option "${name}"`, {
      hint: didYouMean(name, NAMES) ?? `Its options are: ${NAMES.join(', ')}.`,
    });
  }
  return { hivePartitioning: booleanOption(options, 'hive_partitioning') };
}
