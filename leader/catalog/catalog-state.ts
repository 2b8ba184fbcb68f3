import { LayeredMap } from './layered-map.ts';
import type { CatalogObject, ObjectId } from './objects.ts';

/** All that the catalog knows under one id. It is stored as JSON. */
export interface CatalogRecord {
  readonly id: ObjectId;
  readonly object: CatalogObject;
  /** The transaction that gave the object this definition. */
  readonly definedBy: string;
  /** Of a table: its Iceberg metadata file, relative to --data. */
  readonly location?: string;
  /** Of a table: how many identity ordinals have been given out, as text. */
  readonly identities?: string;
  /** A dropped table is remembered, so that VACUUM can tell how long its files have been idle. */
  readonly droppedMs?: number;
}

/** The fields of a record that take new values. */
export type RecordChange = Partial<CatalogRecord> & { readonly id: ObjectId };

type Shelf = CatalogObject['kind'] | 'dropped';
type Shelves = Readonly<Record<Shelf, LayeredMap<CatalogRecord>>>;

const LIVE_SHELVES = [
  'schema',
  'table',
  'view',
  'secret',
  'attachment',
  'role',
  'permissions',
] as const;

export function relationKey(schema: string, name: string): string {
  return JSON.stringify(['relation', schema, name]);
}

/** Objects with the same key cannot both exist. */
export function nameKey(object: CatalogObject): string {
  if ('schema' in object) return relationKey(object.schema, object.name);
  return JSON.stringify([object.kind, object.name]);
}

/** The catalog at one moment. It never changes, so a snapshot or a savepoint is a reference to one. */
export class CatalogState {
  static readonly EMPTY = new CatalogState(
    {
      schema: new LayeredMap(),
      table: new LayeredMap(),
      view: new LayeredMap(),
      secret: new LayeredMap(),
      attachment: new LayeredMap(),
      role: new LayeredMap(),
      permissions: new LayeredMap(),
      dropped: new LayeredMap(),
    },
    new LayeredMap(),
  );

  private constructor(
    private readonly shelves: Shelves,
    private readonly names: LayeredMap<ObjectId>,
  ) {}

  /** Unless it has been dropped. */
  record(id: ObjectId): CatalogRecord | undefined {
    for (const shelf of LIVE_SHELVES) {
      const record = this.shelves[shelf].get(id);
      if (record) return record;
    }
    return undefined;
  }

  named(key: string): CatalogRecord | undefined {
    const id = this.names.get(key);
    return id === undefined ? undefined : this.record(id);
  }

  /** From the oldest to the newest. */
  records(shelf: Shelf): readonly CatalogRecord[] {
    return this.shelves[shelf].values();
  }

  live(): CatalogRecord[] {
    return LIVE_SHELVES.flatMap((shelf) => this.records(shelf));
  }

  /** Each id comes at most once. */
  with(changes: readonly RecordChange[]): CatalogState {
    const before = changes.flatMap(({ id }) => this.record(id) ?? []);
    // A change to an id that has no record holds a whole one.
    const after = changes.map(
      (change) => ({ ...this.record(change.id), ...change }) as CatalogRecord,
    );
    const isLive = (record: CatalogRecord) => record.droppedMs === undefined;

    const shelves = { ...this.shelves };
    for (const shelf of LIVE_SHELVES) {
      const records = after.filter(({ object }) => object.kind === shelf);
      shelves[shelf] = shelves[shelf].with(
        records.map((record) => [record.id, isLive(record) ? record : undefined]),
      );
    }
    const dropped = after.filter((record) => !isLive(record) && record.location !== undefined);
    shelves.dropped = shelves.dropped.with(dropped.map((record) => [record.id, record]));

    const owners = before.filter(({ id, object }) => this.names.get(nameKey(object)) === id);
    const names = this.names.with([
      ...owners.map(({ object }) => [nameKey(object), undefined] as const),
      ...after.filter(isLive).map(({ id, object }) => [nameKey(object), id] as const),
    ]);
    return new CatalogState(shelves, names);
  }
}
