import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import { sameType, typeName } from '../../../shared/types/sql-type.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import { isCastable } from '../../functions/type-rules.ts';
import type { StatementContext } from '../context.ts';
import { type Feed, fieldsByName } from './feed.ts';

/** By position, as in Redshift. Where the numbers differ, by name, and Hive folders count too. */
export async function openParquetSource(
  paths: readonly string[],
  columns: readonly ColumnDefinition[],
  { files, access }: StatementContext,
): Promise<Feed> {
  const partitionTypes = columns.map(({ name, type }) => ({ name, type }));
  const open = (options: Map<string, bigint>) =>
    files.open({
      function: 'read_parquet',
      paths,
      options,
      useCache: true,
      access,
      partitionTypes,
    });
  const stored = await open(new Map([['hive_partitioning', 0n]]));
  const path = publicPath(paths[0]);
  const count = stored.columns.length;
  const table = count === columns.length ? stored : await open(new Map());
  const fields = count === columns.length ? [...columns.keys()] : fieldsByName(table, columns);
  for (const [at, { name, type }] of columns.entries()) {
    if (fields[at] < 0) {
      const message = `file "${path}" has ${count} columns where ${columns.length} are loaded, and none is named "${name}"`;
      const hint = 'List the columns that it has, as in COPY t (a, b) FROM.';
      throw new ShoalError('badCopyFileFormat', message, { hint });
    }
    const from = table.columns[fields[at]];
    if (sameType(from.type, type) || isCastable(from.type, type)) continue;
    const message = `file "${path}": its column "${from.name}" is ${typeName(from.type)}, which does not fit column "${name}" of type ${typeName(type)}`;
    throw new ShoalError('datatypeMismatch', message);
  }
  return { table, fields, screened: [] };
}
