import { DIALECTS } from '../dialects.ts';
import type { Ask } from '../driver.ts';
import type { RemoteAddress, RemoteColumn, RemoteTable } from '../remote.ts';
import { mapType } from './types.ts';

const { quoteName } = DIALECTS.postgres;

export const SCHEMAS_SQL = `
  SELECT nspname FROM pg_catalog.pg_namespace
  WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'`;

const RELATIONS = `
  pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname = $1::text`;

export const TABLES_SQL = `SELECT c.relname FROM ${RELATIONS}`;

const TABLE_SQL = `
  SELECT c.oid, c.relkind, c.relhassubclass, current_setting('server_encoding'),
    has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
  FROM ${RELATIONS} AND c.relname = $2::text`;

/** Each column's type is peeled, through domains and one array, down to a base type. */
const COLUMNS_SQL = `
  WITH RECURSIVE peeled(attnum, depth, type, typmod, dimensions, is_array) AS (
    SELECT attnum, 0, atttypid, atttypmod, attndims::int, false
    FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attnum, depth + 1, coalesce(element.oid, t.typbasetype), greatest(typmod, t.typtypmod),
      greatest(dimensions, t.typndims), is_array OR element.oid IS NOT NULL
    FROM peeled JOIN pg_catalog.pg_type t ON t.oid = type
      LEFT JOIN pg_catalog.pg_type element ON element.oid = t.typelem AND element.typarray = t.oid
    WHERE t.typtype = 'd' OR element.typdelim = ',' AND NOT is_array
  )
  SELECT DISTINCT ON (a.attnum) a.attname, format_type(a.atttypid, a.atttypmod),
    CASE WHEN t.typtype = 'e' THEN 'enum' WHEN t.typtype = 'b' THEN t.typname END, typmod,
    CASE WHEN is_array THEN greatest(dimensions, 1) ELSE 0 END,
    (SELECT collisdeterministic FROM pg_catalog.pg_collation WHERE oid = a.attcollation),
    a.attnotnull, a.attgenerated <> '' OR a.attidentity = 'a',
    (SELECT n_distinct FROM pg_catalog.pg_stats s
      WHERE schemaname = $2 AND tablename = $3 AND s.attname = a.attname
      ORDER BY inherited DESC LIMIT 1)
  FROM peeled JOIN pg_catalog.pg_attribute a ON a.attrelid = $1 AND a.attnum = peeled.attnum
    JOIN pg_catalog.pg_type t ON t.oid = type
  ORDER BY a.attnum, depth DESC`;

/** The planner also knows of views, partitions, and what was added since the last ANALYZE. */
async function estimateRows(ask: Ask, schema: string, name: string): Promise<number> {
  const sql = `EXPLAIN (FORMAT JSON) SELECT FROM ${quoteName(schema)}.${quoteName(name)}`;
  const [[plan]] = await ask(sql);
  return JSON.parse(plan)[0].Plan['Plan Rows'];
}

export async function describe(
  ask: Ask,
  schema: string,
  name: string,
  { choices }: RemoteAddress,
): Promise<RemoteTable | undefined> {
  const [found] = await ask(TABLE_SQL, schema, name);
  if (!found) return undefined;
  const [oid, kind, hasHeirs, encoding, isReadable] = found;
  const rowEstimate = isReadable === 't' ? await estimateRows(ask, schema, name) : undefined;
  const toColumn = (row: string[]): RemoteColumn => {
    const [name, remoteType, base, typmod, dimensions, isDeterministic, ...facts] = row;
    const [isRequired, isGenerated, distinct] = facts;
    // A negative count is a share of the rows.
    const count = Number(distinct) < 0 ? -Number(distinct) * (rowEstimate ?? 0) : Number(distinct);
    const declared = {
      sql: quoteName(name),
      base,
      typmod: Number(typmod),
      dimensions: Number(dimensions),
      isDeterministic: isDeterministic === 't',
      isUtf8: encoding === 'UTF8',
    };
    return {
      name,
      remoteType,
      // NOT NULL does not bind a foreign table, nor a table that inherits and has dropped it.
      nullable: isRequired !== 't' || kind === 'f' || hasHeirs === 't',
      isGenerated: isGenerated === 't',
      distinctValues: Math.round(count) || undefined,
      ...mapType(declared, choices),
    };
  };
  const columns = (await ask(COLUMNS_SQL, oid, schema, name)).map(toColumn);
  return { schema, name, columns, rowEstimate };
}
