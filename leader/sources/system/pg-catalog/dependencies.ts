// In PostgreSQL a view is a rule, and it is the rule that depends on what the view reads.

import { BOOLEAN, INTEGER, VARCHAR } from '../../../../shared/types/sql-type.ts';
import type { PgRelation, PgView } from '../../../postgres/objects.ts';
import { OIDS } from '../../../postgres/oids.ts';
import { boundRelation } from '../../../session/stored-view.ts';
import { always, type SystemState, systemTable } from '../system-table.ts';

/** The OID of a system table, that of an object in it, and perhaps the position of a column. */
type Address = readonly [table: number, oid: number, position?: number];
/** Normal, automatic or internal: whether the dependent holds the other, goes with it, or is part of it. */
type Dependency = readonly [dependent: Address, type: 'n' | 'a' | 'i', referenced: Address];

interface Use {
  readonly view: PgView;
  readonly used: PgRelation;
  /** Of the columns that it reads of a table. */
  readonly positions: readonly number[];
}

/** One for each view and what it names, however often. */
export function viewUses({ postgres: { objects, catalog } }: SystemState): Use[] {
  const numbered = new Map(objects.relations.map((each) => [each.definition, each]));
  return objects.views.flatMap((view) => {
    const uses = new Map<PgRelation, Use>();
    for (const binding of view.definition.bindings) {
      const relation = boundRelation(catalog, binding);
      const used = relation && numbered.get(relation);
      if (!used) continue;
      const read = new Set(binding.columns.filter(({ read }) => read).map(({ id }) => id));
      const columns = relation.kind === 'table' ? relation.columns : [];
      uses.set(used, {
        view,
        used,
        positions: columns.flatMap(({ id }, at) => (read.has(id) ? [at + 1] : [])),
      });
    }
    return [...uses.values()];
  });
}

function onColumns(
  dependent: Address,
  type: Dependency[1],
  { oid }: PgRelation,
  positions: readonly number[],
) {
  const parts = positions.length > 0 ? positions : [0];
  return parts.map((position): Dependency => [dependent, type, [OIDS.pg_class, oid, position]]);
}

function dependencies(state: SystemState): Dependency[] {
  const { tables, views, indexes, constraints } = state.postgres.objects;
  const rule = (view: PgView): Address => [OIDS.pg_rewrite, view.ruleOid];
  return [
    ...[...tables, ...views].map(
      ({ oid, schema }): Dependency => [[OIDS.pg_class, oid], 'n', [OIDS.pg_namespace, schema.oid]],
    ),
    ...views.flatMap((view) => onColumns(rule(view), 'i', view, [])),
    ...viewUses(state).flatMap(({ view, used, positions }) =>
      onColumns(rule(view), 'n', used, positions),
    ),
    ...indexes.flatMap(({ oid, key, table, columns }) =>
      key ? [] : onColumns([OIDS.pg_class, oid], 'a', table, columns),
    ),
    ...[...constraints.values()].flatMap(({ oid, table, columns, references, index }) => {
      const key: Address = [OIDS.pg_constraint, oid];
      const own = onColumns(key, 'a', table, columns);
      if (references) own.push(...onColumns(key, 'n', references.table, references.columns));
      else if (index) own.push([[OIDS.pg_class, index.oid], 'i', key]);
      return own;
    }),
  ];
}

const PG_DEPEND = systemTable('pg_depend', dependencies, [
  ['classid', INTEGER, ([[table]]) => table],
  ['objid', INTEGER, ([[, oid]]) => oid],
  ...always(INTEGER, 0, 'objsubid'),
  ['refclassid', INTEGER, ([, , [table]]) => table],
  ['refobjid', INTEGER, ([, , [, oid]]) => oid],
  ['refobjsubid', INTEGER, ([, , [, , position]]) => position ?? 0],
  ['deptype', VARCHAR, ([, type]) => type],
]);

const PG_REWRITE = systemTable('pg_rewrite', ({ postgres }) => postgres.objects.views, [
  ['oid', INTEGER, ({ ruleOid }) => ruleOid],
  ...always(VARCHAR, '_RETURN', 'rulename'),
  ['ev_class', INTEGER, ({ oid }) => oid],
  ...always(VARCHAR, '1', 'ev_type'),
  ...always(VARCHAR, 'O', 'ev_enabled'),
  ...always(BOOLEAN, true, 'is_instead'),
]);

export const DEPENDENCY_TABLES = [PG_DEPEND, PG_REWRITE];
