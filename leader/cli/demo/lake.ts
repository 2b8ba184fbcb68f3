import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type ColumnSource, parquetWriteFile } from 'hyparquet-writer';

const FIRST_YEAR = 2019;
export const YEARS = 7;
export const ROWS_PER_FILE = 36_000;
export const CUSTOMERS = 50_000;

const SEGMENTS = ['consumer', 'consumer', 'small business', 'enterprise', 'education'];
const EVENT_TYPES = ['view', 'view', 'view', 'view', 'search', 'search', 'cart', 'purchase'];

/** Writes `customers.parquet` and a file of `events` for each month, the same on every run. */
export async function writeLake(folder: string): Promise<void> {
  const random = seededRandom(20_190_101);
  const below = (limit: number) => Math.floor(random() * limit);
  const picks = (rows: number, choices: readonly string[]) =>
    Array.from({ length: rows }, () => choices[below(choices.length)]);

  write(join(folder, 'customers.parquet'), [
    { name: 'customer_id', type: 'INT32', data: new Int32Array(CUSTOMERS).map((_, row) => row) },
    { name: 'segment', type: 'STRING', data: picks(CUSTOMERS, SEGMENTS) },
  ]);

  for (let year = FIRST_YEAR; year < FIRST_YEAR + YEARS; year++) {
    for (let month = 1; month <= 12; month++) {
      const partition = join(folder, 'events', `year=${year}`, `month=${month}`);
      await mkdir(partition, { recursive: true });
      const customers = new Int32Array(ROWS_PER_FILE).map(() => below(CUSTOMERS));
      const amounts = new Float64Array(ROWS_PER_FILE).map(() => (100 + below(20_000)) / 100);
      write(join(partition, 'part-0.parquet'), [
        { name: 'customer_id', type: 'INT32', data: customers, encoding: 'PLAIN' },
        { name: 'event_type', type: 'STRING', data: picks(ROWS_PER_FILE, EVENT_TYPES) },
        { name: 'amount', type: 'DOUBLE', data: amounts, encoding: 'PLAIN' },
      ]);
    }
  }
}

function write(filename: string, columns: readonly ColumnSource[]): void {
  const columnData = columns.map((column) => ({ ...column, nullable: false }));
  parquetWriteFile({ filename, columnData, codec: 'UNCOMPRESSED', rowGroupSize: CUSTOMERS });
}

/** Xorshift, from 0 up to 1. */
function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
