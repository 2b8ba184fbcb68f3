import {
  DuckDBInstance,
  DuckDBIntervalValue,
  DuckDBTypeId,
  type DuckDBValue,
} from '@duckdb/node-api';
import type { Expected, Row } from './compare.ts';

export const DIALECT = `
  SET integer_division = true;
  SET default_null_order = 'nulls_last_on_asc_first_on_desc';
  SET timezone = 'UTC'`;

const NESTED = [DuckDBTypeId.LIST, DuckDBTypeId.STRUCT, DuckDBTypeId.MAP];

export type Oracle = Awaited<ReturnType<typeof openOracle>>;

/** An in-memory DuckDB that speaks Shoal's dialect and never fetches an extension. */
export async function openOracle(settings: Record<string, string> = {}) {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    ...settings,
  });
  const connection = await instance.connect();
  await connection.run(DIALECT);

  async function query(sql: string): Promise<Expected & { names: string[] }> {
    const result = await connection.runAndReadAll(sql);
    const types = result.columnTypes().map((type) => type.typeId);
    // The client library spells nested values its own way, so those are asked for again as text.
    const asText = types.map((type, i) => `#${i + 1}${NESTED.includes(type) ? '::VARCHAR' : ''}`);
    const values = types.some((type) => NESTED.includes(type))
      ? await connection.runAndReadAll(`SELECT ${asText} FROM (${sql}\n)`)
      : result;
    return {
      names: result.columnNames(),
      floats: types.map((type) => type === DuckDBTypeId.FLOAT || type === DuckDBTypeId.DOUBLE),
      rows: values.getRows().map((row) => row.map((value, i) => textOf(value, types[i]))),
    };
  }

  return {
    /** Runs statements, and holds the last one's result without converting it. */
    run: (sql: string) => connection.run(sql),
    query,
    rows: async (sql: string): Promise<Row[]> => (await query(sql)).rows,
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

function textOf(value: DuckDBValue, type: DuckDBTypeId): string | null {
  if (value === null) return null;
  if (Object.is(value, -0)) return '-0';
  if (type === DuckDBTypeId.FLOAT) return String(shortestReal(Number(value)));
  return value instanceof DuckDBIntervalValue ? postgresStyle(String(value)) : String(value);
}

/** PostgreSQL shortens "month", has "-1 days", and signs a part that follows a negative one. */
function postgresStyle(interval: string): string {
  return interval
    .replace('month', 'mon')
    .replace(/-1 (year|mon|day)\b/g, '-1 $1s')
    .replace(/(-\d+ [a-z]+ )(?=\d)/g, '$1+');
}

/** The decimal of the fewest digits that names this 32-bit float. A tie goes to the even one. */
function shortestReal(value: number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const longer = value.toExponential(digits);
    const tiesToEven = Number(longer) === value && /[02468]\.?5e/.test(longer);
    const candidate = Number(tiesToEven ? longer.replace('5e', 'e') : value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return value;
}
