import { mapBounded } from '../../../shared/storage/concurrently.ts';
import { BIGINT, decimal, INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import { DATABASE, type TableDefinition } from '../../catalog/objects.ts';
import { isData, sumBytes, sumRows } from '../../tables/live-files.ts';
import { unsortedRows } from '../../tables/sortedness.ts';
import { always, type SystemState, systemTable, tableNumber } from './system-table.ts';

const TABLES_AT_ONCE = 16;
const MEGABYTE = 1024 * 1024;

type Info = Awaited<ReturnType<typeof tableInfos>>[number];

function tableInfos({ transaction, rights }: SystemState) {
  const tables = transaction.catalog.all('table').filter((table) => rights.has('select', table));
  return mapBounded(tables, TABLES_AT_ONCE, async (table) => {
    const { files, metadataLocation, sketch } = await transaction.contents(table);
    const data = files.filter(isData);
    const deletes = files.filter((file) => !isData(file));
    const { bucketCount } = transaction;
    return { table, files, data, deletes, metadataLocation, sketch, bucketCount };
  });
}

function columnName(table: TableDefinition, field: number | undefined): string | undefined {
  return table.columns.find(({ id }) => id === field)?.name;
}

function distStyle({ table }: Info): string {
  const { distribution } = table;
  if (distribution.style === 'key') return `KEY(${columnName(table, distribution.column)})`;
  return distribution.style === 'auto' ? 'AUTO(EVEN)' : distribution.style.toUpperCase();
}

/** The rows of the fullest bucket over those of the emptiest, which counts as at least one. */
function skew({ table, data, bucketCount }: Info): number | undefined {
  if (table.distribution.style !== 'key' || data.length === 0) return undefined;
  const buckets = new Array<number>(bucketCount).fill(0);
  for (const { partition, rows } of data) buckets[Number(partition.at(0)?.value ?? 0)] += rows;
  return Math.max(...buckets) / Math.max(Math.min(...buckets), 1);
}

function unsorted({ table, data }: Info): number | undefined {
  if (table.sortKey.length === 0 || data.length === 0) return undefined;
  return (100 * unsortedRows(data, table.sortKey)) / Math.max(sumRows(data), 1);
}

function visibleRows({ data, deletes }: Info): number {
  return Math.max(sumRows(data) - sumRows(deletes), 0);
}

function staleness(info: Info): number {
  const rows = visibleRows(info);
  const analyzed = info.sketch?.rows ?? 0;
  return (100 * Math.abs(rows - analyzed)) / Math.max(rows, analyzed, 1);
}

export const SVV_TABLE_INFO = systemTable('svv_table_info', tableInfos, [
  ['database', VARCHAR, () => DATABASE],
  ['schema', VARCHAR, ({ table }) => table.schema],
  ['table_id', BIGINT, ({ table }) => tableNumber(table.id)],
  ['table', VARCHAR, ({ table }) => table.name],
  ['encoded', VARCHAR, () => 'Y'],
  ['diststyle', VARCHAR, distStyle],
  ['sortkey1', VARCHAR, ({ table }) => columnName(table, table.sortKey.at(0))],
  ['max_varchar', INTEGER, ({ table }) => Math.max(...table.columns.map((c) => c.length ?? 0))],
  ['sortkey_num', INTEGER, ({ table }) => table.sortKey.length],
  ['size', BIGINT, ({ files }) => Math.ceil(sumBytes(files) / MEGABYTE)],
  ['unsorted', decimal(5, 2), unsorted],
  ['tbl_rows', BIGINT, ({ data }) => sumRows(data)],
  ['skew_rows', decimal(19, 2), skew],
  ['estimated_visible_rows', BIGINT, visibleRows],
  ['data_files', INTEGER, ({ data }) => data.length],
  ['delete_files', INTEGER, ({ deletes }) => deletes.length],
  ['metadata_location', VARCHAR, ({ metadataLocation }) => metadataLocation],
  ['stats_off', decimal(5, 2), staleness],
  ...always(decimal(10, 4), null, 'pct_used'),
  ...always(BIGINT, null, 'empty'),
  ...always(decimal(19, 2), null, 'skew_sortkey1'),
]);
