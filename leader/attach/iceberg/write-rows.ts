// Has the nodes write a statement's rows as data files of a catalog's table.

import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { allFields } from '../../../shared/formats/iceberg/fields.ts';
import type { PartitionSpec } from '../../../shared/formats/iceberg/metadata.ts';
import type { ContentFile, Field } from '../../../shared/formats/iceberg/model.ts';
import type { ParquetFormat } from '../../../shared/task/file-format.ts';
import type { WrittenFile } from '../../../shared/task/write-spec.ts';
import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { explainWrite } from '../../explain/explain-write.ts';
import { bindCall } from '../../functions/registry.ts';
import { transformed } from '../../functions/scalar/partition-transforms.ts';
import { extend, newItem } from '../../optimize/build-plan.ts';
import { columnRef, literal } from '../../plan/build-expr.ts';
import type { Column, Expr } from '../../plan/expr.ts';
import type { Projection } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import type { InsertTarget, Write } from '../../plan/write.ts';
import type { WriteOutcome } from '../../schedule/write-outcome.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import { storagePath } from '../../sources/iceberg/locations.ts';
import type { StatementContext } from '../../statements/context.ts';
import { touchesWarehouse } from '../../statements/copy/destination.ts';
import { appendQuery } from '../../statements/dml/insert-into.ts';
import { planWrite } from '../../statements/dml/plan-write.ts';
import { writeFiles } from '../../statements/dml/run-write.ts';
import type { InsertedRows } from '../attached-catalog.ts';
import { definitionOf } from './definitions.ts';
import {
  defaultSpec,
  dotted,
  keepsOrder,
  type LoadedTable,
  type SortField,
} from './loaded-table.ts';

const CODECS = new Map<string | undefined, ParquetFormat['codec']>([
  ['zstd', 'zstd'],
  ['gzip', 'gzip'],
  ['uncompressed', 'none'],
]);

/** A partition field or a sort field. */
type Derived = Pick<SortField, 'sourceId' | 'transform'>;

/** The value of a field that is one of `fields`, or lies in a struct among them. */
function fieldValue(
  id: number,
  fields: readonly Field[],
  values: readonly Expr[],
): Expr | undefined {
  const at = fields.findIndex((field) => allFields([field]).some((part) => part.id === id));
  if (at < 0 || fields[at].id === id) return values[at];
  const { type, children } = fields[at];
  if (type.kind !== 'struct') return undefined;
  const parts = children.map(({ name }) => bindCall('[]', [values[at], literal(name, VARCHAR)]));
  return fieldValue(id, children, parts);
}

/** The write of a warehouse table without keys, with the casts and checks of its columns. */
function plainWrite(table: LoadedTable, { binder, query, columns }: InsertedRows, folder: string) {
  const changes = appendQuery(binder, definitionOf(table), query, columns);
  const store = {
    dataFolder: () => folder,
    bucketCount: 0,
    reserveIdentities: () => Promise.reject(new Error('Iceberg has no identity columns')),
  };
  const { write } = planWrite(binder, store, changes);
  const target = defined(
    write.targets.find((each) => each.kind === 'insert'),
    'target of an insert',
  );
  return { query: write.query, target };
}

function planRows(table: LoadedTable, name: string, rows: InsertedRows): Write {
  const { query, target } = plainWrite(table, rows, storagePath(table.dataFolder));
  const { fields } = table.schema;
  const stored = query.output.map(columnRef);
  const values = target.columns.map((id) => stored[query.output.findIndex((it) => it.id === id)]);
  const items: Projection[] = [];
  const derive = ({ sourceId, transform }: Derived): Column => {
    const value = fieldValue(sourceId, fields, values);
    if (!value || transform.kind === 'unknown') {
      const why = value ? 'by a transform that Shoal does not know' : 'by a column that it lacks';
      const message = `cannot write to table "${dotted(table.identifier)}": it is partitioned ${why}`;
      throw new ShoalError('featureNotSupported', message);
    }
    const source = allFields(fields).find(({ id }) => id === sourceId)?.name;
    const label = transform.kind === 'identity' ? `${source}` : `${source}_${transform.kind}`;
    items.push(newItem(label, transformed(value, transform), rows.binder.ids));
    return items[items.length - 1].column;
  };
  const partitionBy = defaultSpec(table).fields.filter(isComputed).map(derive);
  const order = keepsOrder(table)
    ? table.writeOrder.map(({ descending, nullsFirst, ...field }) => ({
        column: derive(field).id,
        descending,
        nullsFirst,
      }))
    : target.order;
  const layout = { fields, format: formatOf(table, target) };
  const plan = extend(query.plan, items);
  return {
    query: { plan, output: outputOf(plan) },
    numberings: [],
    targets: [{ ...target, name, layout, partitionBy, order, gathersStatistics: false }],
  };
}

function formatOf(table: LoadedTable, { layout: { format } }: InsertTarget): ParquetFormat {
  const codec = table.metadata.properties.get('write.parquet.compression-codec')?.toLowerCase();
  const tableOrder = table.metadata.sortOrders.find(
    ({ id }) => id === table.metadata.defaultSortOrderId,
  );
  const queryOrder = format.kind === 'parquet' ? format.sortedBy : [];
  const sortedBy = keepsOrder(table) ? (tableOrder?.sortedBy ?? []) : queryOrder;
  return {
    kind: 'parquet',
    codec: CODECS.get(codec) ?? 'snappy',
    iceberg: true,
    sortedBy,
    indexes: [],
  };
}

/** `void` stands for a field that version 1 has dropped, and is always NULL. */
function isComputed({ transform }: Derived): boolean {
  return transform.kind !== 'void';
}

function dataFile(file: WrittenFile, { fields }: PartitionSpec): ContentFile {
  const { path, size, rows, metrics } = file;
  const computed = fields.filter(isComputed);
  const partition = fields.map((field) => ({
    ...field,
    value: file.partition?.[computed.indexOf(field)] ?? null,
  }));
  return { content: 'data', path, size, rows, metrics, partition, sortedBy: [] };
}

function checkOutside(root: string, table: LoadedTable, name: string): void {
  const folders = [table.dataFolder, table.metadataFolder].map(storagePath);
  const inside = folders.find((folder) => touchesWarehouse(folder, root, false));
  if (inside === undefined) return;
  const message = `table "${name}" keeps its files in "${inside}", among the warehouse's own`;
  const hint = 'Give it a location outside --data, in its catalog.';
  throw new ShoalError('insufficientPrivilege', message, { hint });
}

/** `files` is absent if the write was only explained. `name` is for EXPLAIN. */
export async function writeRows(
  table: LoadedTable,
  name: string,
  rows: InsertedRows,
  context: StatementContext,
): Promise<{ readonly result: StatementResult; readonly files?: ContentFile[] }> {
  checkOutside(context.transaction.home.root, table, name);
  const write = planRows(table, name, rows);
  const filesOf = ({ targets }: WriteOutcome) =>
    targets[0].files.map((file) => dataFile(file, defaultSpec(table)));
  if (rows.mode) {
    const optimized = { ...write, query: context.optimize(write.query) };
    const { result, outcome } = await explainWrite(optimized, rows.mode, context.execution);
    return { result, files: outcome && filesOf(outcome) };
  }
  const outcome = await writeFiles(context, write);
  const rowsAffected = outcome.targets[0].rows;
  const result = { ...NO_RESULT, rowsAffected, statistics: () => outcome.statistics };
  return { result, files: filesOf(outcome) };
}
