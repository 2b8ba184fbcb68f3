import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import type { StoredEntry } from '../../shared/storage/writable.ts';
import type { CatalogRecord } from '../catalog/catalog-state.ts';
import type { ObjectId } from '../catalog/objects.ts';
import { TABLES_FOLDER } from '../catalog/own-paths.ts';
import { keptFiles } from '../tables/kept-files.ts';
import { TableFolder, versionNamed } from '../tables/table-folder.ts';
import type { SavedFile, SavedTable } from './format.ts';
import type { Place } from './place.ts';
import {
  copyFile,
  forEachFile,
  MissingFile,
  measure,
  type Tally,
  type WantedFile,
} from './transfer.ts';

const TABLES_AT_ONCE = 8;

interface WantedTable extends Omit<SavedTable, 'files'> {
  readonly files: readonly WantedFile[];
}

/** Its missing files may be no fault: VACUUM knows nothing of a backup. */
class UnheldFolder extends TableFolder {
  protected override missing(path: string): ShoalError {
    return new MissingFile(path);
  }
}

/** Brings tables' files into a backup. From one call to the next it does only what is new. */
export class TableSaver {
  /** The last listing of each table, and by name each file whose checksum is known. */
  private readonly listings = new Map<ObjectId, WantedTable>();
  private readonly known = new Map<string, SavedFile>();
  /** The paths that earlier calls did not find. */
  private readonly missed = new Set<string>();

  /** `stored` is what the backup holds, by path. It and `copied` are kept up to date. */
  constructor(
    private readonly source: Place,
    private readonly backup: Place,
    private readonly stored: Map<string, StoredEntry>,
    earlier: readonly SavedTable[],
    private readonly copied: Tally,
  ) {
    for (const table of earlier) {
      this.listings.set(table.id, table);
      for (const file of table.files) this.known.set(file.name, file);
    }
  }

  /** Undefined if a file has gone meanwhile. Call it again, with the catalog as it is then. */
  async save(records: readonly CatalogRecord[]): Promise<SavedTable[] | undefined> {
    const gone = new Set<string>();
    const noteGone = (error: unknown) => {
      if (!(error instanceof MissingFile)) throw error;
      // VACUUM removes a file only after a commit has let go of it, and this catalog is later.
      if (this.missed.has(error.path)) throw damagedInWarehouse(error.path, 'is missing');
      gone.add(error.path);
      return [];
    };
    const listed = await mapBounded(records, TABLES_AT_ONCE, (record) =>
      this.list(record).catch(noteGone),
    );
    const tables = listed.flat();
    const lacking = tables.flatMap(({ files }) => files).filter((file) => !this.isSaved(file));
    await forEachFile(lacking, async (file) => void (await this.saveFile(file).catch(noteGone)));
    for (const path of gone) this.missed.add(path);
    if (gone.size > 0) return undefined;
    const saved = ({ name }: WantedFile) => defined(this.known.get(name), 'saved file');
    return tables.map((table) => ({ ...table, files: table.files.map(saved) }));
  }

  /** What VACUUM would keep. Until it expires more, that is the last listing and what came since. */
  private async list({ id, location }: CatalogRecord): Promise<WantedTable> {
    const { root, storage, access } = this.source;
    const newest = versionNamed(defined(location, 'location of a table'));
    const last = this.listings.get(id);
    if (last?.newest === newest) return last;
    const folder = new UnheldFolder(`${root}/${TABLES_FOLDER}/${id}`, storage);
    const version = await folder.load(newest);
    const { oldest } = version.properties;
    const base = last?.oldest === oldest ? last : undefined;
    const files = new Map(base?.files.map((file) => [file.name, file]));
    for await (const { path, size } of keptFiles(folder, version, base?.newest ?? oldest)) {
      access.signal.throwIfAborted();
      const name = path.slice(root.length + 1);
      files.set(name, { name, size });
    }
    const table = { id, newest, oldest, files: [...files.values()] };
    this.listings.set(id, table);
    return table;
  }

  private isSaved({ name }: WantedFile): boolean {
    const size = this.known.get(name)?.size;
    return size !== undefined && size === this.stored.get(`${this.backup.root}/${name}`)?.size;
  }

  private async saveFile(file: WantedFile): Promise<void> {
    const { source, backup } = this;
    const { name } = file;
    const path = `${backup.root}/${name}`;
    const before = this.known.get(name);
    const check = ({ size, sha256 }: SavedFile) => {
      if (size === (file.size ?? size) && sha256 === (before?.sha256 ?? sha256)) return;
      throw damagedInWarehouse(`${source.root}/${name}`, 'has changed since it was written');
    };
    // An interrupted backup left it, and only its checksum is lacking.
    if (!before && this.stored.has(path)) {
      const isWhole = file.size === this.stored.get(path)?.size;
      const isNearer = isRemote(source.root) && !isRemote(backup.root);
      const found = await measure(isWhole && isNearer ? backup : source, file);
      check(found);
      this.known.set(name, found);
      if (this.isSaved(file)) return;
    }
    const saved = await copyFile(source, backup, file, check);
    this.known.set(name, saved);
    this.stored.set(path, { path, size: saved.size, modifiedMs: Date.now() });
    this.copied.files++;
    this.copied.bytes += saved.size;
  }
}

function damagedInWarehouse(path: string, fault: string): ShoalError {
  return new ShoalError('dataCorrupted', `the table's file "${path}" ${fault}`, {
    hint: 'Put it back from a backup, which has it under the same name, or drop its table.',
  });
}
