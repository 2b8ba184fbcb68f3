import { Fingerprints } from '../optimize/fingerprints.ts';
import type { Column } from '../plan/expr.ts';
import type { Join } from '../plan/plan.ts';
import { hasNullRow, type Save, tracksMatches } from './physical-plan.ts';

/**
 * Finds the joins of one plan that would build the same table, as the arms of a union do from one
 * month's days. Probes only read a table, unless they flag its rows, so one can serve them all.
 */
export class TwinTables {
  private readonly prints = new Fingerprints();
  private readonly firsts = new Map<string, Save>();

  constructor(private readonly nodeCount: number) {}

  /** The save of a join's build side, or else a view of an earlier one that holds the same. */
  share(join: Join, keys: readonly Column[], save: Save): Save {
    const key = this.keyOf(join, keys, save);
    if (key === undefined) return save;
    const origin = this.firsts.get(key);
    if (origin) return { ...save, buffer: origin.buffer, origin };
    this.firsts.set(key, save);
    return save;
  }

  private keyOf(join: Join, keys: readonly Column[], save: Save): string | undefined {
    const isWholeOnEachNode = this.nodeCount === 1 || save.part === 'all' || save.everywhere;
    if (!isWholeOnEachNode || save.partitionBy.length > 0 || tracksMatches(join)) return undefined;
    const print = this.prints.of(join.right);
    if (!print || print.openFilters.length > 0) return undefined;
    const columns = [...keys, ...save.columns].map(({ id }) => print.columns.get(id));
    if (columns.includes(undefined)) return undefined;
    const nulls = join.keys.map(({ nullsMatch }) => nullsMatch);
    return [print.rows, columns, nulls, hasNullRow(join), save.part, save.everywhere].join(' ');
  }
}
