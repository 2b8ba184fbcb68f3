// Compiled code does not know which row it fails on. So after such a failure the leader looks at the
// columns that could have caused it, a row group at a time.

import { quoted } from '../../../shared/errors/data-errors.ts';
import { type Condition, ShoalError } from '../../../shared/errors/shoal-error.ts';
import { readFooter } from '../../../shared/formats/parquet/read-footer.ts';
import { isParquetScan } from '../../../shared/formats/parquet/scan-spec.ts';
import { NULL_REFUSAL, tooLongRefusal } from '../../../shared/formats/text/screen-columns.ts';
import { openFile } from '../../../shared/storage/open-file.ts';
import type { ListedFile } from '../../../shared/storage/storage.ts';
import type { Datum } from '../../../shared/types/datum.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { parseDatum } from '../../../shared/types/parse.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import {
  decimal,
  isInteger,
  isNumeric,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  sameType,
  typeName,
} from '../../../shared/types/sql-type.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import { scanOf } from '../../bind/relation.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import type { TableSource } from '../../plan/table-source.ts';
import { execute } from '../../schedule/execute.ts';
import type { StatementContext } from '../context.ts';
import { describeColumn } from './bad-rows.ts';
import type { Feed } from './feed.ts';
import type { LoadError } from './load-errors.ts';

/** Why a value is bad, if it is. */
type Check = (value: Datum) => string | undefined;

function castCheck(from: SqlType, to: SqlType): Check {
  const range = isInteger(to) && isNumeric(from) ? rangeOfType(to) : undefined;
  const fits = (value: NonNullable<Datum>) => {
    // A cast rounds to an integer, which the text of one may not need.
    const via = range ? decimal(MAX_DECIMAL_PRECISION, 0) : to;
    try {
      const cast = range && isInteger(from) ? value : parseDatum(formatDatum(value, from), via);
      return !range || (typeof cast === 'bigint' && cast >= range.min && cast <= range.max);
    } catch (error) {
      if (error instanceof ShoalError) return false;
      throw error;
    }
  };
  return (value) =>
    value === null || fits(value)
      ? undefined
      : `${quoted(formatDatum(value, from))} does not fit ${typeName(to)}`;
}

/** Undefined if the column cannot fail in that way. */
function checkFor(
  condition: Condition,
  from: SqlType,
  column: ColumnDefinition,
): Check | undefined {
  const { type, required, length } = column;
  if (condition === 'notNullViolation') {
    return required ? (value) => (value === null ? NULL_REFUSAL : undefined) : undefined;
  }
  if (condition === 'stringDataRightTruncation') {
    if (length === undefined) return undefined;
    return (value) => {
      const text = value === null ? '' : formatDatum(value, from);
      const isLong = text.length > length && [...text].slice(length).some((it) => it !== ' ');
      return isLong ? tooLongRefusal(text, length) : undefined;
    };
  }
  const isParsed = from.kind === 'varchar' || (isNumeric(from) && isNumeric(type));
  return isParsed && !sameType(from, type) ? castCheck(from, type) : undefined;
}

/** It is one morsel, so its rows come in order. */
function rowGroupOf(table: TableSource, path: string, rowGroup: number): TableSource {
  return {
    ...table,
    planScan(request) {
      const { spec, counters } = table.planScan(request);
      const found = isParquetScan(spec) && spec.splits.find(({ file }) => file.path === path);
      const splits = found ? [{ ...found, id: `${path}#0.${rowGroup}`, rowGroup }] : [];
      return { spec: { ...spec, splits }, counters };
    },
  };
}

/** The first row that fails with this condition, if it can be found. */
export async function findBadRow(
  condition: Condition,
  { table, fields }: Feed,
  files: readonly ListedFile[],
  columns: readonly ColumnDefinition[],
  context: StatementContext,
): Promise<LoadError | undefined> {
  const suspects = columns.flatMap((column, at) => {
    const from = table.columns[fields[at]].type;
    const check = checkFor(condition, from, column);
    return check ? [{ column, field: fields[at], from, check }] : [];
  });
  for (const file of suspects.length > 0 ? files : []) {
    const { rowGroups } = await readFooter(openFile(file, context.access));
    for (const [rowGroup, { firstRow }] of rowGroups.entries()) {
      const { plan, output } = scanOf(rowGroupOf(table, file.path, rowGroup), context.ids);
      const query = context.optimize({ plan, output: suspects.map(({ field }) => output[field]) });
      let line = firstRow + 1;
      for await (const batch of execute(query, context.execution).batches) {
        for (let row = 0; row < batch.rows; row++, line++) {
          for (const [at, { column, field, from, check }] of suspects.entries()) {
            const datum = readDatum(batch.columns[at], row, from);
            const reason = check(datum);
            if (!reason) continue;
            const value = datum === null ? undefined : formatDatum(datum, from).slice(0, 1024);
            const place = { file: file.path, line, column: describeColumn(column) };
            return { ...place, position: field + 1, value, condition, reason };
          }
        }
      }
    }
  }
  return undefined;
}
