import { startCluster } from '../harness/cluster.ts';
import { psql } from '../harness/postgres-clients.ts';
import { startPostgres } from '../harness/postgres-server.ts';
import type { BenchOptions } from './options.ts';
import { median, table } from './report.ts';

const TABLES = 1000;
const COLUMNS = Array.from({ length: 19 }, (_, at) => `c${at} varchar(20)`).join(', ');

const COMMANDS = [
  '\\dt',
  '\\d t4',
  '\\dp',
  "SELECT * FROM information_schema.columns WHERE table_name = 't4'",
  'SELECT DISTINCT ev_class::regclass, refobjid::regclass FROM pg_rewrite r JOIN pg_depend ON objid = r.oid',
];

function definitions(): string {
  const tables = Array.from({ length: TABLES }, (_, at) => {
    const view = at % 4 === 0 ? `CREATE VIEW v${at} AS SELECT id, c1 FROM t${at};` : '';
    return `CREATE TABLE t${at} (id int PRIMARY KEY, ${COLUMNS}); ${view}`;
  });
  return `BEGIN; ${tables.join('\n')} COMMIT;`;
}

async function run(port: number, input: string): Promise<string> {
  const { status, stdout, stderr } = await psql(port, ['-q', '-v', 'ON_ERROR_STOP=1'], { input });
  if (status !== 0) throw new Error(stderr);
  return stdout;
}

async function elapsedMs(port: number, command: string): Promise<number> {
  const start = performance.now();
  await run(port, command);
  return performance.now() - start;
}

/** Each time is that of a whole psql, from its start to its exit. */
export async function benchCatalog({ runs }: BenchOptions): Promise<string> {
  const servers = await Promise.all([startCluster({ nodes: 1, slices: 2 }), startPostgres()]);
  const rows = [];
  try {
    for (const { pgPort } of servers) await run(pgPort, definitions());
    for (const command of COMMANDS) {
      const [ours, theirs]: number[][] = [[], []];
      for (let round = 0; round < runs; round++) {
        ours.push(await elapsedMs(servers[0].pgPort, command));
        theirs.push(await elapsedMs(servers[1].pgPort, command));
      }
      const [later, peer] = [median(ours.slice(1)), median(theirs.slice(1))];
      rows.push([
        `\`${command}\``,
        ...[ours[0], later, peer, later / peer].map((n) => n.toFixed(1)),
      ]);
    }
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
  const header = ['Command', 'First', 'Later', 'PostgreSQL', 'Ratio'];
  return `Milliseconds for psql to ask about ${TABLES} tables.\n\n${table([header, ...rows])}`;
}
