// TPC-H as a Redshift user would load it: from .tbl files, into distributed and sorted tables.

import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Oracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { loadTpch, TABLES } from './data.ts';

/** Each table's DISTKEY, which is its SORTKEY too. The two small ones go whole to every node. */
const KEYS = {
  customer: 'c_custkey',
  lineitem: 'l_orderkey',
  orders: 'o_orderkey',
  part: 'p_partkey',
  partsupp: 'ps_partkey',
  supplier: 's_suppkey',
};

export interface LoadedTable {
  readonly name: string;
  readonly sortKey: string;
  readonly create: string;
  /** The names and types, as `read_csv` takes them. */
  readonly columns: string;
  readonly parquet: string;
  readonly tbl: string;
}

/** As dbgen writes them: a bar after every field. */
async function writeTbl(oracle: Oracle, parquet: string, path: string): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  await oracle.run(`COPY (SELECT *, NULL FROM '${parquet}') TO ${quoteText(partial)}
    (FORMAT csv, DELIMITER '|', QUOTE '', HEADER false)`);
  renameSync(partial, path);
}

async function declare(oracle: Oracle, parquet: string, name: string, type: string) {
  if (type !== 'VARCHAR') return `${name} ${type} NOT NULL ENCODE az64`;
  const [[longest]] = await oracle.rows(`SELECT max(length(${name})) FROM '${parquet}'`);
  return `${name} ${longest === '1' ? 'CHAR' : 'VARCHAR'}(${longest}) NOT NULL ENCODE lzo`;
}

export async function tpchTables(oracle: Oracle, scale: number): Promise<LoadedTable[]> {
  const tpch = loadTpch(scale);
  const folder = resolve(`.cache/tpch/sf${scale}-tbl`);
  mkdirSync(folder, { recursive: true });
  const tables = [];
  for (const name of TABLES) {
    const [parquet, tbl] = [tpch.fileOf(name), `${folder}/${name}.tbl`];
    if (!existsSync(tbl)) await writeTbl(oracle, parquet, tbl);
    const described = await oracle.rows(`DESCRIBE FROM '${parquet}'`);
    const declared = [];
    for (const [column, type] of described) {
      declared.push(await declare(oracle, parquet, column, type));
    }
    const sortKey = KEYS[name] ?? described[0][0];
    const style = KEYS[name] ? `DISTSTYLE KEY DISTKEY (${sortKey})` : 'DISTSTYLE ALL';
    const create = `CREATE TABLE ${name} (${declared}) ${style} COMPOUND SORTKEY (${sortKey})`;
    const columns = `{${described.map(([column, type]) => `'${column}': '${type}'`)}}`;
    tables.push({ name, sortKey, create, columns, parquet, tbl });
  }
  return tables;
}
