import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { condaPython } from './conda.ts';
import { tempDir } from './temp.ts';

export function pyicebergPython(): string {
  return condaPython('iceberg', ['pyiceberg', 'sqlalchemy', 'pyarrow'], 'SHOAL_ICEBERG_PYTHON');
}

/** Runs a Python script that can import pyiceberg, with `args` in `sys.argv`. Gives what it prints. */
export async function runPyiceberg(script: string, args: readonly string[] = [], cwd?: string) {
  const python = pyicebergPython();
  const env = { ...process.env, AWS_EC2_METADATA_DISABLED: 'true' };
  return (await promisify(execFile)(python, ['-c', script, ...args], { cwd, env })).stdout;
}

export interface PyicebergScan {
  /** The path of a metadata file. */
  readonly location: string;
  /** In pyiceberg's syntax. It prunes by the table's partitions and metrics. */
  readonly filter?: string;
  readonly snapshotId?: string;
  /** Such as `s3.endpoint`, `s3.region`, `s3.access-key-id` and `s3.secret-access-key`. */
  readonly properties?: Record<string, string>;
}

const EXPORT = `
import json, sys
import pyarrow.parquet as pq
from pyiceberg.table import StaticTable
for job in json.loads(sys.argv[1]):
    table = StaticTable.from_metadata(job['location'], job.get('properties', {}))
    snapshot = int(job['snapshotId']) if 'snapshotId' in job else None
    scan = table.scan(row_filter=job.get('filter', 'true'), snapshot_id=snapshot)
    pq.write_table(scan.to_arrow(), job['output'])
`;

/** The rows that pyiceberg reads, as one Parquet file for each scan, for DuckDB to query. */
export async function readWithPyiceberg(scans: readonly PyicebergScan[], cwd?: string) {
  const folder = tempDir();
  const jobs = scans.map((scan, index) => ({ ...scan, output: join(folder, `${index}.parquet`) }));
  await runPyiceberg(EXPORT, [JSON.stringify(jobs)], cwd);
  return jobs.map(({ output }) => output);
}
