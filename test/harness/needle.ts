import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { tempDir } from './temp.ts';

export const NEEDLE_FILES = ['keys.parquet', 'people.parquet', 'addresses.parquet'];

/** Twenty keys, and two sorted tables with a page index. `bytes` is the size of all three. */
export function writeNeedleTables(rows: number, pageSize: number) {
  const folder = tempDir();
  const ids = Array.from({ length: rows }, (_, id) => id);
  const homes = ids.map((id) => (id * 104_729) % rows);
  const texts = (prefix: string) => homes.map((home) => `${prefix} number ${home}`);
  const tables = [
    { id: homes.slice(1, 21) },
    { id: ids, name: texts('person'), home: homes },
    { id: ids, street: texts('street') },
  ];
  const sizes = tables.map((columns, at) => {
    const filename = join(folder, NEEDLE_FILES[at]);
    const columnData = Object.entries(columns).map(([name, data]) => {
      const type = typeof data[0] === 'string' ? 'STRING' : 'INT32';
      return { name, type, data, columnIndex: true };
    });
    const layout = { pageSize, rowGroupSize: rows / 2, codec: 'UNCOMPRESSED' };
    parquetWriteFile({ filename, columnData, ...layout });
    return statSync(filename).size;
  });
  return { folder, bytes: sizes.reduce((sum, size) => sum + size) };
}

export function needleJoin(folder: string): string {
  return `SELECT name, street FROM '${folder}/keys.parquet' k
    JOIN '${folder}/people.parquet' p USING (id)
    JOIN '${folder}/addresses.parquet' a ON a.id = p.home`;
}
