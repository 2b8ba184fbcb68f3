import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { parseBoolean } from '../../shared/types/parse.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';

/** A constant, a list such as ['a', 'b'], or a struct such as {'a': 'INTEGER'}. */
export type OptionValue = Datum | OptionValue[] | Map<string, OptionValue>;
export type Options = ReadonlyMap<string, OptionValue>;

/** Equal for equal options. */
export function optionsKey(options: Options): string {
  return JSON.stringify(options, (_, value) => {
    if (value instanceof Map) return { entries: [...value] };
    return typeof value === 'bigint' ? { digits: `${value}` } : value;
  });
}

/** The options that every format has: how several files become one table. */
export interface ReadOptions {
  /** The name of a column that holds each row's path, if there is to be one. */
  readonly filename: string | undefined;
  /** Undefined to detect it. */
  readonly hivePartitioning: boolean | undefined;
  readonly unionByName: boolean;
  /** Of a load: the types that Hive folders are read as, in place of inferred ones. */
  readonly partitionTypes?: readonly { readonly name: string; readonly type: SqlType }[];
}

const COMMON_NAMES = ['filename', 'hive_partitioning', 'union_by_name'];

export function booleanOption(options: Options, name: string): boolean | undefined {
  const value = options.get(name);
  if (value === undefined) return undefined;
  if (value === 0n || value === 1n) return value === 1n;
  if (typeof value === 'string') return parseBoolean(value);
  throw new ShoalError('invalidParameterValue', `${name} must be true or false`);
}

function filenameOption(options: Options): string | undefined {
  const value = options.get('filename');
  if (typeof value === 'string' && value !== '') return value;
  return booleanOption(options, 'filename') ? 'filename' : undefined;
}

export function checkOptionNames(options: Options, reader: string, names: readonly string[]): void {
  for (const name of options.keys()) {
    if (names.includes(name)) continue;
    throw new ShoalError('invalidParameterValue', `${reader} has no option "${name}"`, {
      hint: didYouMean(name, names) ?? `Its options are: ${names.join(', ')}.`,
    });
  }
}

/** Refuses any option that is neither common nor among the `ownNames` of the function `reader`. */
export function parseReadOptions(
  options: Options,
  reader = 'read_parquet',
  ownNames: readonly string[] = [],
): ReadOptions {
  checkOptionNames(options, reader, [...ownNames, ...COMMON_NAMES]);
  return {
    filename: filenameOption(options),
    hivePartitioning: booleanOption(options, 'hive_partitioning'),
    unionByName: booleanOption(options, 'union_by_name') ?? false,
  };
}
