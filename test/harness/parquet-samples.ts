import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { tempDir } from './temp.ts';

/** A select list for DuckDB over a number `n`, with NULLs and empty parts at every depth. */
export const NESTED_COLUMNS = [
  'CASE WHEN n % 5 > 0 THEN [nullif(k, 2) * n FOR k IN range(n % 4)] END AS list',
  '[CASE WHEN k != 1 THEN range(k) END FOR k IN range(n % 5)] AS lists',
  `CASE WHEN n % 7 > 0 THEN {'text': nullif('é' || n % 3, 'é0'), 'wide': hash(n),
    'inner': CASE WHEN n % 2 = 0 THEN {'day': DATE '2020-01-01' + n::INT, 'ok': n % 4 = 0} END}
   END AS struct`,
  `CASE WHEN n % 6 > 0 THEN map(['k' || k FOR k IN range(n % 3)],
    [CASE WHEN n % 4 > 0 THEN [{'price': k - 1.25}] END FOR k IN range(n % 3)]) END AS map`,
].join();

/** A file of version 2 pages that hold a few rows each, in several encodings. */
export function writeSmallPages(rows = 300): string {
  const filename = join(tempDir(), 'pages.parquet');
  const column = (name, element, encoding, value) => ({
    schema: [{ name, repetition_type: 'OPTIONAL', ...element }],
    data: {
      name,
      encoding,
      data: Array.from({ length: rows }, (_, n) => (n % 5 === 0 ? null : value(n))),
    },
  });
  const text = { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  const list = column('list', { converted_type: 'LIST', num_children: 1 }, 'PLAIN', (n) =>
    Array.from({ length: n % 9 }, (_, k) => (k === 3 ? null : k * n)),
  );
  list.schema.push(
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', repetition_type: 'OPTIONAL', type: 'INT32' },
  );
  const columns = [
    column('flag', { type: 'BOOLEAN' }, 'RLE', (n) => n % 3 === 0),
    column('plain', { type: 'INT32' }, 'PLAIN', (n) => n * n),
    column('delta', { type: 'INT64' }, 'DELTA_BINARY_PACKED', (n) => BigInt(n) ** 6n),
    column('split', { type: 'DOUBLE' }, 'BYTE_STREAM_SPLIT', (n) => n / 8),
    column('text', text, 'PLAIN', (n) => 'x'.repeat(n % 20)),
    column('prefixed', text, 'DELTA_BYTE_ARRAY', (n) => `prefix ${n}`),
    column('coded', text, 'RLE_DICTIONARY', (n) => `v${n % 3}`),
    list,
  ];
  parquetWriteFile({
    filename,
    schema: [{ name: 'root', num_children: columns.length }, ...columns.flatMap((it) => it.schema)],
    columnData: columns.map((it) => it.data),
    pageSize: 200,
  });
  return filename;
}
