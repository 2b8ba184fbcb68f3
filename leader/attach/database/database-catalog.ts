import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { defineField } from '../../../shared/formats/iceberg/fields.ts';
import { parseAddress } from '../../../shared/remote/address.ts';
import { withRemote } from '../../../shared/remote/open.ts';
import type {
  RemoteAddress,
  RemoteConnection,
  RemoteTable,
} from '../../../shared/remote/remote.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { emptyTable } from '../../statements/ddl/create-table.ts';
import type { AttachedCatalog, Attachment } from '../attached-catalog.ts';
import { spelling } from '../spelling.ts';
import { databaseSource } from './database-source.ts';
import { writable } from './insert.ts';

/** Each call makes a connection of its own, so a statement sees the tables as they now are. */
export function connect({ name, type, target, options }: Attachment): AttachedCatalog {
  const address = parseAddress(type === 'mysql' ? type : 'postgres', target, options, name);
  return {
    check: ({ signal }) => withRemote(address, signal, async () => {}),
    defaultSchema: async () => defaultSchemaOf(address),
    schemas: ({ signal }) => withRemote(address, signal, (remote) => remote.schemas()),
    tables: (schema, { signal }) => withRemote(address, signal, (remote) => remote.tables(schema)),
    async open(schema, table, { signal }) {
      const found = await withRemote(address, signal, (remote) => find(remote, schema, table));
      if (!found) return undefined;
      const definition = definitionOf(found);
      const source = databaseSource(address, found);
      return { definition, source, ...writable(address, found, definition) };
    },
  };
}

function defaultSchemaOf({ type, database, label }: RemoteAddress): string {
  if (type === 'postgres') return 'public';
  if (database) return database;
  throw new ShoalError('invalidSchemaName', `the address of "${label}" names no database`, {
    hint: `Name it with the table, as in ${label}.shop.orders.`,
  });
}

/** A name that is spelt exactly costs no listing. */
async function find(remote: RemoteConnection, schema: string, table: string) {
  const exact = await remote.describe(schema, table);
  if (exact) return exact;
  const itsSchema = spelling(await remote.schemas(), schema);
  const itsName = itsSchema && spelling(await remote.tables(itsSchema), table);
  return itsSchema && itsName ? remote.describe(itsSchema, itsName) : undefined;
}

function definitionOf(table: RemoteTable): TableDefinition {
  let lastFieldId = 0;
  const columns = table.columns.map(({ name, type, nullable }) =>
    defineField(name, type, !nullable, () => ++lastFieldId),
  );
  return { ...emptyTable({ ...table, replaced: undefined }), columns, lastFieldId };
}
