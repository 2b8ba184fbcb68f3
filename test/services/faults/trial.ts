// One statement under one fault, judged by DuckDB.

import { expect } from 'vitest';
import type { Connection } from '../../../leader/client/connection.ts';
import { textRows } from '../../../leader/client/rows.ts';
import { fetchAll } from '../../harness/cluster.ts';
import type { Row } from '../../harness/compare.ts';
import type { Oracle } from '../../harness/duckdb.ts';
import { until } from '../../harness/processes.ts';
import { Random } from '../../sql/fuzz/random.ts';
import type { Moment, Rig } from './rig.ts';
import { FILES, factsOf, type Statement, statements } from './statements.ts';
import { type Blow, STRIKES } from './strikes.ts';

export const PHASES = {
  scan: ['scan'],
  exchange: ['exchange'],
  merge: ['merge'],
  commit: ['files', 'files', 'metadata', 'log'],
} satisfies Record<string, Moment[]>;

export interface Plan {
  readonly seed: number;
  /** No two trials of a cluster have the same. */
  readonly id: number;
  readonly kind: keyof typeof STRIKES;
  readonly phase: keyof typeof PHASES;
  /** By default, one is drawn. */
  readonly statement?: string;
  readonly settings?: readonly string[];
}

export async function loadFacts(rig: Rig, oracle: Oracle) {
  const inserts = Array.from({ length: FILES }, (_, file) => `INSERT INTO facts ${factsOf(file)}`);
  for (const sql of ['CREATE TABLE facts (i BIGINT, g BIGINT, v BIGINT)', ...inserts]) {
    await Promise.all([rig.leader.query(sql), oracle.run(sql)]);
  }
  for (let file = 0; file < FILES; file++) {
    const rows = await oracle.rows(`SELECT g, v FROM (${factsOf(file)})`);
    await rig.minio.put(`lake/in/${file}.csv`, rows.join('\n'));
  }
}

function choose({ id, kind, phase, statement }: Plan, random: Random) {
  const moment = random.pick(PHASES[phase]);
  const fits = ({ name, moments, storeMoments = moments }: Statement) =>
    (statement ?? name) === name && (kind === 'S3' ? storeMoments : moments).includes(moment);
  return { moment, statement: random.pick(statements(id, kind === 'Redis').filter(fits)) };
}

/** Gives the error, if there is one. `rows` gets those of the last statement as they come. */
async function attempt(connection: Connection, script: readonly string[], rows: Row[]) {
  try {
    for (const sql of script) {
      for await (const row of textRows(await connection.query(sql))) rows.push(row);
    }
  } catch (error) {
    return error;
  }
}

/** Throws unless the fault fell where it was planned, and did no harm. */
export async function runTrial(rig: Rig, oracle: Oracle, plan: Plan) {
  const random = new Random(plan.seed, plan.id);
  const { moment, statement } = choose(plan, random);
  await rig.whole();
  const connection = await rig.leader.connect();
  for (const sql of plan.settings ?? []) await fetchAll(connection, sql);
  for (const sql of statement.setup ?? []) {
    await Promise.all([fetchAll(connection, sql), oracle.run(sql)]);
  }

  const rows: Row[] = [];
  const reruns = rig.counter('a query will run again');
  let blow: Blow | undefined;
  let isSprung = false;
  let hasEnded = false;
  rig.hasSentTask = false;
  rig.watch = async (seen, holder, isOnControl) => {
    // To hold a control stream while others' rows flow would pass for a fault of its own.
    if (seen !== moment || isSprung || (statement.streams && isOnControl)) return;
    isSprung = true;
    // This node's rows wait, while another's reach the client.
    if (statement.streams && moment === 'merge') await until('rows come', () => rows.length > 0);
    const node = holder ?? random.pick(rig.nodes);
    blow = STRIKES[plan.kind]({ rig, moment, node, isOnControl, random });
    // Let go at once, these rows might be the last that the statement needs of the node.
    if (holder && blow.isFatal) await until('the run has failed', () => hasEnded || reruns() > 0);
  };
  const error = await attempt(connection, statement.sql, rows);
  hasEnded = true;
  rig.watch = undefined;
  await blow?.heal();
  await connection.close();

  const context = `${statement.name}, at ${moment}: ${blow?.name}`;
  expect(blow, `${context}: the fault never fell (${error})`).toBeDefined();
  const outcome = { statement, rows, error, blow, context };
  await (statement.check ? judgeWrite(outcome, rig, oracle) : judgeRead(outcome, oracle));
  // Without an exchange, a node may have had no part in the statement.
  const mustRerun = blow.isFatal && !error && statement.moments.includes('exchange');
  if (mustRerun) await until(`it has run again (${context})`, reruns);
  return error ? 'told of the fault' : reruns() > 0 ? 'run again' : 'undisturbed';
}

async function judgeRead({ statement, rows, error, context }, oracle: Oracle) {
  const expected = await oracle.rows(statement.sql[0]);
  if (error && statement.streams && rows.length > 0) {
    const hint = expect.stringContaining('run the query again');
    expect(error, context).toMatchObject({ sqlState: '08006', hint });
    const left = new Set(expected.map(String));
    const falseOrRepeated = rows.filter((row: Row) => !left.delete(String(row)));
    expect(falseOrRepeated, context).toEqual([]);
    return;
  }
  expect(error?.message, `${context}: a read failed before its first row`).toBeUndefined();
  const spelled = (all: Row[]) => (statement.streams ? all.map(String).sort() : all.map(String));
  expect(spelled(rows), context).toEqual(spelled(expected));
}

/** After the healing, so that a thawed node has had its chance to do harm. */
async function judgeWrite({ statement, error, blow, context }, rig: Rig, oracle: Oracle) {
  const { check, oracleCheck = check } = statement;
  const orNoTable = (failure: Error) => {
    if (!/does not exist/.test(failure.message)) throw failure;
  };
  const before = await oracle.rows(oracleCheck).catch(orNoTable);
  for (const sql of statement.oracle ?? statement.sql) await oracle.run(sql);
  const after = await oracle.rows(oracleCheck);
  await rig.whole();
  const found = await rig.leader.rows(check).catch(orNoTable);
  if (blow.killsLeader) {
    expect(error?.sqlState, context).toBe('08006');
    if (String(found) === String(before)) return;
  } else {
    expect(error?.message, `${context}: a write failed`).toBeUndefined();
  }
  expect(found?.map(String), context).toEqual(after.map(String));
}
