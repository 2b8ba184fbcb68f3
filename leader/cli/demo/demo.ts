import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Connection } from '../../client/connection.ts';
import { type TextRow, textRows } from '../../client/rows.ts';
import { atExit, exitOnSignals } from '../exit.ts';
import { Table } from '../formats/table.ts';
import { print } from '../output.ts';
import { openTarget } from '../target.ts';
import { CUSTOMERS, ROWS_PER_FILE, writeLake, YEARS } from './lake.ts';

const QUERY = `SELECT c.segment, count(*) AS purchases, sum(e.amount)::DECIMAL(18,2) AS revenue
FROM 'events/**/*.parquet' e
JOIN 'customers.parquet' c ON c.customer_id = e.customer_id
WHERE e.event_type = 'purchase' AND e.month >= 7
GROUP BY c.segment
ORDER BY revenue DESC`;

/** `shoal demo`. */
export async function runDemo(): Promise<void> {
  exitOnSignals();
  const folder = mkdtempSync(join(tmpdir(), 'shoal-demo-'));
  atExit(() => {
    process.chdir(tmpdir());
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  process.chdir(folder);

  const files = YEARS * 12;
  const count = (n: number) => n.toLocaleString('en-US');
  await print(
    `Writing ${count(files * ROWS_PER_FILE)} events in ${files} files, partitioned by year and ` +
      `month, and ${count(CUSTOMERS)} customers.\n`,
  );
  await writeLake(folder);
  await print('Starting a leader and two compute nodes.\n');
  const connection = await openTarget({ nodes: 2 });

  await print(`\n${QUERY};\n`);
  const first = await fetchAll(connection, QUERY);
  const second = await fetchAll(connection, QUERY);
  await print(`\n${new Table(second.columns).render(second.rows)}`);
  const plan = await fetchAll(connection, `EXPLAIN ANALYZE ${QUERY}`);
  await print('\nThe plan, with the files that it read (EXPLAIN ANALYZE):\n\n');
  await print(plan.rows.map(([line]) => `${line}\n`).join(''));
  await print(`\nFirst run:  ${summaryOf(first)}\nSecond run: ${summaryOf(second)}\n`);
}

async function fetchAll(connection: Connection, sql: string) {
  const startedAt = performance.now();
  const result = await connection.query(sql);
  const rows: TextRow[] = [];
  for await (const row of textRows(result)) rows.push(row);
  const ms = performance.now() - startedAt;
  return { columns: result.columns, rows, ms, ...result.statistics() };
}

function summaryOf(run: Awaited<ReturnType<typeof fetchAll>>): string {
  const segments = `segments compiled: ${run.segmentsCompiled}, reused: ${run.segmentsReused}`;
  return `${run.ms.toFixed(1).padStart(7)} ms (${segments})`;
}
