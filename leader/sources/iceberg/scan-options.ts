import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { booleanOption, checkOptionNames, type Options } from '../read-options.ts';

export interface IcebergOptions {
  readonly allowMovedPaths: boolean;
  /** Takes the place of the version hint; `?` is the newest, whatever the hint says. */
  readonly version: string | undefined;
  readonly snapshotId: bigint | undefined;
  readonly timestampMicros: bigint | undefined;
}

const NAMES = [
  'allow_moved_paths',
  'snapshot_id',
  'timestamp',
  'version',
  'snapshot_from_id',
  'snapshot_from_timestamp',
  // DuckDB has to be told of gzip. Here a file's bytes tell.
  'metadata_compression_codec',
];

function invalid(message: string): ShoalError {
  return new ShoalError('invalidParameterValue', message);
}

/** The binder has made an id text, and a timestamp microseconds. NULL leaves an option out. */
export function parseIcebergOptions(given: Options): IcebergOptions {
  checkOptionNames(given, 'iceberg_scan', NAMES);
  const options = new Map([...given].filter(([, value]) => value !== null));
  const choices = [...options.keys()].filter((name) => /snapshot|timestamp/.test(name));
  if (choices.length > 1) throw invalid(`iceberg_scan takes ${choices.join(' or ')}, not both`);
  const [choice = ''] = choices;
  const value = options.get(choice);
  if (typeof value === 'string' && !/^-?\d{1,19}$/.test(value.trim())) {
    throw invalid(`${choice} must be a whole number of 64 bits`);
  }
  return {
    allowMovedPaths: booleanOption(options, 'allow_moved_paths') ?? false,
    version: options.get('version')?.toString(),
    snapshotId: typeof value === 'string' ? BigInt(value) : undefined,
    timestampMicros: typeof value === 'bigint' ? value : undefined,
  };
}
