import { INTEGER, VARCHAR } from '../../../../shared/types/sql-type.ts';
import { CONSTRAINT_WORDS } from '../../../postgres/definitions.ts';
import type { PgConstraint, PgTable } from '../../../postgres/objects.ts';
import { always, type SystemState } from '../system-table.ts';
import { isShown, nameColumns, standardTable } from './standard-table.ts';

interface KeyColumn {
  readonly key: PgConstraint;
  readonly table: PgTable;
  readonly name: string;
  /** In the key, from 0. */
  readonly at: number;
}

function shownKeys(state: SystemState): PgConstraint[] {
  return [...state.postgres.objects.constraints.values()].filter(({ table }) =>
    isShown(table, state),
  );
}

function columnsOf(key: PgConstraint, { table, columns }: Pick<PgConstraint, 'table' | 'columns'>) {
  return columns.map(
    (position, at): KeyColumn => ({
      key,
      table,
      at,
      name: table.definition.columns[position - 1].name,
    }),
  );
}

const keyName = nameColumns('constraint', (key: PgConstraint) => key);
const columnsKey = nameColumns('constraint', ({ key }: KeyColumn) => key);
const columnsTable = nameColumns('table', ({ table }: KeyColumn) => table);

const TABLE_CONSTRAINTS = standardTable('table_constraints', shownKeys, [
  ...keyName,
  ...nameColumns('table', ({ table }: PgConstraint) => table),
  ['constraint_type', VARCHAR, ({ kind }) => CONSTRAINT_WORDS[kind]],
  ...always(VARCHAR, 'NO', 'is_deferrable initially_deferred enforced'),
]);

const REFERENTIAL_CONSTRAINTS = standardTable(
  'referential_constraints',
  (state) => shownKeys(state).filter(({ references }) => references),
  [
    ...keyName,
    ...nameColumns('unique_constraint', ({ index }: PgConstraint) => index),
    ...always(VARCHAR, 'NONE', 'match_option'),
    ...always(VARCHAR, 'NO ACTION', 'update_rule delete_rule'),
  ],
);

function placeInReferencedKey({ key: { references, index }, at }: KeyColumn): number | undefined {
  return references && index && index.columns.indexOf(references.columns[at]) + 1;
}

const KEY_COLUMN_USAGE = standardTable(
  'key_column_usage',
  (state) => shownKeys(state).flatMap((key) => columnsOf(key, key)),
  [
    ...columnsKey,
    ...columnsTable,
    ['column_name', VARCHAR, ({ name }) => name],
    ['ordinal_position', INTEGER, ({ at }) => at + 1],
    ['position_in_unique_constraint', INTEGER, placeInReferencedKey],
  ],
);

/** Of a foreign key, these are the columns that it refers to. */
const CONSTRAINT_COLUMN_USAGE = standardTable(
  'constraint_column_usage',
  ({ postgres, rights }) =>
    [...postgres.objects.constraints.values()]
      .flatMap((key) => columnsOf(key, key.references ?? key))
      .filter(({ table }) => rights.owns(table.definition)),
  [...columnsTable, ['column_name', VARCHAR, ({ name }) => name], ...columnsKey],
);

export const STANDARD_KEY_TABLES = [
  TABLE_CONSTRAINTS,
  REFERENTIAL_CONSTRAINTS,
  KEY_COLUMN_USAGE,
  CONSTRAINT_COLUMN_USAGE,
];
