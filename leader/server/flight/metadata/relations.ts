// Catalogs, schemas and tables, as far as the user may see them.

import * as arrow from 'apache-arrow';
import type { flight } from '../../../../proto/generated/flight.js';
import { ShoalError } from '../../../../shared/errors/shoal-error.ts';
import { matchesLike } from '../../../../shared/runtime/scalar/like.ts';
import { mapBounded } from '../../../../shared/storage/concurrently.ts';
import { DATABASE, TEMPORARY_SCHEMA } from '../../../catalog/objects.ts';
import { declaredType } from '../../../catalog/spelling.ts';
import { fieldOf } from '../../../flight/arrow-types.ts';
import { framedSchema } from '../../../flight/flight-data.ts';
import type { PgColumn } from '../../../postgres/catalog.ts';
import type { NamedRelation } from '../../../session/names.ts';
import { viewColumns } from '../../../session/view-columns.ts';
import type { StatementContext } from '../../../statements/context.ts';
import { objectsIn, visibleRelations } from '../../listed-objects.ts';
import { isOurCatalog, type Listing, listing, optional, required, TEXT } from './listing.ts';

const VIEWS_AT_ONCE = 16;
const TYPES = { table: 'TABLE', view: 'VIEW', system: 'SYSTEM TABLE' };
const TEMPORARY_TYPE = 'LOCAL TEMPORARY';

export const CATALOGS = listing([required('catalog_name', TEXT)], [], () => [[DATABASE]]);

export const TABLE_TYPES = listing([required('table_type', TEXT)], ['table_type'], () =>
  [...Object.values(TYPES), TEMPORARY_TYPE].map((type) => [type]),
);

export function schemas({ catalog, dbSchemaFilterPattern }: flight.CommandGetTables): Listing {
  const fields = [optional('catalog_name', TEXT), required('db_schema_name', TEXT)];
  return listing(fields, ['db_schema_name'], (context) =>
    [...objectsIn(context).schemas.values()]
      .filter(({ name }) => isOurCatalog(catalog) && isLike(name, dbSchemaFilterPattern))
      .filter(({ definition }) => !definition || context.rights.sees(definition))
      .map(({ name }) => [DATABASE, name]),
  );
}

export function tables(command: flight.CommandGetTables): Listing {
  const { includeSchema, tableTypes } = command;
  const fields = [
    optional('catalog_name', TEXT),
    optional('db_schema_name', TEXT),
    required('table_name', TEXT),
    required('table_type', TEXT),
    ...(includeSchema ? [required('table_schema', new arrow.Binary())] : []),
  ];
  const isWanted = (relation: NamedRelation) =>
    isOurCatalog(command.catalog) &&
    isLike(relation.schema, command.dbSchemaFilterPattern) &&
    isLike(relation.name, command.tableNameFilterPattern) &&
    (tableTypes.length === 0 || tableTypes.includes(typeOf(relation)));
  return listing(fields, ['db_schema_name', 'table_name'], (context) => {
    const shown = visibleRelations(context).filter(isWanted);
    return mapBounded(shown, VIEWS_AT_ONCE, async (relation) => {
      const row = [DATABASE, relation.schema, relation.name, typeOf(relation)];
      if (!includeSchema) return row;
      const columns = await columnsOf(relation, context);
      const schema = new arrow.Schema(columns.map((column) => describedField(column, relation)));
      return [...row, framedSchema(schema)];
    });
  });
}

function typeOf({ kind, schema }: NamedRelation): string {
  return kind === 'table' && schema === TEMPORARY_SCHEMA ? TEMPORARY_TYPE : TYPES[kind];
}

function isLike(name: string, pattern: string | null | undefined): boolean {
  if (typeof pattern !== 'string') return true;
  const [text, like] = [Buffer.from(name), Buffer.from(pattern)];
  return matchesLike(text, 0, text.length, like, 0, like.length);
}

/** A view whose files or tables are missing has no columns to show. */
async function columnsOf(relation: NamedRelation, context: StatementContext) {
  if (relation.kind !== 'view') return relation.columns;
  return viewColumns(relation, context).catch((error) => {
    if (error instanceof ShoalError && error.condition !== 'queryCanceled') return [];
    throw error;
  });
}

function describedField(
  column: Pick<PgColumn, 'name' | 'type'> & Partial<PgColumn>,
  relation: NamedRelation,
): arrow.Field {
  const { name, type } = column;
  const isDecimal = type.kind === 'decimal';
  const facts = {
    CATALOG_NAME: DATABASE,
    // The standard's text has the first of these, and Apache's libraries read the second.
    DB_SCHEMA_NAME: relation.schema,
    SCHEMA_NAME: relation.schema,
    TABLE_NAME: relation.name,
    TYPE_NAME: declaredType(column).replace(/\([\d,]+\)$/, ''),
    PRECISION: isDecimal ? type.precision : column.length,
    SCALE: isDecimal ? type.scale : undefined,
    IS_AUTO_INCREMENT: Number(column.identity !== undefined),
    IS_CASE_SENSITIVE: Number(type.kind === 'varchar'),
    IS_READ_ONLY: Number(relation.kind !== 'table'),
    IS_SEARCHABLE: 1,
    REMARKS: column.comment,
  };
  const field = fieldOf(name, type, !column.required);
  for (const [key, fact] of Object.entries(facts)) {
    if (fact !== undefined) field.metadata.set(`ARROW:FLIGHT:SQL:${key}`, String(fact));
  }
  return field;
}
