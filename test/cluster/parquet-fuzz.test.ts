import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openOracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { fuzzReader, type Original } from '../harness/mutate.ts';
import { NESTED_COLUMNS, writeSmallPages } from '../harness/parquet-samples.ts';
import { tempDir } from '../harness/temp.ts';

const FLAT_COLUMNS = `n % 3 = 0 AS flag, nullif(n % 9, 4) AS small, hash(n) AS big, n / 8::REAL AS real,
  (n * 1.5)::DECIMAL(30,2) AS price, TIMESTAMP '2020-01-01' + to_days(n::INT) AS moment,
  to_months(n::INT) AS span, md5(n::VARCHAR)::UUID AS id, nullif(repeat('é', n % 5), '') AS coded`;

async function writeOriginals(): Promise<Original[]> {
  const oracle = await openOracle({ threads: '1' });
  const path = join(tempDir(), 'original.parquet');
  const originals = [{ name: 'pages.parquet', bytes: readFileSync(writeSmallPages(120)) }];
  for (const [columns, codec, version] of [
    [FLAT_COLUMNS, 'uncompressed', 'v1'],
    [FLAT_COLUMNS, 'snappy', 'v2'],
    [FLAT_COLUMNS, 'zstd', 'v1'],
    [FLAT_COLUMNS, 'lz4', 'v1'],
    [NESTED_COLUMNS, 'uncompressed', 'v1'],
    [NESTED_COLUMNS, 'uncompressed', 'v2'],
    [NESTED_COLUMNS, 'gzip', 'v1'],
  ]) {
    await oracle.run(`COPY (SELECT n::INT AS plain, ${columns} FROM range(60) t(n))
      TO ${quoteText(path)} (COMPRESSION ${codec}, PARQUET_VERSION ${version})`);
    originals.push({ name: `${codec}-${version}.parquet`, bytes: readFileSync(path) });
  }
  oracle.close();
  return originals;
}

test('damaged Parquet files give rows or a clear error', async () => {
  const { read, refused } = await fuzzReader({
    originals: await writeOriginals(),
    queries: (file) => [`FROM ${file}`, `FROM ${file} WHERE plain IN (9, 16)`],
    shifting: 0.03,
    filesPerRound: 100,
  });
  expect(Math.min(read, refused)).toBeGreaterThan((read + refused) / 10);
});
