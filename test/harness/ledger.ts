// A workload for tests of failures: transactions over two tables, and a model of what each leaves.

import { expect } from 'vitest';
import type { Connection } from '../../leader/client/connection.ts';
import { fetchAll } from './cluster.ts';

type Row = readonly [table: 'debits' | 'credits', id: number, amount: number];

export interface Step {
  readonly statements: readonly string[];
  apply(rows: readonly Row[]): Row[];
}

const block = (...statements: string[]) => ['BEGIN', ...statements, 'COMMIT'];

/** Each takes a number that no step has had. */
export const STEPS = {
  transfer: (n: number): Step => ({
    statements: block(
      `INSERT INTO debits (id, amount) VALUES (${n}, 1), (${-n}, 2)`,
      `INSERT INTO credits VALUES (${n}, 3)`,
    ),
    apply: (rows) => [...rows, ['debits', n, 1], ['debits', -n, 2], ['credits', n, 3]],
  }),
  append: (n: number): Step => ({
    statements: [`INSERT INTO credits VALUES (${n}, 5), (${n}, 6)`],
    apply: (rows) => [...rows, ['credits', n, 5], ['credits', n, 6]],
  }),
  revise: (n: number): Step => ({
    statements: block(
      'UPDATE credits SET amount = amount + 1',
      `DELETE FROM debits WHERE id < 0 OR id < ${n - 20}`,
    ),
    apply: (rows) =>
      rows
        .filter(([table, id]) => table === 'credits' || (id >= 0 && id >= n - 20))
        .map(([table, id, amount]) => [table, id, table === 'credits' ? amount + 1 : amount]),
  }),
  swap: (n: number): Step => ({
    statements: block(
      `CREATE TABLE next AS SELECT id, amount + 10 AS amount FROM credits WHERE id >= ${n - 20}`,
      'DROP TABLE credits',
      'ALTER TABLE next RENAME TO credits',
    ),
    apply: (rows) =>
      rows
        .filter(([table, id]) => table === 'debits' || id >= n - 20)
        .map(([table, id, amount]) => [table, id, table === 'credits' ? amount + 10 : amount]),
  }),
  vacuum: (): Step => ({
    statements: ["SET snapshot_retention = '0 seconds'", 'VACUUM'],
    apply: (rows) => [...rows],
  }),
};

const READ = `SELECT 'debits', id, amount, serial FROM debits
  UNION ALL SELECT 'credits', id, amount, NULL FROM credits`;

const spelled = (rows: readonly (readonly unknown[])[]) =>
  rows.map((row) => row.slice(0, 3).join()).sort();

export class Ledger {
  private rows: readonly Row[] = [];
  /** What the rows are if a commit that got no clear answer has happened. */
  private doubt: readonly Row[] | undefined;
  private count = 0;

  static async create(connection: Connection): Promise<Ledger> {
    for (const sql of [
      'CREATE TABLE debits (id INT, amount INT, serial BIGINT IDENTITY(1, 1)) DISTKEY (id)',
      'CREATE TABLE credits (id INT, amount INT)',
    ]) {
      await fetchAll(connection, sql);
    }
    return new Ledger();
  }

  /** Gives the error, if there is one. Only a lost leader or 08007 leaves the outcome open. */
  async run(connection: Connection, make: (n: number) => Step) {
    const { statements, apply } = make(++this.count);
    for (const sql of statements) {
      const error = await fetchAll(connection, sql).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (!error) continue;
      const isOpen = error.sqlState === '08007' || error.message.includes('lost the leader');
      if (isOpen && sql === statements.at(-1)) this.doubt = apply(this.rows);
      await fetchAll(connection, 'ROLLBACK').catch(() => {});
      return error;
    }
    this.rows = apply(this.rows);
    return undefined;
  }

  /** Every acknowledged commit is there, no other is partly there, and no identity is repeated. */
  async check(connection: Connection, context: string): Promise<void> {
    const { rows } = await fetchAll(connection, READ);
    if (this.doubt && `${spelled(rows)}` === `${spelled(this.doubt)}`) this.rows = this.doubt;
    this.doubt = undefined;
    expect(spelled(rows), context).toEqual(spelled(this.rows));
    const serials = rows.flatMap((row) => row[3] ?? []);
    expect(new Set(serials).size, context).toBe(serials.length);
  }
}
