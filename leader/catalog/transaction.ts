import type { WritableStorage } from '../../shared/storage/writable.ts';
import type { TableChange, TableContents } from '../tables/table-change.ts';
import type { CatalogObject, ObjectId, Relation, TableDefinition } from './objects.ts';

/** The catalog at one moment, with the session's temporary objects. Names match exactly. */
export interface CatalogView {
  get(id: ObjectId): CatalogObject | undefined;
  all<Kind extends CatalogObject['kind']>(kind: Kind): (CatalogObject & { kind: Kind })[];
  /** Tables and views share their schema's names. */
  relation(schema: string, name: string): Relation | undefined;
}

/** Where the warehouse lies: `--data`, absolute and without a last slash. */
export interface Home {
  readonly root: string;
  readonly storage: WritableStorage;
}

/** One snapshot of the warehouse, and changes to it that nobody else sees until they all commit. */
export interface Transaction {
  /** With its own changes so far. */
  readonly catalog: CatalogView;
  /** The same, but with the newest roles and permissions: a REVOKE does not wait for its end. */
  readonly authority: CatalogView;
  /** The warehouse's one number of DISTKEY buckets. */
  readonly bucketCount: number;
  readonly home: Home;

  /** Refuses ahead of time what a read-only transaction would refuse at the change. */
  checkWritable(object: CatalogObject): void;
  /** Creates the object, or replaces the one with its id. */
  put(object: CatalogObject): void;
  /** With its permissions. */
  drop(id: ObjectId): void;

  /** With its own changes; or, given a moment, as committed by then. */
  contents(table: TableDefinition, atMs?: number): Promise<TableContents>;
  /** Where the table's new files go, absolute. */
  dataFolder(table: TableDefinition): string;
  /** Comes before rows are looked for, to delete or update them. VACUUM then yields. */
  willDelete(table: TableDefinition): void;
  change(table: TableDefinition, change: TableChange): void;
  /** The first of `count` ordinals, from 0, that no other row of the table has or will have. */
  reserveIdentities(table: TableDefinition, count: number): Promise<bigint>;
}
