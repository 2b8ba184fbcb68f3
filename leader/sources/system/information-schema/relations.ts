import { INTEGER, isInteger, type SqlType, VARCHAR } from '../../../../shared/types/sql-type.ts';
import { DATABASE, SYSTEM_SCHEMA, TEMPORARY_SCHEMA } from '../../../catalog/objects.ts';
import type { PgColumn } from '../../../postgres/catalog.ts';
import { viewText } from '../../../postgres/definitions.ts';
import type { PgRelation } from '../../../postgres/objects.ts';
import { loadViewColumns } from '../load-details.ts';
import { allColumns } from '../pg-catalog/columns.ts';
import { viewUses } from '../pg-catalog/dependencies.ts';
import { always, emptyTable, type SystemState } from '../system-table.ts';
import {
  inInformationSchema,
  isShown,
  nameColumns,
  standardTable,
  yesOrNo,
} from './standard-table.ts';

type ByKind = Partial<Record<SqlType['kind'], number>>;

const BINARY_DIGITS: ByKind = { smallint: 16, integer: 32, bigint: 64, real: 24, double: 53 };
const SECOND_DIGITS: ByKind = { date: 0, time: 6, timestamp: 6, timestamptz: 6, interval: 6 };
const BYTES_PER_CHARACTER = 4;

const shownRelations = (state: SystemState) =>
  state.postgres.objects.relations.filter((each) => isShown(each, state));

function tableType({ definition, schema }: PgRelation): string {
  if (schema.name === TEMPORARY_SCHEMA) return 'LOCAL TEMPORARY';
  return definition.kind === 'view' ? 'VIEW' : 'BASE TABLE';
}

const SCHEMATA = standardTable(
  'schemata',
  ({ postgres, rights }) =>
    [...postgres.objects.schemas.values()].filter(
      ({ definition }) => !definition || rights.sees(definition),
    ),
  [
    ...always(VARCHAR, DATABASE, 'catalog_name'),
    ['schema_name', VARCHAR, ({ name }) => name],
    ['schema_owner', VARCHAR, (it, { postgres }) => postgres.ownerName(it)],
    ...always(VARCHAR, null, 'default_character_set_catalog default_character_set_schema'),
    ...always(VARCHAR, null, 'default_character_set_name sql_path'),
  ],
);

const TABLES = standardTable<PgRelation>('tables', shownRelations, [
  ...nameColumns('table', (it: PgRelation) => it),
  ['table_type', VARCHAR, tableType],
  ...always(VARCHAR, null, 'self_referencing_column_name reference_generation'),
  ...always(
    VARCHAR,
    null,
    'user_defined_type_catalog user_defined_type_schema user_defined_type_name',
  ),
  ['is_insertable_into', VARCHAR, ({ definition }) => yesOrNo(definition.kind === 'table')],
  ...always(VARCHAR, 'NO', 'is_typed'),
  ...always(VARCHAR, null, 'commit_action'),
]);

const VIEWS = standardTable(
  'views',
  (state) => state.postgres.objects.views.filter((each) => isShown(each, state)),
  [
    ...nameColumns('table', (it: PgRelation) => it),
    [
      'view_definition',
      VARCHAR,
      ({ definition }, { rights }) => (rights.owns(definition) ? viewText(definition) : null),
    ],
    ...always(VARCHAR, 'NONE', 'check_option'),
    ...always(VARCHAR, 'NO', 'is_updatable is_insertable_into is_trigger_updatable'),
    ...always(VARCHAR, 'NO', 'is_trigger_deletable is_trigger_insertable_into'),
  ],
);

type Use = ReturnType<typeof viewUses>[number];

const VIEW_TABLE_USAGE = standardTable(
  'view_table_usage',
  (state) =>
    viewUses(state).filter(
      ({ used: { definition } }) => definition.kind !== 'system' && state.rights.owns(definition),
    ),
  [
    ...nameColumns('view', ({ view }: Use) => view),
    ...nameColumns('table', ({ used }: Use) => used),
  ],
);

async function shownColumns(state: SystemState) {
  await loadViewColumns(state, (view) => state.rights.sees(view));
  return allColumns(state.postgres, shownRelations(state));
}

type Shown = Awaited<ReturnType<typeof shownColumns>>[number];

const precision = ({ type }: PgColumn) =>
  type.kind === 'decimal' ? type.precision : BINARY_DIGITS[type.kind];
const radix = ({ type }: PgColumn) =>
  type.kind === 'decimal' ? 10 : BINARY_DIGITS[type.kind] && 2;

function scale({ type }: PgColumn): number | undefined {
  if (type.kind === 'decimal') return type.scale;
  return isInteger(type) ? 0 : undefined;
}

function octetLength({ column, type }: Shown): number | undefined {
  if (type.category !== 'S') return undefined;
  return Math.min((column.length ?? Number.POSITIVE_INFINITY) * BYTES_PER_CHARACTER, 2 ** 30);
}

const COLUMNS = standardTable<Shown>('columns', shownColumns, [
  ...nameColumns('table', ({ owner }: Shown) => owner),
  ['column_name', VARCHAR, ({ column }) => column.name],
  ['ordinal_position', INTEGER, ({ position }) => position],
  ['column_default', VARCHAR, ({ column }) => column.default],
  ['is_nullable', VARCHAR, ({ column }) => yesOrNo(!column.required)],
  ['data_type', VARCHAR, ({ type }) => (type.element ? 'ARRAY' : type.spelling)],
  ['character_maximum_length', INTEGER, ({ column }) => column.length],
  ['character_octet_length', INTEGER, octetLength],
  ['numeric_precision', INTEGER, ({ column }) => precision(column)],
  ['numeric_precision_radix', INTEGER, ({ column }) => radix(column)],
  ['numeric_scale', INTEGER, ({ column }) => scale(column)],
  ['datetime_precision', INTEGER, ({ column }) => SECOND_DIGITS[column.type.kind]],
  ...always(
    VARCHAR,
    null,
    'interval_type character_set_name collation_name domain_schema domain_name',
  ),
  ...always(VARCHAR, DATABASE, 'udt_catalog'),
  ...always(VARCHAR, SYSTEM_SCHEMA, 'udt_schema'),
  ['udt_name', VARCHAR, ({ type }) => type.name],
  ['is_identity', VARCHAR, ({ column }) => yesOrNo(column.identity)],
  [
    'identity_generation',
    VARCHAR,
    ({ column: { identity } }) => identity && (identity.byDefault ? 'BY DEFAULT' : 'ALWAYS'),
  ],
  ['identity_start', VARCHAR, ({ column }) => column.identity?.seed],
  ['identity_increment', VARCHAR, ({ column }) => column.identity?.step],
  ...always(VARCHAR, 'NEVER', 'is_generated'),
  ...always(VARCHAR, null, 'generation_expression'),
  ['is_updatable', VARCHAR, ({ owner }) => yesOrNo(owner.definition.kind === 'table')],
]);

const ABSENT = [
  emptyTable('routines', [
    VARCHAR,
    'specific_name routine_catalog routine_schema routine_name routine_type data_type',
  ]),
  emptyTable('sequences', [VARCHAR, 'sequence_catalog sequence_schema sequence_name data_type']),
  emptyTable('triggers', [
    VARCHAR,
    'trigger_catalog trigger_schema trigger_name event_object_schema event_object_table',
  ]),
  emptyTable('check_constraints', [
    VARCHAR,
    'constraint_catalog constraint_schema constraint_name check_clause',
  ]),
].map(inInformationSchema);

export const STANDARD_RELATION_TABLES = [
  SCHEMATA,
  TABLES,
  VIEWS,
  VIEW_TABLE_USAGE,
  COLUMNS,
  ...ABSENT,
];
