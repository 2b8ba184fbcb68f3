import { flight } from '../../../../proto/generated/flight.js';
import { decode, type Envelope } from '../../../flight/envelope.ts';
import { foreignKeys, primaryKeys } from './keys.ts';
import type { Listing } from './listing.ts';
import { CATALOGS, schemas, TABLE_TYPES, tables } from './relations.ts';
import { sqlInfo } from './sql-info.ts';
import { typeInfo } from './type-info.ts';

/** Undefined unless the command asks for metadata. Such a command is its own ticket. */
export function listingOf({ name, body }: Envelope): Listing | undefined {
  switch (name) {
    case 'CommandGetSqlInfo':
      return sqlInfo(decode(flight.CommandGetSqlInfo, body).info);
    case 'CommandGetXdbcTypeInfo':
      return typeInfo(decode(flight.CommandGetXdbcTypeInfo, body).dataType ?? undefined);
    case 'CommandGetCatalogs':
      return CATALOGS;
    case 'CommandGetDbSchemas':
      return schemas(decode(flight.CommandGetTables, body));
    case 'CommandGetTables':
      return tables(decode(flight.CommandGetTables, body));
    case 'CommandGetTableTypes':
      return TABLE_TYPES;
    case 'CommandGetPrimaryKeys':
      return primaryKeys(decode(flight.CommandGetPrimaryKeys, body));
    case 'CommandGetImportedKeys':
      return foreignKeys({ child: decode(flight.CommandGetPrimaryKeys, body) }, 'pk');
    case 'CommandGetExportedKeys':
      return foreignKeys({ parent: decode(flight.CommandGetPrimaryKeys, body) }, 'fk');
    case 'CommandGetCrossReference': {
      const { pkCatalog, pkDbSchema, pkTable, fkCatalog, fkDbSchema, fkTable } = decode(
        flight.CommandGetCrossReference,
        body,
      );
      const parent = { catalog: pkCatalog, dbSchema: pkDbSchema, table: pkTable };
      const child = { catalog: fkCatalog, dbSchema: fkDbSchema, table: fkTable };
      return foreignKeys({ parent, child }, 'pk');
    }
    default:
      return undefined;
  }
}
