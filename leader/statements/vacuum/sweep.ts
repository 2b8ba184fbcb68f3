// The only code that removes files which a table has had. Each sweep lists first, then looks at who
// is writing, and reads the catalog last: a listed file is either a running writer's or committed.

import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isRemote } from '../../../shared/storage/storage-for.ts';
import type { StoredEntry } from '../../../shared/storage/writable.ts';
import { CLOCK_SKEW_MS, RETENTION_MS } from '../../catalog/catalog-log.ts';
import type { ObjectId, TableDefinition } from '../../catalog/objects.ts';
import type { Database } from '../../catalog/open-transaction.ts';
import { TABLES_FOLDER, TEMPORARY_FOLDER } from '../../catalog/own-paths.ts';
import { keptFiles } from '../../tables/kept-files.ts';
import { versionNamed } from '../../tables/table-folder.ts';
import type { TableStore } from '../../tables/table-store.ts';
import type { VacuumContext } from './vacuum.ts';

const TABLE_FILE = /^([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\/(?:data|metadata)\//;

interface Sweep {
  readonly tables: readonly TableDefinition[];
  /** Also of the tables that were dropped or never committed, or whose session is gone. */
  readonly isWhole: boolean;
  readonly cutoffMs: number;
}

interface IdleFolder {
  readonly id: ObjectId;
  readonly path: string;
}

/** Removes the files that are older than the cutoff and in no kept version of a table. */
export async function sweep({ tables, isWhole, cutoffMs }: Sweep, context: VacuumContext) {
  const { database, retentionMs } = context;
  const { store, log } = database;
  const unused = new Map<TableDefinition, Set<string>>();
  for (const table of tables) {
    const paths = await idleFiles(store, table, cutoffMs);
    await spareKept(table, paths, context);
    if (paths.size > 0) unused.set(table, paths);
  }
  const folders = isWhole ? await idleFolders(store, cutoffMs) : [];
  const abandoned = folders.filter(isAbandoned(database, cutoffMs));
  if (unused.size === 0 && abandoned.length === 0) return;

  // No transaction outlives the default retention. Under a shorter one, another leader may be
  // about to commit some of these files: it has either done so by this entry, or never will.
  const mayBeWanted = retentionMs < RETENTION_MS;
  await (mayBeWanted ? log.announceSweep(cutoffMs) : log.refresh());
  for (const [table, paths] of unused) {
    if (mayBeWanted) await spareKept(table, paths, context);
    await store.storage.remove([...paths]);
  }
  for (const { path } of abandoned.filter(isAbandoned(database, cutoffMs))) {
    await store.storage.removeFolder(path);
  }
}

async function idleFiles(store: TableStore, table: TableDefinition, cutoffMs: number) {
  const { path } = store.folderOf(table);
  const parts = await Promise.all(
    ['data', 'metadata'].map((part) => list(store, `${path}/${part}`)),
  );
  const idle = parts.flat().filter(isIdle(store, table.id, cutoffMs));
  return new Set(idle.map((entry) => entry.path));
}

/** Takes out of `paths` all that the table now needs; and all, if it has been dropped meanwhile. */
async function spareKept(
  table: TableDefinition,
  paths: Set<string>,
  { database: { store, log }, run, signal }: VacuumContext,
): Promise<void> {
  if (paths.size === 0) return;
  await log.refresh();
  const location = await run(async ({ transaction }) =>
    transaction.catalog.get(table.id)
      ? (await transaction.contents(table)).metadataLocation
      : undefined,
  );
  if (!location) return paths.clear();
  const folder = store.folderOf(table);
  for await (const { path } of keptFiles(folder, await folder.version(versionNamed(location)))) {
    signal.throwIfAborted();
    paths.delete(path);
    if (paths.size === 0) return;
  }
}

async function idleFolders(store: TableStore, cutoffMs: number): Promise<IdleFolder[]> {
  const idle: IdleFolder[] = [];
  for (const parent of [TABLES_FOLDER, TEMPORARY_FOLDER].map((name) => `${store.root}/${name}`)) {
    const newest = new Map<ObjectId, StoredEntry>();
    for (const entry of await list(store, parent)) {
      const id = TABLE_FILE.exec(entry.path.slice(parent.length + 1))?.[1];
      if (id && entry.modifiedMs >= (newest.get(id)?.modifiedMs ?? 0)) newest.set(id, entry);
    }
    for (const [id, entry] of newest) {
      if (isIdle(store, id, cutoffMs)(entry)) idle.push({ id, path: `${parent}/${id}` });
    }
  }
  return idle;
}

function isAbandoned({ store, log }: Database, cutoffMs: number) {
  const recent = log.known.records('dropped').filter(({ droppedMs = 0 }) => droppedMs > cutoffMs);
  const kept = new Set([...recent.map(({ id }) => id), ...store.temporary]);
  return ({ id }: IdleFolder) =>
    !kept.has(id) && !log.known.record(id) && store.holds.locations(id).length === 0;
}

function isIdle({ holds }: TableStore, table: ObjectId, cutoffMs: number) {
  const beforeMs = Math.min(cutoffMs, holds.earliestWriteMs(table) - CLOCK_SKEW_MS);
  return ({ modifiedMs }: StoredEntry) => Math.floor(modifiedMs) <= beforeMs;
}

/** Nothing, if the way from --data to the folder is through a link. */
async function list({ root, storage }: TableStore, folder: string): Promise<StoredEntry[]> {
  const entries: StoredEntry[] = [];
  for await (const entry of storage.walk(folder)) entries.push(entry);
  if (entries.length === 0 || isRemote(root)) return entries;
  const expected = join(await realpath(root), relative(root, folder));
  return (await realpath(folder)) === expected ? entries : [];
}
