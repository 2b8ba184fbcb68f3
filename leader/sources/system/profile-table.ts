import { Pacer, SHORT_TURN_MS } from '../../../shared/runtime/pacer.ts';
import type { Datum } from '../../../shared/types/datum.ts';
import { INTEGER } from '../../../shared/types/sql-type.ts';
import type { Summary } from '../../history/known-statement.ts';
import type { QueryProfile } from '../../profile/document.ts';
import {
  rowOf,
  type SystemColumn,
  type SystemState,
  type SystemTable,
  systemTable,
} from './system-table.ts';

interface OfStatement {
  readonly summary: Summary;
}

export interface Profiled<Item> extends OfStatement {
  readonly profile: QueryProfile;
  readonly item: Item;
}

/** As in Redshift, lengths of time are in microseconds. So is a TIMESTAMP. */
export const micros = (ms: number | undefined) => (ms === undefined ? undefined : ms * 1000);

/** The `usesysid` of `pg_user`. A user that has been dropped has none. */
export function userId({ summary }: OfStatement, { postgres }: SystemState): number | undefined {
  return postgres.roleOid(summary.user) || undefined;
}

export const USERID: SystemColumn<OfStatement> = ['userid', INTEGER, userId];
export const QUERY: SystemColumn<OfStatement> = ['query', INTEGER, ({ summary }) => summary.id];

/** A table with rows from the profile of each statement that the user may see. */
export function profileTable<Item>(
  name: string,
  queryColumn: string,
  items: (profile: QueryProfile) => readonly Item[],
  columns: readonly SystemColumn<Profiled<Item>>[],
): SystemTable {
  async function rows(state: SystemState, queries?: ReadonlySet<number>) {
    const found: Datum[][] = [];
    const pacer = new Pacer(undefined, SHORT_TURN_MS);
    for (const statement of await state.workload.visibleTo(state.rights)) {
      const { summary } = statement;
      const profile = (!queries || queries.has(summary.id)) && statement.profile();
      if (!profile) continue;
      for (const item of items(profile))
        found.push(rowOf({ summary, profile, item }, columns, state));
      if (pacer.isOver) await pacer.next();
    }
    return found;
  }
  return { ...systemTable(name, () => [], columns), queryColumn, rows };
}
