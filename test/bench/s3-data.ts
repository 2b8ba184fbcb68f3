import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Oracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';

export const FILES = resolve('.cache/s3/files');
export const OBJECTS = resolve('.cache/s3/minio');
export const ROW_GROUPS = 2000;
export const SMALL_FILES = 300;
const GROUP_ROWS = 10_240;
const CSV_ROWS = 5_000_000;
const SMALL_FILE_ROWS = 106_000;

/** Votes on posts: a few types, of which one is by far the most common. */
function votes(first: number, count: number): string {
  return `SELECT n::INTEGER AS id, (hash(n) % 70000000)::INTEGER AS post_id,
      (CASE WHEN hash(n, 1) % 10 < 7 THEN 2 ELSE 1 + hash(n, 2) % 15 END)::INTEGER AS vote_type,
      DATE '2008-07-31' + (n / 4000)::INTEGER AS created,
      CASE WHEN hash(n, 3) % 4 = 0 THEN (hash(n, 4) % 20000000)::INTEGER END AS user_id
    FROM range(${first}, ${first + count}) AS t(n)`;
}

/** Renamed only when whole, so that an interrupted run leaves nothing that passes for data. */
export async function generateFiles(oracle: Oracle): Promise<void> {
  if (existsSync(FILES)) return;
  console.error(`Generating votes into ${FILES}`);
  const partial = `${FILES}.partial`;
  for (const stale of [partial, OBJECTS]) rmSync(stale, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  const copy = (query: string, name: string, options = '') =>
    oracle.run(`COPY (${query}) TO ${quoteText(join(partial, name))} ${options}`);
  await copy(votes(0, ROW_GROUPS * GROUP_ROWS), 'votes.parquet', `(ROW_GROUP_SIZE ${GROUP_ROWS})`);
  await copy(votes(0, CSV_ROWS), 'votes.csv');
  for (let file = 0; file < SMALL_FILES; file++) {
    await copy(votes(file * SMALL_FILE_ROWS, SMALL_FILE_ROWS), `part-${1000 + file}.parquet`);
  }
  renameSync(partial, FILES);
}
