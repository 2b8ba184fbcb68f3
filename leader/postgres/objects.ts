// The warehouse's objects in the shapes that PostgreSQL has them, each with its OID.

import { defined } from '../../shared/errors/assert.ts';
import { ADMIN, type RoleDefinition } from '../catalog/access-objects.ts';
import {
  type Constraint,
  DEFAULT_SCHEMA,
  INFORMATION_SCHEMA,
  type Relation,
  type SchemaDefinition,
  SYSTEM_SCHEMA,
  type TableDefinition,
  TEMPORARY_SCHEMA,
  type ViewDefinition,
} from '../catalog/objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import type { SystemTable } from '../sources/system/system-table.ts';
import {
  type ACCESS_METHODS,
  INFORMATION_SCHEMA_OID,
  OIDS,
  OidSpace,
  TEMPORARY_SCHEMA_OID,
} from './oids.ts';

export interface PgRole {
  readonly oid: number;
  readonly name: string;
  readonly definition: RoleDefinition;
}

export interface PgSchema {
  readonly oid: number;
  readonly name: string;
  /** Undefined if it is built in. */
  readonly definition?: SchemaDefinition;
}

interface InSchema {
  readonly oid: number;
  readonly name: string;
  readonly schema: PgSchema;
}

export interface PgRelation<Definition = Relation | SystemTable> extends InSchema {
  readonly kind: 'relation';
  readonly definition: Definition;
}

export type PgTable = PgRelation<TableDefinition>;

export interface PgView extends PgRelation<ViewDefinition> {
  readonly ruleOid: number;
}

/** A declared index, or the one that PostgreSQL would keep for a primary or unique key. */
export interface PgIndex extends InSchema {
  readonly kind: 'index';
  readonly table: PgTable;
  readonly method: keyof typeof ACCESS_METHODS;
  /** Here and below, columns go by their positions, from 1. */
  readonly columns: readonly number[];
  readonly key?: Constraint['kind'];
}

/** What has a row in `pg_class`. */
export type PgClass = PgRelation | PgIndex;

export interface PgConstraint extends InSchema {
  readonly kind: Constraint['kind'];
  readonly table: PgTable;
  readonly columns: readonly number[];
  /** Of a foreign key, that of the key that it refers to. */
  readonly index?: PgIndex;
  readonly references?: { readonly table: PgTable; readonly columns: readonly number[] };
}

export type PgObjects = ReturnType<typeof numberObjects>;

const WELL_KNOWN = new Map<string, number>(Object.entries(OIDS));

/** The last numbering. A definition that has not changed is the same object in the next statement. */
let last: { readonly definitions: readonly object[]; readonly objects: PgObjects } | undefined;

/** The same object for as long as no definition, owner or grant changes. */
export function objectsOf(
  catalog: CatalogView,
  roles: readonly RoleDefinition[],
  systemTables: readonly SystemTable[],
): PgObjects {
  const kinds = ['schema', 'table', 'view', 'permissions'] as const;
  const definitions = [...roles, ...kinds.flatMap((kind): object[] => catalog.all(kind))];
  if (!last || !areSame(last.definitions, definitions)) {
    last = { definitions, objects: numberObjects(catalog, roles, systemTables) };
  }
  return last.objects;
}

export function areSame(a: readonly object[], b: readonly object[]): boolean {
  return a.length === b.length && a.every((each, at) => each === b[at]);
}

function numberObjects(
  catalog: CatalogView,
  roleDefinitions: readonly RoleDefinition[],
  systemTables: readonly SystemTable[],
) {
  const oids = new OidSpace();
  const roles = roleDefinitions.map((definition): PgRole => {
    const oid = definition.id === ADMIN ? OIDS.administrator : oids.next(definition.id);
    return { oid, name: definition.name, definition };
  });
  const stored = [...catalog.all('table'), ...catalog.all('view')];
  const schemas = numberSchemas(catalog, stored, oids);
  const schemaNamed = new Map(schemas.map((schema) => [schema.name, schema]));
  const relations = [...systemTables, ...stored].map((definition): PgRelation => {
    const { name } = definition;
    const oid =
      definition.kind === 'system'
        ? (WELL_KNOWN.get(name) ?? oids.nextBuiltIn(name))
        : oids.next(definition.id);
    const schema = defined(schemaNamed.get(definition.schema), 'schema of a relation');
    return { kind: 'relation', oid, name, schema, definition };
  });
  const tables = relations.filter(isTable);
  const indexesOf = new Map(tables.map((table) => [table.oid, numberIndexes(table, oids)]));
  const indexes = [...indexesOf.values()].flat();
  const constraints = numberConstraints(tables, indexesOf, oids);
  const views = relations.flatMap(({ definition, ...view }): PgView[] =>
    definition.kind === 'view'
      ? [{ ...view, definition, ruleOid: oids.next(`${definition.id} rule`) }]
      : [],
  );
  const defaults = tables.flatMap((table) => numberDefaults(table, oids));
  const classes: PgClass[] = [...relations, ...indexes];
  return {
    roles: byOid(roles),
    schemas: byOid(schemas),
    classes: byOid(classes),
    constraints: byOid(constraints),
    relations,
    tables,
    indexes,
    indexesOf,
    /** The OIDs of the tables at either end of a foreign key. */
    linked: new Set(
      constraints.flatMap(({ table, references }) =>
        references ? [table.oid, references.table.oid] : [],
      ),
    ),
    views,
    defaults,
  };
}

function isTable(relation: PgRelation): relation is PgTable {
  return relation.definition.kind === 'table';
}

function byOid<Item extends { readonly oid: number }>(items: readonly Item[]) {
  return new Map(items.map((item) => [item.oid, item]));
}

function numberSchemas(catalog: CatalogView, stored: readonly Relation[], oids: OidSpace) {
  const schemas: PgSchema[] = [
    { oid: OIDS.systemSchema, name: SYSTEM_SCHEMA },
    { oid: INFORMATION_SCHEMA_OID, name: INFORMATION_SCHEMA },
  ];
  if (stored.some(({ schema }) => schema === TEMPORARY_SCHEMA)) {
    schemas.push({ oid: TEMPORARY_SCHEMA_OID, name: TEMPORARY_SCHEMA });
  }
  for (const definition of catalog.all('schema')) {
    const { id, name } = definition;
    const oid = name === DEFAULT_SCHEMA ? OIDS.publicSchema : oids.next(id);
    schemas.push({ oid, name, definition });
  }
  return schemas;
}

function positionsIn({ definition }: PgTable, fields: readonly number[]): number[] {
  return fields.map((field) => definition.columns.findIndex(({ id }) => id === field) + 1);
}

function numberDefaults(table: PgTable, oids: OidSpace) {
  return table.definition.columns.flatMap(({ id, default: text }, at) =>
    text === undefined
      ? []
      : [{ oid: oids.next(`${table.definition.id} default ${id}`), table, position: at + 1, text }],
  );
}

function numberIndexes(table: PgTable, oids: OidSpace): PgIndex[] {
  const { id, constraints, indexes } = table.definition;
  const index = ({ name, columns }: Pick<Constraint, 'name' | 'columns'>) => ({
    kind: 'index' as const,
    oid: oids.next(`${id} index ${name}`),
    name,
    schema: table.schema,
    table,
    columns: positionsIn(table, columns),
  });
  const keys = constraints.filter(({ kind }) => kind !== 'foreignKey');
  return [
    ...keys.map((key): PgIndex => ({ ...index(key), method: 'btree', key: key.kind })),
    ...indexes.map((each): PgIndex => ({ ...index(each), method: each.kind })),
  ];
}

function numberConstraints(
  tables: readonly PgTable[],
  indexesOf: ReadonlyMap<number, readonly PgIndex[]>,
  oids: OidSpace,
): PgConstraint[] {
  const tableWithId = new Map(tables.map((table) => [table.definition.id, table]));
  const keysOf = (table: PgTable) => indexesOf.get(table.oid)?.filter(({ key }) => key) ?? [];
  const asSet = (columns: readonly number[]) => columns.toSorted().join();
  return tables.flatMap((table) =>
    table.definition.constraints.map(({ kind, name, ...fields }): PgConstraint => {
      const oid = oids.next(`${table.definition.id} constraint ${name}`);
      const columns = positionsIn(table, fields.columns);
      const own = { kind, oid, name, schema: table.schema, table, columns };
      if (!fields.references) return { ...own, index: keysOf(table).find((i) => i.name === name) };
      const target = defined(tableWithId.get(fields.references.table), 'referenced table');
      const referenced = positionsIn(target, fields.references.columns);
      const index = keysOf(target).find((key) => asSet(key.columns) === asSet(referenced));
      return { ...own, index, references: { table: target, columns: referenced } };
    }),
  );
}
