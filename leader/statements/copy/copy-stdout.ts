// COPY TO STDOUT: a query's rows as lines, with values spelt as PostgreSQL's clients read them.

import type { CsvFormat, CsvQuoting } from '../../../shared/task/file-format.ts';
import { formatPostgres } from '../../../shared/types/postgres-text.ts';
import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { readDatum, vectorOf } from '../../../shared/vectors/datums.ts';
import type { Batch } from '../../../shared/vectors/vector.ts';
import { bind } from '../../bind/binder.ts';
import { sessionZone } from '../../functions/session-zone.ts';
import { execute } from '../../schedule/execute.ts';
import type { StatementResult } from '../../session/session.ts';
import type { CopyTo } from '../../sql/ast-copy.ts';
import { unsupported } from '../../sql/errors.ts';
import type { StatementContext } from '../context.ts';
import { needsPostgres } from './copy-stdin.ts';
import { exportFormat } from './export-format.ts';
import { fileForm, formatLabel } from './file-form.ts';
import { CopyOptions } from './options.ts';

const LETTERS: Record<string, string> = {
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
};

export async function copyStdout(
  statement: CopyTo,
  context: StatementContext,
): Promise<StatementResult> {
  const { offset } = statement.path;
  if (!context.client?.readsCopy) throw needsPostgres('STDOUT', offset);
  const options = new CopyOptions(statement);
  const form = fileForm(options, '');
  const format = exportFormat(options, form, statement);
  if (format.kind !== 'csv' || format.compression !== 'none') {
    throw unsupported('COPY TO STDOUT of anything but plain text or CSV', offset);
  }
  options.refuseOthers(`COPY to ${formatLabel(form)}`);
  const query = context.optimize(bind(statement.query, await context.bindContext()).query);
  const { columns, batches, statistics } = execute(query, context.execution);
  const { delimiter, nullText, header } = format;
  const protect = protector(format);
  const names = columns.map(({ name }) => protect(name, true));
  const zone = sessionZone();

  async function* lines(): AsyncIterable<Batch> {
    if (header) yield batchOf([names.join(delimiter)]);
    for await (const batch of batches) {
      const fieldsOf = (row: number) =>
        columns.map(({ type }, at) => {
          const value = readDatum(batch.columns[at], row, type);
          return value === null ? nullText : protect(formatPostgres(value, type, zone));
        });
      yield batchOf(Array.from({ length: batch.rows }, (_, row) => fieldsOf(row).join(delimiter)));
    }
  }
  const copied = { columnCount: columns.length, hasHeader: header };
  return { columns: [{ name: 'line', type: VARCHAR }], batches: lines(), copied, statistics };
}

function batchOf(lines: readonly string[]): Batch {
  return { rows: lines.length, columns: [vectorOf(lines, 'text')] };
}

function protector({
  protection,
  delimiter,
  nullText,
}: CsvFormat): (text: string, isName?: boolean) => string {
  if (protection.kind === 'quoting') return quoter(protection, delimiter, nullText);
  const special = anyOf('\\', ...Object.keys(LETTERS), delimiter);
  return (text) => text.replace(special, (found) => `\\${LETTERS[found] ?? found}`);
}

/** A line of `\.` would end the data. */
function quoter(
  { quote, escape: escaper, quotesAll }: CsvQuoting,
  delimiter: string,
  nullText: string,
) {
  const special = anyOf(delimiter, quote, '\r', '\n');
  const escaped = anyOf(quote, escaper);
  return (text: string, isName = false) =>
    (quotesAll && !isName) || text === nullText || text === '\\.' || text.search(special) >= 0
      ? quote + text.replace(escaped, (found) => escaper + found) + quote
      : text;
}

function anyOf(...texts: string[]): RegExp {
  return new RegExp(
    texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'),
    'g',
  );
}
