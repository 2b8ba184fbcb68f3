// What PostgreSQL's functions of objects answer. `bind/catalog-functions.ts` makes SQL of them.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BIGINT, BOOLEAN, INTEGER, type SqlType, VARCHAR } from '../../shared/types/sql-type.ts';
import { privilegesOn, type Securable, THE_DATABASE } from '../access/permissions.ts';
import type { Rights } from '../access/rights.ts';
import { PUBLIC } from '../catalog/access-objects.ts';
import { TEMPORARY_SCHEMA } from '../catalog/objects.ts';
import { commentOn, type PostgresCatalog, securableOf } from './catalog.ts';
import { columnList, constraintText, indexText, viewText } from './definitions.ts';
import { namedObjects } from './object-names.ts';
import type { PgClass } from './objects.ts';
import { DATABASE_OID, OIDS, TEMPORARY_SCHEMA_OID } from './oids.ts';
import { INPUT_FUNCTIONS, typeWithOid } from './types.ts';

/**
 * Most are objects, given by OID or by name. A `position` is that of a column of the relation
 * before it. An `option` is a constant, and a `column` is any column: grants are on whole tables.
 */
export type Parameter =
  | 'relation'
  | 'schema'
  | 'role'
  | 'database'
  | 'type'
  | 'function'
  | 'constraint'
  | 'object'
  | 'position'
  | 'option'
  | 'column';

export type Answer = string | number | boolean | undefined;

export interface CatalogFunction {
  readonly takes: readonly Parameter[];
  readonly gives: SqlType;
  /** Has the numbers among its arguments, and its option as text. Undefined is NULL. */
  answer(catalog: PostgresCatalog, numbers: readonly number[], option?: string): Answer;
}

type Holder = Pick<Rights, 'has' | 'mayGrant' | 'isMemberOf' | 'actsAs'>;
type Answering = CatalogFunction['answer'];

function overloads(gives: SqlType, answer: Answering, ...forms: Parameter[][]): CatalogFunction[] {
  return forms.map((takes) => ({ takes, gives, answer }));
}

function ofClass(answer: (object: PgClass, ...given: Parameters<Answering>) => Answer): Answering {
  return (catalog, numbers, option) => {
    const object = catalog.objects.classes.get(numbers[0]);
    return object && answer(object, catalog, numbers, option);
  };
}

/** Whether the user has any of the privileges in a list such as `SELECT, INSERT WITH GRANT OPTION`. */
function hasAny(
  rights: Holder,
  list: string,
  kind: Securable['kind'],
  object: Securable | boolean,
) {
  const held = list.split(',').map((written) => {
    const [, word, withOption] = /^\s*(\w+)( with grant option)?\s*$/i.exec(written) ?? [];
    const name = word?.toLowerCase().replace(/^temp$/, 'temporary');
    const privilege = privilegesOn(kind).find((each) => each === name);
    if (!privilege) throw unknownPrivilege(written);
    if (typeof object !== 'boolean') {
      return withOption ? rights.mayGrant(privilege, object) : rights.has(privilege, object);
    }
    // Everyone may read what is built in.
    return !withOption && (object || privilege === 'select' || privilege === 'usage');
  });
  return held.includes(true);
}

function unknownPrivilege(written: string): ShoalError {
  const message = `unrecognized privilege type: "${written.trim()}"`;
  return new ShoalError('invalidParameterValue', message);
}

/** PUBLIC, which is no role, and has just what is granted to it. */
function everyone(catalog: PostgresCatalog): Holder {
  const no = () => false;
  const has: Holder['has'] = (wanted, object) =>
    catalog
      .permissionsOf(object)
      .grants.some(({ grantee, privilege }) => grantee === PUBLIC && privilege === wanted);
  return { has, mayGrant: no, isMemberOf: no, actsAs: no };
}

/** The user may be named first, and is otherwise the current one. */
function privilegeTest(
  subject: Parameter[],
  test: (catalog: PostgresCatalog, rights: Holder, oid: number, list: string) => Answer,
): CatalogFunction[] {
  const own: Answering = (catalog, [oid], list = '') => test(catalog, catalog.rights, oid, list);
  const anothers: Answering = (catalog, [user, oid], list = '') => {
    const role = catalog.objects.roles.get(user);
    if (role) return test(catalog, catalog.rights.of(role.definition.id), oid, list);
    return user === 0 ? test(catalog, everyone(catalog), oid, list) : undefined;
  };
  return [
    ...overloads(BOOLEAN, own, [...subject, 'option']),
    ...overloads(BOOLEAN, anothers, ['role', ...subject, 'option']),
  ];
}

function tablePrivilege({ objects }: PostgresCatalog, rights: Holder, oid: number, list: string) {
  const object = objects.classes.get(oid);
  return object && hasAny(rights, list, 'table', securableOf(object) ?? false);
}

function schemaPrivilege({ objects }: PostgresCatalog, rights: Holder, oid: number, list: string) {
  const schema = objects.schemas.get(oid);
  return (
    schema && hasAny(rights, list, 'schema', schema.definition ?? schema.name === TEMPORARY_SCHEMA)
  );
}

function databasePrivilege(_: PostgresCatalog, rights: Holder, oid: number, list: string) {
  return oid === DATABASE_OID ? hasAny(rights, list, 'database', THE_DATABASE) : undefined;
}

function hasRole({ objects }: PostgresCatalog, rights: Holder, oid: number, list: string) {
  const id = objects.roles.get(oid)?.definition.id;
  if (id === undefined) return undefined;
  return list.split(',').some((written) => {
    const word = written.trim().toLowerCase();
    if (word !== 'member' && word !== 'usage') throw unknownPrivilege(written);
    return word === 'member' ? rights.isMemberOf(id) : rights.actsAs(id);
  });
}

const description: Answering = ({ objects }, [oid], table) => {
  const relation = (table ?? 'pg_class') === 'pg_class' && objects.classes.get(oid);
  const object =
    relation || ((table ?? 'pg_namespace') === 'pg_namespace' && objects.schemas.get(oid));
  return object ? commentOn(object) : undefined;
};

const columnDescription = ofClass(
  (object, catalog, [, position]) => catalog.columnsOf(object)[position - 1]?.comment,
);

const indexDefinition = ofClass((index, catalog, [, position = 0], pretty) => {
  if (index.kind !== 'index') return undefined;
  if (position > 0) return columnList(index.table, index.columns.slice(position - 1, position));
  return indexText(index, pretty === 'true' ? catalog.shortName(index.table) : undefined);
});

const viewDefinition = ofClass((view) =>
  view.kind === 'relation' && view.definition.kind === 'view'
    ? viewText(view.definition)
    : undefined,
);

const constraintDefinition: Answering = (catalog, [oid]) => {
  const constraint = catalog.objects.constraints.get(oid);
  return constraint && constraintText(catalog, constraint);
};

/** An index lies within its table's files, and so takes no room of its own. */
const tableSize = overloads(
  BIGINT,
  ofClass((object, { tableBytes }) => {
    const table = object.kind === 'relation' ? securableOf(object) : undefined;
    return (table && tableBytes.get(table.id)) ?? 0;
  }),
  ['relation'],
);

const databaseSize: Answering = ({ tableBytes }, [oid]) =>
  oid === DATABASE_OID ? [...tableBytes.values()].reduce((a, b) => a + b, 0) : undefined;

/** All of these are in `pg_catalog`, which is always searched. */
const isBuiltIn = (parameter: Parameter, exists: (oid: number) => unknown) =>
  overloads(BOOLEAN, (_, [oid]) => (exists(oid) ? true : undefined), [parameter]);

export const CATALOG_FUNCTIONS: ReadonlyMap<string, readonly CatalogFunction[]> = new Map(
  Object.entries({
    has_table_privilege: privilegeTest(['relation'], tablePrivilege),
    has_any_column_privilege: privilegeTest(['relation'], tablePrivilege),
    has_column_privilege: privilegeTest(['relation', 'column'], tablePrivilege),
    has_schema_privilege: privilegeTest(['schema'], schemaPrivilege),
    has_database_privilege: privilegeTest(['database'], databasePrivilege),
    pg_has_role: privilegeTest(['role'], hasRole),
    obj_description: overloads(VARCHAR, description, ['object'], ['object', 'option']),
    shobj_description: overloads(VARCHAR, description, ['object', 'option']),
    col_description: overloads(VARCHAR, columnDescription, ['relation', 'position']),
    pg_get_userbyid: overloads(VARCHAR, ({ objects }, [oid]) => objects.roles.get(oid)?.name, [
      'role',
    ]),
    pg_get_viewdef: overloads(VARCHAR, viewDefinition, ['relation'], ['relation', 'option']),
    pg_get_indexdef: overloads(
      VARCHAR,
      indexDefinition,
      ['relation'],
      ['relation', 'position', 'option'],
    ),
    pg_get_constraintdef: overloads(
      VARCHAR,
      constraintDefinition,
      ['constraint'],
      ['constraint', 'option'],
    ),
    pg_table_is_visible: overloads(
      BOOLEAN,
      ofClass((object, catalog) => catalog.isVisible(object)),
      ['relation'],
    ),
    pg_type_is_visible: isBuiltIn('type', typeWithOid),
    pg_function_is_visible: isBuiltIn('function', (oid) =>
      INPUT_FUNCTIONS.some((f) => f.oid === oid),
    ),
    pg_collation_is_visible: isBuiltIn('object', (oid) => oid === OIDS.defaultCollation),
    pg_relation_is_publishable: overloads(
      BOOLEAN,
      ofClass(() => false),
      ['relation'],
    ),
    pg_my_temp_schema: overloads(
      INTEGER,
      ({ objects }) => objects.schemas.get(TEMPORARY_SCHEMA_OID)?.oid ?? 0,
      [],
    ),
    // No session sees another's temporary objects.
    pg_is_other_temp_schema: overloads(BOOLEAN, () => false, ['schema']),
    pg_table_size: tableSize,
    pg_relation_size: tableSize,
    pg_total_relation_size: tableSize,
    pg_indexes_size: overloads(
      BIGINT,
      ofClass(() => 0),
      ['relation'],
    ),
    pg_database_size: overloads(BIGINT, databaseSize, ['database']),
  }),
);

/** All the numbers that a parameter can have an answer for. `earlier` are those before it. */
export function domainOf(
  catalog: PostgresCatalog,
  parameter: Parameter,
  earlier: readonly number[],
): number[] {
  const { objects } = catalog;
  switch (parameter) {
    case 'constraint':
      return [...objects.constraints.keys()];
    case 'object':
      return [...objects.classes.keys(), ...objects.schemas.keys(), OIDS.defaultCollation];
    case 'relation':
      return [...objects.classes.keys()];
    case 'position': {
      const object = objects.classes.get(earlier[0]);
      return object ? [0, ...catalog.columnsOf(object).map((_, at) => at + 1)] : [];
    }
    case 'option':
    case 'column':
      return [];
    default:
      return namedObjects(catalog, parameter).map(({ oid }) => oid);
  }
}
