// From what the nodes report of bad rows to what the user is told.

import { quoted } from '../../../shared/errors/data-errors.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { findLines } from '../../../shared/formats/text/find-lines.ts';
import { unpack } from '../../../shared/formats/text/unpack.ts';
import type { Access } from '../../../shared/storage/storage.ts';
import { storageFor } from '../../../shared/storage/storage-for.ts';
import type { BadRow } from '../../../shared/task/bad-row.ts';
import { typeName } from '../../../shared/types/sql-type.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import type { LoadError } from './load-errors.ts';
import type { LoadedFile } from './text-source.ts';

export function describeColumn({ name, type, length, padded }: ColumnDefinition) {
  return { name, type: padded ? 'CHAR' : typeName(type), length };
}

/** In the order of the files, and within each. */
export function inOrder(rows: readonly BadRow[], files: readonly LoadedFile[]): BadRow[] {
  const ranks = new Map(files.map(({ path }, rank) => [path, rank]));
  const rankOf = ({ path }: BadRow) => ranks.get(path) ?? 0;
  return rows.toSorted((a, b) => rankOf(a) - rankOf(b) || a.at - b.at);
}

/** It reads each file again, as far as its last bad row, to count the lines. `rows` are in order. */
export async function locateRows(
  rows: readonly BadRow[],
  files: readonly LoadedFile[],
  access: Access,
): Promise<LoadError[]> {
  const errors: LoadError[] = [];
  for (const file of new Map(files.map((each) => [each.path, each])).values()) {
    const own = rows.filter(({ path }) => path === file.path);
    if (own.length === 0) continue;
    const text = unpack(storageFor(file.path, access), file);
    const lines = await findLines(
      text,
      own.map(({ at }) => at),
    );
    for (const [index, { field, value, condition, message }] of own.entries()) {
      // A field too many is laid to the last column.
      const column = field === undefined ? undefined : (file.columns[field] ?? file.columns.at(-1));
      errors.push({
        file: file.path,
        line: lines[index].number,
        column: column && describeColumn(column),
        position: field === undefined ? undefined : field + 1,
        rawLine: lines[index].text,
        value,
        condition,
        reason: message,
      });
    }
  }
  return errors;
}

function remedyFor(error: LoadError): string | undefined {
  const { condition, column, reason, line, rawLine, value } = error;
  if (line === 1 && rawLine?.includes('\0')) {
    return 'The file is not text. GZIP and ZSTD unpack one, and FORMAT AS PARQUET reads one.';
  }
  if (
    rawLine !== undefined &&
    column &&
    value?.trim().toLowerCase() === column.name.toLowerCase()
  ) {
    return `If this line is the header, IGNOREHEADER ${line} passes over it.`;
  }
  if (condition === 'stringDataRightTruncation') return 'TRUNCATECOLUMNS cuts such values.';
  if (condition === 'characterNotInRepertoire') return 'See ENCODING, GZIP and ACCEPTINVCHARS.';
  if (reason.includes('fields, but found')) return 'See DELIMITER, CSV, ESCAPE and FILLRECORD.';
  if (condition === 'notNullViolation' || !/^(?:DATE|TIMESTAMP)/.test(column?.type ?? '')) {
    return undefined;
  }
  return `${column?.type === 'DATE' ? 'DATEFORMAT' : 'TIMEFORMAT'} gives the spelling.`;
}

/** `note` says why this row ended the load, if it was not the first. */
export function loadFailure(error: LoadError, unit: 'line' | 'row', note?: string): ShoalError {
  const { file, line, column, value, rawLine, condition, reason } = error;
  const place = `file "${file}", ${unit} ${line}${column ? `, column "${column.name}"` : ''}`;
  const record = value === undefined && rawLine ? `, in ${quoted(rawLine)}` : '';
  const remedy = remedyFor(error);
  const hint = [note, remedy, 'Nothing was loaded; see stl_load_errors.'].filter(Boolean).join(' ');
  return new ShoalError(condition, `${place}: ${reason}${record}`, { hint });
}
