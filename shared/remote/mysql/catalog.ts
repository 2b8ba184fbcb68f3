import { DIALECTS } from '../dialects.ts';
import type { Ask } from '../driver.ts';
import type { RemoteAddress, RemoteColumn, RemoteTable } from '../remote.ts';
import { mapType } from './types.ts';

export const SCHEMAS_SQL = `
  SELECT schema_name FROM information_schema.schemata
  WHERE schema_name NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')`;

export const TABLES_SQL = 'SELECT table_name FROM information_schema.tables WHERE table_schema = ?';

// The catalog's names may compare without case, so each row says which table it is of.
const OF_TABLE = 'table_schema = ? AND table_name = ?';

const TABLE_SQL = `
  SELECT table_name, table_type, table_rows, t.engine, e.transactions
  FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
  WHERE ${OF_TABLE}`;

const COLUMNS_SQL = `
  SELECT table_name, column_name, column_type, data_type, numeric_precision, numeric_scale,
    datetime_precision, character_set_name, collation_name, is_nullable, extra
  FROM information_schema.columns WHERE ${OF_TABLE} ORDER BY ordinal_position`;

const INDEXES_SQL = `
  SELECT table_name, column_name, cardinality FROM information_schema.statistics
  WHERE ${OF_TABLE} AND seq_in_index = 1 AND index_type IN ('BTREE', 'HASH')`;

function whyUnwritable(isView: boolean, engine: string, hasTransactions: string) {
  if (isView) return 'it is a view, whose tables may have no transactions';
  if (hasTransactions === 'YES') return undefined;
  return `its engine, ${engine}, has no transactions, so a failure would leave some of the rows`;
}

export async function describe(
  ask: Ask,
  schema: string,
  name: string,
  { choices }: RemoteAddress,
): Promise<RemoteTable | undefined> {
  const rowsOf = async (sql: string) =>
    (await ask(sql, schema, name)).filter(([table]) => table === name).map((row) => row.slice(1));
  const [found] = await rowsOf(TABLE_SQL);
  if (!found) return undefined;
  const [kind, rows, engine, hasTransactions] = found;
  const isView = kind.endsWith('VIEW');
  const indexes = new Map((await rowsOf(INDEXES_SQL)).map(([column, count]) => [column, count]));
  const toColumn = (row: string[]): RemoteColumn => {
    const [name, remoteType, base, precision, scale, timePlaces, ...facts] = row;
    const [charset, collation, isNullable, extra] = facts;
    const places = scale || timePlaces;
    const declared = {
      sql: DIALECTS.mysql.quoteName(name),
      remoteType,
      base,
      precision: Number(precision),
      places: places ? Number(places) : undefined,
      charset,
      collation,
    };
    return {
      name,
      remoteType,
      nullable: isNullable === 'YES' || isView,
      isGenerated: /(VIRTUAL|STORED) GENERATED/.test(extra),
      distinctValues: Number(indexes.get(name)) || undefined,
      ...mapType(declared, choices),
    };
  };
  return {
    schema,
    name,
    columns: (await rowsOf(COLUMNS_SQL)).map(toColumn),
    // MySQL keeps this figure for a day, so 0 may only mean that the table was new.
    rowEstimate: Number(rows) || undefined,
    unwritable: whyUnwritable(isView, engine, hasTransactions),
  };
}
