import type { DatabaseScanSpec, RemoteRead } from '../../../shared/formats/database/scan-spec.ts';
import { selectFor } from '../../../shared/formats/database/select.ts';
import type { RemoteAddress, RemoteTable } from '../../../shared/remote/remote.ts';
import type { ScanPlan, ScanRequest, TableSource } from '../../plan/table-source.ts';
import { toCondition } from './to-condition.ts';

/** To fetch a large table that was taken for a small one costs more than the opposite mistake. */
const UNKNOWN_ROWS = 1_000_000;

/** Its statistics have no bounds and no NULL counts: code would rest on those, and rows change. */
export function databaseSource(address: RemoteAddress, table: RemoteTable): TableSource {
  const name = `${address.label}.${table.schema}.${table.name}`;
  const rowCount = table.rowEstimate ?? UNKNOWN_ROWS;

  function planScan(request: ScanRequest): ScanPlan {
    const { columns, keyed } = request;
    const read = readOf(table, request);
    const splits = [{ id: name, weight: rowCount }];
    const spec: DatabaseScanSpec = { format: 'database', columns, splits, address, read };
    const { sql } = selectFor(address.type, read);
    const keys = keyed.map((at) => read.columns[at]).filter(({ key, exact }) => key ?? exact);
    const note =
      keys.length > 0
        ? `, with the join's keys for ${keys.map((it) => it.name).join(' and ')}`
        : '';
    return { spec, counters: {}, query: sql + note };
  }

  return {
    name,
    rowCount,
    columns: table.columns.map(({ name, type, distinctValues }) => ({
      name,
      type,
      statistics: { distinctCount: distinctValues },
    })),
    isRemote: true,
    planScan,
    distrust() {},
  };
}

function readOf(table: RemoteTable, { columns, filters, keyed, first }: ScanRequest): RemoteRead {
  const places = new Map(columns.map(({ id }, place) => [id, place]));
  const order = first?.order.map((key) => ({ ...key, column: places.get(key.column) ?? -1 })) ?? [];
  const mayLimit = first && keyed.length === 0 && order.every(({ column }) => column >= 0);
  return {
    schema: table.schema,
    table: table.name,
    columns: columns.map(({ field }) => table.columns[field]),
    filter: { kind: 'and', args: filters.map((filter) => toCondition(filter, places)) },
    first: mayLimit ? { rows: first.rows, order } : undefined,
  };
}
