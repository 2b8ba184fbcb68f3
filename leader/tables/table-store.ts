import { LRUCache } from 'lru-cache';
import type { WritableStorage } from '../../shared/storage/writable.ts';
import { type ObjectId, type TableDefinition, TEMPORARY_SCHEMA } from '../catalog/objects.ts';
import { TABLES_FOLDER, TEMPORARY_FOLDER } from '../catalog/own-paths.ts';
import { Turns } from '../catalog/turns.ts';
import { rebase } from './conflicts.ts';
import { evolveLayout } from './evolve-layout.ts';
import { type Hold, Holds, type LocationOf } from './holds.ts';
import { filesAfter, netChange, sketchAfter } from './net-change.ts';
import type { TableChange, TableContents } from './table-change.ts';
import { TableFolder, versionNamed } from './table-folder.ts';
import type { TableVersion } from './table-version.ts';
import { travel } from './time-travel.ts';
import { writeVersion } from './write-version.ts';

const CACHED_TABLES = 1024;
const UNCOMMITTED: TableContents = { files: [], sketch: undefined, metadataLocation: undefined };

interface TableCommit {
  /** As the transaction leaves it. */
  readonly table: TableDefinition;
  /** The table's location in the transaction's snapshot, and in the newest catalog. */
  readonly base: string | undefined;
  readonly current: string | undefined;
  /** In order. There are none if the table is only created or redefined. */
  readonly changes: readonly TableChange[];
  /** Give all the tables of a transaction one moment, so that time travel sees all or none. */
  readonly atMs?: number;
}

/** The Iceberg tables under --data. A location is the path of a metadata file, relative to it. */
export class TableStore {
  readonly holds = new Holds();
  /** The temporary tables that this leader's sessions still have. */
  readonly temporary = new Set<ObjectId>();
  /** One sweep at a time, or it could remove the versions that another is going through. */
  readonly sweeps = new Turns();
  private readonly folders = new LRUCache<ObjectId, TableFolder>({ max: CACHED_TABLES });
  /** By the last of a transaction's changes, which stands for those before it and for their base. */
  private readonly overlays = new WeakMap<TableChange, TableContents>();

  constructor(
    readonly root: string,
    readonly storage: WritableStorage,
    private readonly bucketCount: number,
  ) {}

  /**
   * Every transaction takes a hold in the same tick as its snapshot, and releases it once it has
   * ended and the last of its results has been read.
   */
  hold(locationOf: LocationOf): Hold {
    return this.holds.take(locationOf);
  }

  folderOf({ id, schema }: TableDefinition): TableFolder {
    const parent = schema === TEMPORARY_SCHEMA ? TEMPORARY_FOLDER : TABLES_FOLDER;
    const folder =
      this.folders.get(id) ?? new TableFolder(`${this.root}/${parent}/${id}`, this.storage);
    this.folders.set(id, folder);
    return folder;
  }

  dataFolder(table: TableDefinition): string {
    this.holds.noteWrite(table.id);
    return `${this.folderOf(table).path}/data`;
  }

  /** With the pending changes; or, given a moment, as committed by then. */
  async contents(
    table: TableDefinition,
    location: string | undefined,
    pending: readonly TableChange[],
    atMs?: number,
  ): Promise<TableContents> {
    if (atMs !== undefined) {
      const expiringMs = this.holds.noteRead(table.id, atMs);
      const newest = location && versionNamed(location);
      return (await travel(table, this.folderOf(table), newest, atMs, expiringMs)).contents();
    }
    const version = await this.versionOf(table, location);
    const committed = (await version?.contents()) ?? UNCOMMITTED;
    const last = pending.at(-1);
    if (!last) return committed;
    const contents = this.overlays.get(last) ?? {
      files: filesAfter(committed.files, netChange(pending, version?.metadata.lastSequence ?? 0)),
      sketch: sketchAfter(committed.sketch, pending),
      metadataLocation: committed.metadataLocation,
    };
    this.overlays.set(last, contents);
    return contents;
  }

  /** Checks the changes against what came between, and writes the table's next version durably. */
  async commit({ table, base, current, changes, atMs = Date.now() }: TableCommit): Promise<string> {
    if (changes.some(({ kind }) => kind === 'compact')) this.holds.refuseCompaction(table);
    this.holds.noteWrite(table.id);
    const folder = this.folderOf(table);
    const previous = await this.versionOf(table, current);
    let net = netChange(changes, previous?.metadata.lastSequence ?? 0);
    const onlyAdds = !net.overwrites && net.removed.size === 0 && net.deletedFrom.size === 0;
    if (base && previous && base !== current && !onlyAdds) {
      const began = await folder.version(versionNamed(base));
      net = await rebase(net, { tableName: table.name, folder, base: began, current: previous });
    }
    const layout = evolveLayout(previous?.metadata, table, net.added, this.bucketCount);
    const { path } = await writeVersion({ folder, previous, layout, changes, net, atMs });
    return path.slice(this.root.length + 1);
  }

  /** Whether only VACUUM and ANALYZE have come between two locations of a table. */
  async hasSameRows(table: TableDefinition, a?: string, b?: string): Promise<boolean> {
    if (a === b) return true;
    const [first, second] = await Promise.all([a, b].map((at) => this.versionOf(table, at)));
    return first?.properties.rowsSequence === second?.properties.rowsSequence;
  }

  /** Makes room in the cache, where a table that is replaced over and over would crowd out the rest. */
  forget(dropped: ObjectId): void {
    this.folders.delete(dropped);
  }

  /** Removes the files of a temporary table that is gone for good. It never throws. */
  async discard(table: TableDefinition): Promise<void> {
    const { path } = this.folderOf(table);
    this.temporary.delete(table.id);
    this.forget(table.id);
    // VACUUM takes what is left.
    await this.storage.removeFolder(path).catch(() => {});
  }

  private async versionOf(
    table: TableDefinition,
    location: string | undefined,
  ): Promise<TableVersion | undefined> {
    return location ? this.folderOf(table).version(versionNamed(location)) : undefined;
  }
}
