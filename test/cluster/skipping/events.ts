import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { tempDir } from '../../harness/temp.ts';

export const FILES = 3;
export const GROUP_ROWS = 2000;
export const ROWS = FILES * 3 * GROUP_ROWS;

const scatter = (id: number) => (Math.imul(id, 0x9e3779b1) >>> 8) % 1_000_000;
/** U+FF5E sorts before U+1F600 in UTF-8 but not in UTF-16. The last is longer than a bound. */
const PREFIXES = ['', 'é', '\uff5e', '\u{1f600}', 'a'.repeat(20)];
const ODD_FLOATS = [Number.NaN, null, -0, Number.POSITIVE_INFINITY];

/** For each column: its Parquet type, and its value in a row. */
export const COLUMNS = {
  id: ['INT64', (id) => BigInt(id)],
  wide: ['INT64', (id) => 2n ** 60n - BigInt(id) * 3n],
  runs: ['INT32', (id) => (id % 2500 < 600 || id % 97 === 0 ? null : (id % 2500) - 1500)],
  x: ['DOUBLE', (id) => (id % 701 === 0 ? ODD_FLOATS[(id / 701) % 4] : (id - 9000) / 4)],
  word: ['STRING', (id) => `${PREFIXES[Math.floor(id / 700) % 5]}${100_000 + id}`],
  // Bounds tell nothing about these two. `tag` has a dictionary and `code` a Bloom filter.
  tag: ['STRING', (id) => ['a', `m${Math.floor(id / GROUP_ROWS)}`, 'z', null][id % 4]],
  code: ['INT32', scatter],
  note: ['STRING', (id) => (id % 13 === 0 ? null : `note ${scatter(id)} ${scatter(id + ROWS)}`)],
};

/** Writes partitions `part=0` and on, with a page index, and pages of a size for each column. */
export function writeEvents(): string {
  const folder = tempDir();
  for (let part = 0; part < FILES; part++) {
    const ids = Array.from({ length: ROWS / FILES }, (_, row) => (part * ROWS) / FILES + row);
    mkdirSync(join(folder, `part=${part}`));
    parquetWriteFile({
      filename: join(folder, `part=${part}`, 'events.parquet'),
      rowGroupSize: GROUP_ROWS,
      pageSize: 1024,
      columnData: Object.entries(COLUMNS).map(([name, [type, valueAt]]) => ({
        name,
        type,
        data: ids.map(valueAt),
        columnIndex: true,
        bloomFilter: ['code', 'word', 'x', 'wide'].includes(name),
      })),
    });
  }
  return folder;
}
