import type { Connection } from '../../client/connection.ts';
import type { Parameter, QueryStatistics } from '../../session/session.ts';

export interface Run extends QueryStatistics {
  /** From sending the first statement to receiving the last row. */
  readonly ms: number;
  readonly rows: number;
}

/** Runs statements to their end and drops the rows. The last one takes the parameters. */
export async function timedRun(
  connection: Connection,
  statements: readonly string[],
  parameters: readonly Parameter[] = [],
): Promise<Run> {
  const parts: QueryStatistics[] = [];
  let rows = 0;
  const startedAt = performance.now();
  for (const [at, sql] of statements.entries()) {
    const result = await connection.query(sql, at === statements.length - 1 ? parameters : []);
    for await (const batch of result.batches) rows += batch.numRows;
    parts.push(result.statistics());
  }
  const ms = performance.now() - startedAt;
  const sum = (name: keyof QueryStatistics) => parts.reduce((total, part) => total + part[name], 0);
  return {
    ms,
    rows,
    segmentsCompiled: sum('segmentsCompiled'),
    segmentsReused: sum('segmentsReused'),
    generateMs: sum('generateMs'),
    compileMs: sum('compileMs'),
  };
}
