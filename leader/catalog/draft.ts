import { allOf } from '../../shared/storage/concurrently.ts';
import type { TableChange } from '../tables/table-change.ts';
import type { TableStore } from '../tables/table-store.ts';
import type { CatalogState, RecordChange } from './catalog-state.ts';
import { checkConflicts } from './conflicts.ts';
import { LayeredMap } from './layered-map.ts';
import type { ObjectId } from './objects.ts';

const TABLES_AT_ONCE = 16;

interface Touch {
  readonly id: ObjectId;
  readonly rows: readonly TableChange[];
}

/** A snapshot of one catalog, the warehouse's or a session's, and some changes to it. Immutable. */
export class Draft {
  constructor(
    readonly base: CatalogState,
    readonly state = base,
    private readonly touches = new LayeredMap<Touch>(),
  ) {}

  get touched(): readonly Touch[] {
    return this.touches.values();
  }

  pending(id: ObjectId): readonly TableChange[] {
    return this.touches.get(id)?.rows ?? [];
  }

  withDefinition(change: RecordChange): Draft {
    const { id } = change;
    const touches = this.touches.with([[id, { id, rows: this.pending(id) }]]);
    return new Draft(this.base, this.state.with([change]), touches);
  }

  withRows(id: ObjectId, change: TableChange): Draft {
    const touches = this.touches.with([[id, { id, rows: [...this.pending(id), change] }]]);
    return new Draft(this.base, this.state, touches);
  }

  /** What to apply to the newest state, once each table's next version is written. Throws 40001. */
  async prepare(newest: CatalogState, store: TableStore): Promise<RecordChange[]> {
    const { base, state: mine } = this;
    const touched = new Set(this.touched.map(({ id }) => id));
    checkConflicts({ base, mine, newest, touched, written: await this.writtenBy(newest, store) });
    const atMs = Date.now();
    const changeOf = async ({ id, rows }: Touch): Promise<RecordChange[]> => {
      const [before, after] = [base.record(id), mine.record(id)];
      const versions = { base: before?.location, current: newest.record(id)?.location };
      if (!after) {
        store.forget(id);
        return before && newest.record(id) ? [{ id, droppedMs: atMs }] : [];
      }
      const { object, definedBy } = after;
      const definition = definedBy === before?.definedBy ? { id } : { id, object, definedBy };
      if (object.kind !== 'table') return [definition];
      const location = await store.commit({ table: object, ...versions, changes: rows, atMs });
      return [{ ...definition, location }];
    };
    const changes: RecordChange[] = [];
    for (let at = 0; at < this.touched.length; at += TABLES_AT_ONCE) {
      const some = this.touched.slice(at, at + TABLES_AT_ONCE).map(changeOf);
      changes.push(...(await allOf(some)).flat());
    }
    return changes;
  }

  /** The tables that it redefines or drops, and whose rows have changed since. VACUUM changes none. */
  private async writtenBy(newest: CatalogState, store: TableStore): Promise<Set<ObjectId>> {
    const written = new Set<ObjectId>();
    for (const { id } of this.touched) {
      const [before, mine, now] = [this.base, this.state, newest].map((state) => state.record(id));
      if (before?.object.kind !== 'table' || !now || before.definedBy === mine?.definedBy) continue;
      if (!(await store.hasSameRows(before.object, before.location, now.location))) written.add(id);
    }
    return written;
  }
}
