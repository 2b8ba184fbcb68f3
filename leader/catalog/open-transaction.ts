import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import type { Hold } from '../tables/holds.ts';
import type { TableChange, TableContents } from '../tables/table-change.ts';
import type { TableStore } from '../tables/table-store.ts';
import { permissionsId } from './access-objects.ts';
import { type CatalogLog, RETENTION_MS } from './catalog-log.ts';
import type { CatalogState } from './catalog-state.ts';
import { viewOf, withNewestRights } from './catalog-view.ts';
import { conflict, labelOf } from './conflicts.ts';
import { Draft } from './draft.ts';
import type { LockRequest, Locks } from './locks.ts';
import {
  type CatalogObject,
  type ObjectId,
  type TableDefinition,
  TEMPORARY_SCHEMA,
} from './objects.ts';
import type { CatalogView, Home, Transaction } from './transaction.ts';
import type { Turns } from './turns.ts';

/** What all of a leader's transactions share. */
export interface Database {
  readonly log: CatalogLog;
  readonly store: TableStore;
  readonly locks: Locks;
}

/** The catalog of one session's temporary objects. */
export interface TemporaryCatalog {
  state: CatalogState;
  readonly commits: Turns;
  readonly identities: Map<ObjectId, bigint>;
}

export interface Drafts {
  readonly lasting: Draft;
  readonly temporary: Draft;
}

interface TransactionOptions {
  readonly id: string;
  /** SET TRANSACTION may change the answer. */
  isReadOnly?(): boolean;
  /** It binds statements and runs none, so it takes no locks. */
  readonly isTrial?: boolean;
}

/** A snapshot, taken when this is made, and the changes to it. */
export class OpenTransaction implements Transaction {
  /** To set it back is to return to a savepoint. */
  drafts: Drafts;
  /** The lock that a statement was stopped for. It runs again once that is had. */
  blockedOn: LockRequest | undefined;
  readonly start: Drafts;
  private readonly began: { readonly sequence: number; readonly atMs: number };
  private readonly hold: Hold;
  private users = 1;
  /** Of the tables that it creates, which nobody else can number rows of. */
  private readonly identities = new Map<ObjectId, bigint>();
  /** All that it has written, also in statements that were undone. */
  private readonly written: TableChange[] = [];
  private readonly temporaryTables = new Map<ObjectId, TableDefinition>();

  constructor(
    private readonly database: Database,
    private readonly session: TemporaryCatalog,
    private readonly options: TransactionOptions,
  ) {
    const base = database.log.known;
    this.began = { sequence: database.log.sequence, atMs: Date.now() };
    this.start = { lasting: new Draft(base), temporary: new Draft(session.state) };
    this.drafts = this.start;
    this.hold = database.store.hold(
      (id) => (base.record(id) ?? this.start.temporary.base.record(id))?.location,
    );
  }

  get bucketCount(): number {
    return this.database.log.bucketCount;
  }

  get home(): Home {
    return this.database.store;
  }

  get catalog(): CatalogView {
    return viewOf(this.drafts.lasting.state, this.drafts.temporary.state);
  }

  get authority(): CatalogView {
    const { catalog, drafts } = this;
    const newest = this.database.log.known;
    return newest === drafts.lasting.base
      ? catalog
      : withNewestRights(catalog, drafts.lasting.base, newest);
  }

  put(object: CatalogObject): void {
    const { id } = object;
    this.revise(object, (draft) =>
      draft.withDefinition({ id, object, definedBy: this.options.id }),
    );
  }

  drop(id: ObjectId): void {
    const object = this.catalog.get(id);
    if (!object) return;
    this.revise(object, (draft) => draft.withDefinition({ id, droppedMs: Date.now() }));
    this.drop(permissionsId(id));
  }

  change(table: TableDefinition, change: TableChange): void {
    this.written.push(change);
    this.revise(table, (draft) => draft.withRows(table.id, change));
  }

  contents(table: TableDefinition, atMs?: number): Promise<TableContents> {
    const draft = this.drafts[sideOf(table)];
    const location = draft.base.record(table.id)?.location;
    return this.database.store.contents(table, location, draft.pending(table.id), atMs);
  }

  willDelete({ id }: TableDefinition): void {
    this.hold.willDelete(id);
  }

  dataFolder(table: TableDefinition): string {
    this.claim(table);
    return this.database.store.dataFolder(table);
  }

  /** A reservation is a commit of its own, which no rollback, crash or other leader can undo. */
  async reserveIdentities(table: TableDefinition, count: number): Promise<bigint> {
    const { id } = table;
    if (!this.drafts.lasting.base.record(id)) {
      const identities = sideOf(table) === 'temporary' ? this.session.identities : this.identities;
      const first = identities.get(id) ?? 0n;
      identities.set(id, first + BigInt(count));
      return first;
    }
    let first = 0n;
    await this.database.log.commit(randomUUID(), (newest) => {
      const record = newest.record(id);
      if (!record) throw conflict(table, 'dropped');
      first = BigInt(record.identities ?? 0);
      return count === 0 ? [] : [{ id, identities: String(first + BigInt(count)) }];
    });
    return first;
  }

  checkAge(): void {
    if (Date.now() - this.began.atMs < RETENTION_MS) return;
    const message = 'the transaction is older than the retention, so its files may be gone';
    throw new ShoalError('snapshotTooOld', message, { hint: 'Run the transaction again.' });
  }

  /** Whether or not it succeeds, the transaction is over. */
  async commit(signal: AbortSignal): Promise<void> {
    const { log, store } = this.database;
    const { lasting, temporary } = this.drafts;
    const commitLasting = async () => {
      if (lasting.touched.length === 0) return;
      const committed = log.commit(this.options.id, async (newest) => {
        signal.throwIfAborted();
        this.checkAge();
        log.checkUnswept(this.began);
        const changes = await lasting.prepare(newest, store);
        return changes.map((change) => {
          const used = this.identities.get(change.id);
          return used === undefined ? change : { ...change, identities: String(used) };
        });
      });
      if (this.written.some(({ kind }) => kind === 'compact')) store.holds.pauseFor(committed);
      await committed;
    };
    try {
      if (temporary.touched.length === 0) return await commitLasting();
      await this.session.commits.take(async () => {
        const changes = await temporary.prepare(this.session.state, store);
        await commitLasting();
        this.session.state = this.session.state.with(changes);
      });
    } catch (error) {
      // Its files stay if there is the least chance that the commit has happened, or yet will.
      const { condition } = ShoalError.from(error);
      const isCertain = isRemote(store.root)
        ? condition === 'serializationFailure'
        : condition !== 'transactionResolutionUnknown';
      if (isCertain) this.drafts = this.start;
      throw error;
    }
  }

  /** Keeps the snapshot's files from VACUUM until the function returned is called. */
  retain(): () => void {
    let isReleased = false;
    this.users++;
    return () => {
      if (!isReleased && --this.users === 0) this.hold.release();
      isReleased = true;
    };
  }

  /** After a commit, or with `drafts` set back to `start`. Removes the files that nothing needs. */
  async end(): Promise<void> {
    const { store } = this.database;
    const { lasting, temporary } = this.drafts;
    if (--this.users === 0) this.hold.release();
    const kept = new Set([...lasting.touched, ...temporary.touched].flatMap(({ rows }) => rows));
    const unused = this.written.filter((change) => !kept.has(change));
    const paths = unused.flatMap(({ added }) => added.map(({ path }) => path));
    // What cannot be removed now is an orphan, for VACUUM.
    if (paths.length > 0) await store.storage.remove(paths).catch(() => {});
    for (const table of this.temporaryTables.values()) {
      if (this.session.state.record(table.id)) continue;
      this.session.identities.delete(table.id);
      await store.discard(table);
    }
  }

  checkWritable(object: CatalogObject): void {
    if (sideOf(object) === 'temporary' || !this.options.isReadOnly?.()) return;
    const message = `cannot change ${labelOf(object)} in a read-only transaction`;
    throw new ShoalError('readOnlySqlTransaction', message);
  }

  private revise(object: CatalogObject, revision: (draft: Draft) => Draft): void {
    this.claim(object);
    const side = sideOf(object);
    this.drafts = { ...this.drafts, [side]: revision(this.drafts[side]) };
  }

  /** Comes before any change to an object. */
  private claim(object: CatalogObject): void {
    const { id: owner, isTrial } = this.options;
    if (isTrial) return;
    if (sideOf(object) === 'temporary') {
      if (object.kind !== 'table') return;
      this.temporaryTables.set(object.id, object);
      this.database.store.temporary.add(object.id);
      return;
    }
    this.checkWritable(object);
    const request = { owner, table: object, mode: 'shared' } as const;
    if (object.kind !== 'table' || this.database.locks.tryAcquire(request)) return;
    this.blockedOn = request;
    throw new ShoalError('lockNotAvailable', `table "${object.name}" is locked`);
  }
}

function sideOf(object: CatalogObject): keyof Drafts {
  if (object.kind === 'permissions' && object.isTemporary) return 'temporary';
  return 'schema' in object && object.schema === TEMPORARY_SCHEMA ? 'temporary' : 'lasting';
}
