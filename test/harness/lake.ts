import { join } from 'node:path';
import type { Oracle } from './duckdb.ts';
import { tempDir } from './temp.ts';

export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;
export const quoteName = (name: string) => `"${name.replaceAll('"', '""')}"`;

export interface Layout {
  readonly files: number;
  /** More options for DuckDB's COPY. */
  readonly options?: readonly string[];
}

/**
 * Writes one of the oracle's tables as Parquet, cut into files of equal length so that its rows
 * spread over nodes. Gives the statement that shows those files to Shoal under the table's name.
 */
export async function exportTable(
  oracle: Oracle,
  table: string,
  { files, options = [] }: Layout = { files: 3 },
): Promise<string> {
  const folder = tempDir();
  const name = quoteName(table);
  const columns = await oracle.rows(`DESCRIBE ${name}`);
  // Parquet's own intervals have neither signs nor microseconds.
  const intervals = columns.filter(([, type]) => type === 'INTERVAL').map(([column]) => column);
  const selectList = (intervalsAs: string) =>
    intervals.length === 0
      ? '*'
      : columns.map(([column]) => {
          const quoted = quoteName(String(column));
          return intervals.includes(column) ? `${quoted}::${intervalsAs} AS ${quoted}` : quoted;
        });

  for (let file = 0; file < files; file++) {
    const part = `rowid * ${files} / (SELECT count(*) FROM ${name}) = ${file}`;
    await oracle.run(
      `COPY (SELECT ${selectList('VARCHAR')} FROM ${name} WHERE ${part} ORDER BY rowid)
       TO ${quoteText(join(folder, `${file}.parquet`))} (${['ROW_GROUP_SIZE 2048', ...options]})`,
    );
  }
  const glob = quoteText(join(folder, '*.parquet'));
  return `CREATE OR REPLACE VIEW ${name} AS SELECT ${selectList('INTERVAL')} FROM ${glob}`;
}
