import * as arrow from 'apache-arrow';
import { DATABASE } from '../../../catalog/objects.ts';
import type { PgConstraint, PgTable } from '../../../postgres/objects.ts';
import type { StatementContext } from '../../../statements/context.ts';
import { objectsIn } from '../../listed-objects.ts';
import { INT32, isOurCatalog, type Listing, listing, optional, required, TEXT } from './listing.ts';

const NO_ACTION = 3;

/** Exact names, not patterns. */
interface TableFilter {
  readonly catalog?: string | null;
  readonly dbSchema?: string | null;
  readonly table: string;
}

const columnFields = (prefix: string) => [
  optional(`${prefix}catalog_name`, TEXT),
  optional(`${prefix}db_schema_name`, TEXT),
  required(`${prefix}table_name`, TEXT),
  required(`${prefix}column_name`, TEXT),
];

function columnCells({ table, columns }: Pick<PgConstraint, 'table' | 'columns'>, at: number) {
  return [DATABASE, table.schema.name, table.name, table.definition.columns[columns[at] - 1].name];
}

function isWanted(table: PgTable, filter: TableFilter | undefined, context: StatementContext) {
  if (!context.rights.sees(table.definition)) return false;
  if (!filter) return true;
  const { name, schema } = table;
  const isInSchema = (filter.dbSchema ?? schema.name) === schema.name;
  return isOurCatalog(filter.catalog) && isInSchema && filter.table === name;
}

export function primaryKeys(filter: TableFilter): Listing {
  // The standard's text has the last two the other way round. This is the order of Apache's library.
  const fields = [...columnFields(''), required('key_sequence', INT32), optional('key_name', TEXT)];
  return listing(fields, ['db_schema_name', 'key_sequence'], (context) =>
    [...objectsIn(context).constraints.values()]
      .filter(({ kind, table }) => kind === 'primaryKey' && isWanted(table, filter, context))
      .flatMap((key) => key.columns.map((_, at) => [...columnCells(key, at), at + 1, key.name])),
  );
}

/** Those from `child` to `parent`, in the order of one side's names. */
export function foreignKeys(
  { parent, child }: { readonly parent?: TableFilter; readonly child?: TableFilter },
  side: 'pk' | 'fk',
): Listing {
  const fields = [
    ...columnFields('pk_'),
    ...columnFields('fk_'),
    required('key_sequence', INT32),
    optional('fk_key_name', TEXT),
    optional('pk_key_name', TEXT),
    required('update_rule', new arrow.Uint8()),
    required('delete_rule', new arrow.Uint8()),
  ];
  const names = ['db_schema_name', 'table_name', 'key_name'].map((name) => `${side}_${name}`);
  return listing(fields, [...names, 'key_sequence'], (context) =>
    [...objectsIn(context).constraints.values()].flatMap((key) => {
      const { table, references, name, index } = key;
      if (!references || !isWanted(references.table, parent, context)) return [];
      if (!isWanted(table, child, context)) return [];
      return key.columns.map((_, at) => [
        ...columnCells(references, at),
        ...columnCells(key, at),
        ...[at + 1, name, index?.name ?? null, NO_ACTION, NO_ACTION],
      ]);
    }),
  );
}
