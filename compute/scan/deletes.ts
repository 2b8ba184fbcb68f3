import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Field } from '../../shared/formats/iceberg/model.ts';
import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import {
  type DeleteFile,
  type DeleteSet,
  deleteSetOf,
  type TableReading,
} from '../../shared/formats/parquet/table-spec.ts';
import { Loan } from '../../shared/memory/loan.ts';
import { fullBitmap, rangesOfBitmap } from '../../shared/pruning/bitmap-ranges.ts';
import { allOf } from '../../shared/storage/concurrently.ts';
import {
  isSmallObject,
  type OpenFile,
  openFile,
  openWhole,
} from '../../shared/storage/open-file.ts';
import { type Access, versionKey } from '../../shared/storage/storage.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import { classOf } from '../../shared/types/value-class.ts';
import { type DeleteCache, Memo } from './delete-cache.ts';
import { type Desk, fetchColumn, forEachKey, readKeys, readPositions } from './delete-files.ts';
import type { DeletedPositions } from './deleted-positions.ts';
import { sourceOfField } from './file-columns.ts';
import { constantVector } from './generated-vectors.ts';
import { KeySet, type RowKey } from './key-set.ts';
import { type RowGroup, rowsKeyOf } from './row-group.ts';
import { withTrueSize } from './true-size.ts';

const FILES_AT_ONCE = 32;
const BYTES_AT_ONCE = 8 << 20;
/** The keys of smaller files are united, so that a row is looked up once for them all. */
const MIN_APART_BYTES = 1 << 20;

/** Those that may be read at the same time. */
function* inLots(files: readonly DeleteFile[]): Generator<DeleteFile[]> {
  let lot: DeleteFile[] = [];
  let bytes = 0;
  for (const file of files) {
    lot.push(file);
    bytes += file.size;
    if (lot.length < FILES_AT_ONCE && bytes < BYTES_AT_ONCE) continue;
    yield lot;
    [lot, bytes] = [[], 0];
  }
  yield lot;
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

/** Applies a table's position and equality deletes to the row groups of one scan. */
export class Deletes {
  private readonly positions: Memo<DeletedPositions>;
  private readonly keys: Memo<KeySet>;
  /** One row group at a time has its keys decoded. */
  private lookingUp: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly table: TableReading,
    private readonly access: Access,
    private readonly cache: DeleteCache | undefined,
    private readonly desk: Desk,
  ) {
    this.positions = new Memo(cache?.positions, desk);
    this.keys = new Memo(cache?.keys, desk);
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
      this.positions.get(versionKey(file), (desk) =>
        this.read(file, (opened) => readPositions(opened, desk)),
      );
    for (const lot of inLots(files)) {
      for (const deleted of await allOf(lot.map(read)))
        deleted.forEachIn(path, firstRow, rows, strike);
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
    const memory = new Loan(this.desk.memory);
    const fetching = allOf(
      fields.map(async (field) => {
        const source = sourceOfField(field, split.file, footer, this.table);
        return source.kind === 'stored'
          ? fetchColumn(file, footer.rowGroups[split.rowGroup], source.field, field, {
              ...this.desk,
              memory,
            })
          : () => constantVector(source.value, classOf(field.type), rows, memory);
      }),
    );
    const reading = this.keysOf(files, fields);
    await allOf<unknown>([fetching, reading]);
    const [fetched, sets] = [await fetching, await reading];
    const lookUp = (key: RowKey, row: number) => sets.some((set) => set.has(key)) && strike(row);
    this.lookingUp = this.lookingUp.then(async () => {
      const columns = fetched.map((decode) => decode());
      await this.desk.turns.run(forEachKey(columns, rows, lookUp));
      memory.clear();
    });
    await this.lookingUp;
  }

  private async keysOf(files: readonly DeleteFile[], fields: readonly Field[]): Promise<KeySet[]> {
    const form = fields.map(({ id, type }) => `${id} ${typeName(type)}`).join();
    const read = (file: DeleteFile) =>
      this.keys.get(`${form} ${versionKey(file)}`, (desk) =>
        this.read(file, (opened) => readKeys(opened, fields, this.table, desk)),
      );
    const small = files.filter(({ size }) => size < MIN_APART_BYTES);
    const unite = async ({ memory, turns }: Desk) => {
      const all = new KeySet(memory);
      for (const lot of inLots(small)) {
        for (const keys of await allOf(lot.map(read))) await turns.run(all.addAll(keys));
      }
      return all;
    };
    const unites = small.length > 1;
    const sets = unites ? [await this.keys.get(`${form} ${deleteSetOf(small).id}`, unite)] : [];
    const apart = unites ? files.filter(({ size }) => size >= MIN_APART_BYTES) : files;
    for (const lot of inLots(apart)) sets.push(...(await allOf(lot.map(read))));
    return sets;
  }
}
