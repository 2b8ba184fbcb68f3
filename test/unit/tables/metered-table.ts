import type { TableDefinition } from '../../../leader/catalog/objects.ts';
import type { TableChange } from '../../../leader/tables/table-change.ts';
import { TableStore } from '../../../leader/tables/table-store.ts';
import type { WritableStorage } from '../../../shared/storage/writable.ts';
import { BIGINT } from '../../../shared/types/sql-type.ts';

export const START_MS = 1_700_000_000_000;

export const TABLE: TableDefinition = {
  kind: 'table',
  id: 'table',
  schema: 'public',
  name: 't',
  columns: [{ id: 1, name: 'k', type: BIGINT, required: false, children: [] }],
  lastFieldId: 1,
  distribution: { style: 'even' },
  sortKey: [],
  constraints: [],
  indexes: [],
};

/** A table in memory that counts its I/O. Commit n adds the file of the key n, at n seconds. */
export function meteredTable() {
  const files = new Map<string, Uint8Array>();
  const used = { reads: 0, writes: 0, bytes: 0 };
  const storage = {
    async get(path: string) {
      used.reads++;
      return files.get(path);
    },
    async put(path: string, bytes: Uint8Array) {
      used.writes++;
      used.bytes += bytes.length;
      files.set(path, bytes);
    },
  } as WritableStorage;
  let store = new TableStore('/warehouse', storage, 16);
  let location: string | undefined;
  let commits = 0;

  async function append() {
    const key = BigInt(++commits);
    const file = {
      content: 'data',
      path: `${store.dataFolder(TABLE)}/${crypto.randomUUID()}.parquet`,
      size: 500,
      rows: 1,
      partition: [],
      metrics: new Map([[1, { lower: key, upper: key }]]),
      sortedBy: [],
    } as const;
    const changes: TableChange[] = [
      { kind: 'append', added: [file], removed: [], deletedFrom: [] },
    ];
    const atMs = START_MS + commits * 1000;
    location = await store.commit({
      table: TABLE,
      base: location,
      current: location,
      changes,
      atMs,
    });
  }

  const contents = (atMs?: number) => store.contents(TABLE, location, [], atMs);
  return {
    contents,
    async appendUntil(count: number) {
      while (commits < count) await append();
    },
    async keys(atMs?: number) {
      const keys = (await contents(atMs)).files.map(({ metrics }) => Number(metrics.get(1)?.lower));
      return keys.sort((a, b) => a - b);
    },
    restart() {
      store = new TableStore('/warehouse', storage, 16);
    },
    async costOf(work: () => Promise<unknown>) {
      Object.assign(used, { reads: 0, writes: 0, bytes: 0 });
      await work();
      return { ...used };
    },
  };
}

export const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
