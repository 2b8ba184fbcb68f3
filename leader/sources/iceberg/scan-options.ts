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

/** The binder has made a timestamp into microseconds. NULL stands for an option that is left out. */
export function parseIcebergOptions(given: Options): IcebergOptions {
  checkOptionNames(given, 'iceberg_scan', NAMES);
  const options = new Map([...given].filter(([, value]) => value !== null));
  const choices = [...options.keys()].filter((name) => /snapshot|timestamp/.test(name));
  if (choices.length > 1) throw invalid(`iceberg_scan takes ${choices.join(' or ')}, not both`);
  const whole = (name: string | undefined) => {
    const value = name === undefined ? undefined : options.get(name);
    if (value === undefined || typeof value === 'bigint') return value;
    if (typeof value === 'string' && /^-?\d{1,20}$/.test(value.trim())) return BigInt(value);
    throw invalid(`${name} must be a whole number`);
  };
  const version = options.get('version');
  if (typeof version === 'object' || typeof version === 'number') {
    throw invalid("version must be a metadata file's number or name");
  }
  return {
    allowMovedPaths: booleanOption(options, 'allow_moved_paths') ?? false,
    version: version?.toString(),
    snapshotId: whole(choices.find((name) => name.endsWith('id'))),
    timestampMicros: whole(choices.find((name) => name.endsWith('timestamp'))),
  };
}
