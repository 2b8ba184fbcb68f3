import type { Field, LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { ColumnOrigin } from '../../../shared/formats/parquet/table-spec.ts';
import { estimatesOf } from '../../../shared/statistics/table-sketch.ts';
import { BIGINT, INTEGER } from '../../../shared/types/sql-type.ts';
import { DEFAULT_SCHEMA, type TableDefinition } from '../../catalog/objects.ts';
import { bucketColumn, fieldsOf } from '../../catalog/stored-columns.ts';
import type {
  ColumnStatistics,
  SourceColumn,
  StoredDistribution,
  TableSource,
} from '../../plan/table-source.ts';
import type { TableLayout } from '../../profile/document.ts';
import type { TableContents } from '../../tables/table-change.ts';
import { FileSet } from './file-set.ts';
import { planFileScan } from './plan-scan.ts';
import { tableLayout } from './table-layout.ts';

/** What is derived from one state of a table under one definition. */
interface Prepared {
  readonly table: TableDefinition;
  readonly distribution: StoredDistribution | undefined;
  readonly fields: readonly Field[];
  readonly estimates: Map<Field, ColumnStatistics>;
  files: FileSet;
  layout?: TableLayout;
}

const prepared = new WeakMap<TableContents, Prepared>();

/** The files of a snapshot from before the DISTKEY was changed lie in other buckets. */
function distributionOf(
  table: TableDefinition,
  files: readonly LiveFile[],
  bucketCount: number,
): StoredDistribution | undefined {
  if (table.distribution.style === 'all') return { style: 'all' };
  const key = bucketColumn(table);
  if (!key) return undefined;
  const isBucketed = ({ partition: [part] }: LiveFile) =>
    part?.sourceId === key.id &&
    part.transform.kind === 'bucket' &&
    part.transform.count === bucketCount;
  if (!files.every((file) => file.content !== 'data' || isBucketed(file))) return undefined;
  return { style: 'key', field: table.columns.indexOf(key), bucketCount };
}

function prepare(table: TableDefinition, contents: TableContents, bucketCount: number): Prepared {
  const known = prepared.get(contents);
  if (known?.table === table) return Object.assign(known, { files: known.files.current() });
  const distribution = distributionOf(table, contents.files, bucketCount);
  const files = new FileSet(contents.files, { isBucketed: distribution?.style === 'key' });
  const made = {
    table,
    distribution,
    fields: fieldsOf(table.columns),
    estimates: new Map(),
    files,
  };
  prepared.set(contents, made);
  return made;
}

function rowIdColumns({ files }: TableContents): SourceColumn[] {
  const below = (count: number) => ({ min: 0n, max: BigInt(Math.max(count - 1, 0)), nullCount: 0 });
  const mostRows = files.reduce((most, { rows }) => Math.max(most, rows), 0);
  return [
    { name: '$file', type: INTEGER, statistics: below(files.length) },
    { name: '$position', type: BIGINT, statistics: below(mostRows) },
  ];
}

/**
 * One state of one of Shoal's tables. With `rowIds`, two more columns follow the table's: the index
 * of each row's file in `contents.files`, and the row's position there.
 */
export function warehouseSource(
  table: TableDefinition,
  contents: TableContents,
  { bucketCount, rowIds }: { readonly bucketCount: number; readonly rowIds?: boolean },
): TableSource {
  const state = prepare(table, contents, bucketCount);
  const { fields, estimates, distribution } = state;
  const { sketch } = contents;
  // Statistics cost a pass over the files, so only the columns that a query uses get them.
  const columns = fields.map((field) => ({
    name: field.name,
    type: field.type,
    get statistics() {
      if (sketch && !estimates.has(field)) estimates.set(field, estimatesOf(sketch, field));
      return { ...state.files.statisticsOf(field), ...estimates.get(field) };
    },
  }));
  const origins: readonly ColumnOrigin[] = [...fields, 'fileIndex', 'position'];
  return {
    name: table.schema === DEFAULT_SCHEMA ? table.name : `${table.schema}.${table.name}`,
    rowCount: state.files.rowCount,
    columns: rowIds ? [...columns, ...rowIdColumns(contents)] : columns,
    distribution,
    version: rowIds ? undefined : state.files,
    meanFileBytes: () => state.files.meanFileBytes,
    layout: () => (state.layout ??= tableLayout(table, state.files, sketch)),
    planScan: (request) => planFileScan(state.files, { origins, keyFields: [] }, request),
    distrust(path) {
      state.files = state.files.distrust(path);
    },
  };
}
