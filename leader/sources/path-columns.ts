import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type SqlType, VARCHAR } from '../../shared/types/sql-type.ts';
import { hivePartitions, type PartitionColumn } from './hive-partitions.ts';
import type { ReadOptions } from './read-options.ts';

interface NamedColumn {
  readonly name: string;
  readonly type: SqlType;
}

function twinOf(columns: readonly NamedColumn[], name: string): NamedColumn | undefined {
  return (
    columns.find((column) => column.name === name) ??
    columns.find((column) => column.name.toLowerCase() === name.toLowerCase())
  );
}

/**
 * The columns that files of any format get from their paths: `filename`, then hive partitions. A
 * partition that stands in for one of the `stored` columns has exactly that column's name.
 */
export function pathColumns(
  paths: readonly string[],
  stored: readonly NamedColumn[],
  { filename, hivePartitioning, partitionTypes = [] }: ReadOptions,
): PartitionColumn[] {
  const typed = [...stored, ...partitionTypes];
  const found =
    hivePartitioning === false
      ? []
      : hivePartitions(paths, hivePartitioning === true, (name) => twinOf(typed, name)?.type);
  const partitions = found.map((column) => ({
    ...column,
    name: twinOf(stored, column.name)?.name ?? column.name,
  }));
  if (filename === undefined) return partitions;
  if (twinOf([...stored, ...partitions], filename)) {
    throw new ShoalError('duplicateColumn', `"${paths[0]}" already has a column "${filename}"`, {
      hint: "Give the paths' column another name, as in filename = 'source_file'.",
    });
  }
  return [{ name: filename, type: VARCHAR, values: paths }, ...partitions];
}
