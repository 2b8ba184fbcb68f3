import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Field } from '../../shared/formats/iceberg/model.ts';
import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import {
  type DeleteFile,
  type DeleteSet,
  deleteSetOf,
  type TableReading,
} from '../../shared/formats/parquet/table-spec.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import { fullBitmap, rangesOfBitmap } from '../../shared/pruning/bitmap-ranges.ts';
import {
  isSmallObject,
  type OpenFile,
  openFile,
  openWhole,
} from '../../shared/storage/open-file.ts';
import { type Access, versionKey } from '../../shared/storage/storage.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import { classOf } from '../../shared/types/value-class.ts';
import {
  type DeletedPositions,
  forEachKey,
  type RowKey,
  readColumn,
  readKeys,
  readPositions,
} from './delete-files.ts';
import { sourceOfField } from './file-columns.ts';
import { constantVector } from './generated-vectors.ts';
import { type RowGroup, rowsKeyOf } from './row-group.ts';
import { withTrueSize } from './true-size.ts';

const FILES_AT_ONCE = 32;
/** About what the heap spends on an entry of a map or set. */
const ENTRY_BYTES = 128;

/** What has been made of delete files. They never change, so it stays true. */
export class DeleteCache {
  readonly positions: LRUCache<string, DeletedPositions>;
  readonly keys: LRUCache<string, ReadonlySet<RowKey>>;
  readonly liveRows: LRUCache<string, RowRanges>;

  /** `scale` is the share of its full size that it may take. */
  constructor(scale: number) {
    const mib = (count: number) => Math.ceil(count * scale * 2 ** 20);
    this.positions = new LRUCache({
      maxSize: mib(128),
      sizeCalculation: (lists) =>
        [...lists.values()].reduce(
          (sum, list) => sum + 4 * ENTRY_BYTES + list.byteLength,
          ENTRY_BYTES,
        ),
    });
    this.keys = new LRUCache({
      maxSize: mib(128),
      sizeCalculation: ({ size }) => (size + 1) * ENTRY_BYTES,
    });
    this.liveRows = new LRUCache({
      maxSize: mib(64),
      sizeCalculation: ({ byteLength }) => 4 * ENTRY_BYTES + byteLength,
    });
  }
}

/** Makes each thing once for a scan. Scans share only results, since either may be cancelled. */
class Memo<T extends object> {
  private readonly own = new Map<string, Promise<T>>();

  constructor(private readonly shelf: LRUCache<string, T> | undefined) {}

  get(key: string, make: () => Promise<T>): T | Promise<T> {
    const known = this.shelf?.get(key) ?? this.own.get(key);
    if (known) return known;
    const making = make().then((made) => {
      if (this.shelf?.set(key, made).has(key)) this.own.delete(key);
      return made;
    });
    this.own.set(key, making);
    return making;
  }
}

async function mapFiles<T>(files: readonly DeleteFile[], read: (it: DeleteFile) => T | Promise<T>) {
  const results: T[] = [];
  for (let at = 0; at < files.length; at += FILES_AT_ONCE) {
    results.push(...(await Promise.all(files.slice(at, at + FILES_AT_ONCE).map(read))));
  }
  return results;
}

/** The field with that id, inside whatever structs lead to it, which lose their other fields. */
function pathTo(id: number, fields: readonly Field[]): Field | undefined {
  for (const field of fields) {
    if (field.id === id) return field;
    const child = field.type.kind === 'struct' ? pathTo(id, field.children) : undefined;
    if (!child) continue;
    const { name, type } = child;
    return { ...field, type: { kind: 'struct', fields: [{ name, type }] }, children: [child] };
  }
  return undefined;
}

function firstAtLeast(ascending: Float64Array, bound: number): number {
  let low = 0;
  for (let high = ascending.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Applies a table's position and equality deletes to the row groups of one scan. */
export class Deletes {
  private readonly positions: Memo<DeletedPositions>;
  private readonly keys: Memo<ReadonlySet<RowKey>>;

  constructor(
    private readonly table: TableReading,
    private readonly access: Access,
    private readonly cache: DeleteCache | undefined,
  ) {
    this.positions = new Memo(cache?.positions);
    this.keys = new Memo(cache?.keys);
  }

  async liveRows(group: RowGroup, { id, files }: DeleteSet): Promise<RowRanges> {
    const key = `${id} ${rowsKeyOf(group.split)}`;
    const known = this.cache?.liveRows.get(key);
    if (known) return known;
    const bitmap = fullBitmap(group.rows);
    const strike = (row: number) => {
      bitmap[row >>> 3] &= ~(1 << (row & 7));
    };
    const alike = new Map<string | undefined, DeleteFile[]>();
    for (const file of files) {
      const ids = file.equalityIds?.join();
      if (!alike.get(ids)?.push(file)) alike.set(ids, [file]);
    }
    for (const some of alike.values()) {
      const [{ equalityIds }] = some;
      if (equalityIds) await this.byKey(group, some, equalityIds, strike);
      else await this.byPosition(group, some, strike);
    }
    const ranges = rangesOfBitmap(bitmap, group.rows);
    this.cache?.liveRows.set(key, ranges);
    return ranges;
  }

  private read<T>(file: DeleteFile, decode: (opened: OpenFile) => Promise<T>): Promise<T> {
    const open = isSmallObject(file) ? openWhole : openFile;
    return withTrueSize(file, this.access, (measured) => decode(open(measured, this.access)));
  }

  private async byPosition(
    { split, footer }: RowGroup,
    files: readonly DeleteFile[],
    strike: (row: number) => void,
  ): Promise<void> {
    const { firstRow, rows } = footer.rowGroups[split.rowGroup];
    const path = split.file.member?.recordedPath ?? split.file.path;
    const read = (file: DeleteFile) =>
      this.positions.get(versionKey(file), () => this.read(file, readPositions));
    for (const lists of await mapFiles(files, read)) {
      const list = lists.get(path);
      if (!list) continue;
      const end = firstAtLeast(list, firstRow + rows);
      for (let at = firstAtLeast(list, firstRow); at < end; at++) strike(list[at] - firstRow);
    }
  }

  private async byKey(
    { split, footer, file, rows }: RowGroup,
    files: readonly DeleteFile[],
    ids: readonly number[],
    strike: (row: number) => void,
  ): Promise<void> {
    const fields = ids.map((id) => {
      const field = pathTo(id, this.table.keyFields);
      if (field) return field;
      const message = `delete file "${files[0].path}" matches rows by field ${id}, which its table never had`;
      throw new ShoalError('dataCorrupted', message);
    });
    const columns = fields.map((field) => {
      const source = sourceOfField(field, split.file, footer, this.table);
      return source.kind === 'stored'
        ? readColumn(file, footer.rowGroups[split.rowGroup], source.field, field)
        : constantVector(source.value, classOf(field.type), rows, HEAP);
    });
    const [deleted, ...vectors] = await Promise.all([this.keysOf(files, fields), ...columns]);
    await forEachKey(vectors, rows, (key, row) => deleted.has(key) && strike(row));
  }

  private keysOf(files: readonly DeleteFile[], fields: readonly Field[]) {
    const form = fields.map(({ id, type }) => `${id} ${typeName(type)}`).join();
    const read = (file: DeleteFile) =>
      this.keys.get(`${form} ${versionKey(file)}`, () =>
        this.read(file, (opened) => readKeys(opened, fields, this.table)),
      );
    if (files.length === 1) return read(files[0]);
    return this.keys.get(`${form} ${deleteSetOf(files).id}`, async () => {
      const all = new Set<RowKey>();
      for (const keys of await mapFiles(files, read)) for (const key of keys) all.add(key);
      return all;
    });
  }
}
