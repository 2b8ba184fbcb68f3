import { execFileSync } from 'node:child_process';
import { beforeAll, expect, it } from 'vitest';
import { bindValue, DIALECTS } from '../../../shared/remote/dialects.ts';
import { compareDatums } from '../../../shared/types/compare.ts';
import { parseDatum } from '../../../shared/types/parse.ts';
import { typeName } from '../../../shared/types/sql-type.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import type { TestCluster } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { connected, type Server } from './servers.ts';
import { MYSQL_TYPES, POSTGRES_SETUP, POSTGRES_TYPES } from './type-cases.ts';

/** The server's type, a value in its SQL, and the SQLSTATE of reading it. */
const UNREADABLE = {
  postgres: [
    ['numeric', '0.12345678901', '22003'],
    ['numeric', '1e28', '22003'],
    ['numeric(5,2)', "'NaN'", '22003'],
    ['date', "'infinity'", '22008'],
    ['timestamp', "'294276-01-01'", '22008'],
    ['interval', "'3000000 hours'", '22008'],
    ['int[]', "'{{1},{2}}'", '42804'],
  ],
  mysql: [
    ['boolean', '2', '22003'],
    ['date', "'0000-00-00'", '22008'],
    ['datetime', "'2024-00-10 01:00:00'", '22008'],
  ],
};

/** The server's type, a value in Shoal's SQL, and the SQLSTATE of writing it. */
const UNWRITABLE = {
  postgres: [
    ['varchar(3)', "'abcd'", '22001'],
    ['text', "decode('a\\x00'::blob)", '22000'],
    ['timestamp(0)', "TIMESTAMP '2024-01-01 00:00:00.5'", '22000'],
    ['numeric(50,2)', '1e-5::double', '22000'],
    ['numeric(3,-2)', '150', '22000'],
  ],
  mysql: [
    ['varchar(3)', "'abcd'", '22001'],
    ['varchar(3)', "'abc '", '22000'],
    ['varchar(3) CHARSET latin1', "'😀'", '22007'],
    ['tinyint', '128', '22003'],
    ['bigint unsigned', '-1', '22003'],
    ['bit(4)', '16', '22001'],
    ['double', "'NaN'::double", '22000'],
    ['float(7,2)', '0.125', '22000'],
    ['datetime', "TIMESTAMP '2024-01-01 00:00:00.5'", '22000'],
    ['date', "DATE '10000-01-01'", '22000'],
    ['time', "INTERVAL '900 hours'", '22000'],
    ["enum('a')", "'b'", '22000'],
  ],
};

/** Values that the server would change, or fail on, were they bound carelessly. */
const STRANGERS = {
  varchar: ['😀', 'AB', 'ab ', 'a\0'],
  smallint: ['24', '-1', '300'],
  bigint: ['-2', '9007199254740994'],
  date: ['0001-01-01 BC', '10000-01-01', '5000-01-01 BC'],
  timestamptz: ['1000-01-01', '9000-01-01'],
  interval: ['1 day', '900 hours'],
};

const literal = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** Declares the tests of a server's types. Its attachment is named for its type. */
export function checkTypes(type: Server['type'], started: () => [Server, TestCluster]) {
  const cases = (type === 'postgres' ? POSTGRES_TYPES : MYSQL_TYPES).map(
    ([remote, local, ...values], at) => ({
      name: `c${at}`,
      remote,
      local,
      literals: values.map((value) => (Array.isArray(value) ? value[0] : literal(value))),
      texts: values.map((value) => (Array.isArray(value) ? value[1] : value)),
    }),
  );
  const height = Math.max(...cases.map(({ texts }) => texts.length)) + 1;
  let server: Server;
  let cluster: TestCluster;
  const remote = (table: string) => `${type}.${server.schema}.${table}`;

  beforeAll(async () => {
    [server, cluster] = started();
    if (type === 'postgres') await server.run(POSTGRES_SETUP);
    const columns = cases.map(({ name, remote }) => `${name} ${remote}`);
    const rows = Array.from({ length: height }, (_, id) => [
      id,
      ...cases.map(({ literals }) => literals[id] ?? 'NULL'),
    ]);
    await server.run(`
      CREATE TABLE typed (id int, ${columns}); CREATE TABLE copied (id int, ${columns});
      ${rows.map((row) => `INSERT INTO typed VALUES (${row});`).join('\n')}`);
  });

  it('reads every type as it was written', async () => {
    const { columns, rows } = await cluster.query(`SELECT * FROM ${remote('typed')} ORDER BY id`);
    for (const [at, { remote, local, texts }] of cases.entries()) {
      const read = [typeName(columns[at + 1].type), ...rows.map((row) => row[at + 1])];
      const nulls = Array(height - texts.length).fill(null);
      expect.soft(read, remote).toEqual([local, ...texts, ...nulls]);
    }
  });

  it('writes every type back so that the server sees no difference', async () => {
    await cluster.query(`CREATE TABLE ${type}_typed AS SELECT * FROM ${remote('typed')}`);
    await cluster.query(`INSERT INTO ${remote('copied')} SELECT * FROM ${type}_typed`);
    const shown = cases.map(({ name, remote }) => {
      // A NUMERIC without a scale remembers its zeros, and MySQL prints six digits of a FLOAT.
      if (remote === 'numeric') return `trim_scale(${name})`;
      if (remote === 'numeric[]') return `${name} = '{1.5}'`;
      if (type === 'postgres') return name;
      return remote.startsWith('float') ? `CAST(${name} AS DOUBLE)` : `HEX(CONCAT(${name}))`;
    });
    const rowsOf = (table: string) => server.run(`SELECT ${shown} FROM ${table} ORDER BY id`);
    expect(await rowsOf('copied')).toEqual(await rowsOf('typed'));
  });

  it('binds values that compare there as they do here', () =>
    connected(server, async (connection) => {
      const { columns } = await connection.describe(server.schema, 'typed');
      const find = async (operand, operator, text, column) => {
        const parameters = [];
        const value = parseDatum(text, column.type);
        const bound = bindValue(DIALECTS[type], operand, value, column.type, parameters);
        if (!bound) return undefined;
        const sql = `SELECT id FROM typed WHERE ${operand.sql} ${operator} ${bound} ORDER BY id`;
        const ids = [];
        for await (const batch of connection.read(sql, parameters, [columns[0]])) {
          for (let row = 0; row < batch.rows; row++)
            ids.push(Number(readDatum(batch.columns[0], row)));
        }
        return ids;
      };
      for (const [at, { remote, texts }] of cases.entries()) {
        const column = columns[at + 1];
        const { exact, key } = column;
        if (!exact) continue;
        for (const [id, text] of texts.entries()) {
          const label = `${remote}: ${text}`;
          const before = texts.slice(0, id).map((_, id) => id);
          expect.soft(await find(exact, '<', text, column), label).toEqual(before);
          expect.soft(await find(exact, '=', text, column), label).toEqual([id]);
          if (!key) continue;
          const wanted = key.isExact ? [id] : expect.arrayContaining([id]);
          expect.soft(await find(key, '=', text, column), label).toEqual(wanted);
        }
        for (const text of STRANGERS[column.type.kind] ?? []) {
          const [value, ...held] = [text, ...texts].map((each) => parseDatum(each, column.type));
          const below = held.flatMap((each, id) => (compareDatums(each, value) <= 0 ? [id] : []));
          const found = await find(exact, '<=', text, column);
          if (found) expect.soft(found, `${remote}: ${text}`).toEqual(below);
          if (key) await find(key, '=', text, column);
        }
      }
    }));

  let tables = 0;
  async function tableOf(declared: string, value?: string) {
    const name = `single${tables++}`;
    await server.run(`CREATE TABLE ${name} (odd ${declared})`);
    if (value) await server.run(`INSERT INTO ${name} VALUES (${value})`);
    return name;
  }

  it.each(UNREADABLE[type])('refuses to read the %s %s', async (declared, value, sqlState) => {
    const table = await tableOf(declared, value);
    expect(await failureOf(cluster.query(`SELECT * FROM ${remote(table)}`))).toEqual({
      sqlState,
      text: expect.stringContaining(`attached database "${type}": column "odd"`),
    });
  });

  it.each(UNWRITABLE[type])(
    'refuses to write into %s the value %s',
    async (declared, value, state) => {
      const table = await tableOf(declared);
      const failure = await failureOf(
        cluster.query(`INSERT INTO ${remote(table)} SELECT ${value}`),
      );
      expect(failure).toEqual({ sqlState: state, text: expect.stringContaining(`"${type}"`) });
      expect(await server.run(`SELECT * FROM ${table}`)).toEqual([]);
    },
  );

  if (type === 'postgres') {
    it('reads, filters and writes a database that is not in UTF-8', async () => {
      await server.run("CREATE DATABASE old ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0");
      const target = server.url().replace(/dev$/, 'old');
      execFileSync('psql', [
        '-qX',
        `${target}?client_encoding=UTF8`,
        '-c',
        'CREATE TABLE t (s text)',
      ]);
      await cluster.query(`ATTACH '${target}' AS old (TYPE postgres)`);
      await cluster.query("INSERT INTO old.public.t VALUES ('é'), ('€')");
      const where = (test: string) => cluster.rows(`SELECT s FROM old.public.t WHERE ${test}`);
      expect(await where("s > 'é'")).toEqual([['€']]);
      expect(await where("s IN ('é', '😀')")).toEqual([['é']]);
      const failure = await failureOf(cluster.query("INSERT INTO old.public.t VALUES ('😀')"));
      expect(failure.sqlState).toBe('22P05');
    });
  }

  const wide = `${'1234567890'.repeat(3)}.${'0987654321'.repeat(3)}`;
  it.each([
    ['decimal(65,30)', 'numeric=text', wide],
    type === 'postgres'
      ? ['numeric', 'numeric=text', '0.12345678901234567890']
      : ['boolean', 'tinyint1_as_boolean=false', '2'],
  ])('takes a %s whole with %s', async (declared, setting, text) => {
    const table = await tableOf(declared);
    await cluster.query(
      `ATTACH OR REPLACE '${server.url()}?${setting}' AS ${type}2 (TYPE ${type})`,
    );
    await cluster.query(`INSERT INTO ${type}2.${server.schema}.${table} VALUES (${text})`);
    expect(await cluster.rows(`SELECT * FROM ${type}2.${server.schema}.${table}`)).toEqual([
      [text],
    ]);
  });
}
