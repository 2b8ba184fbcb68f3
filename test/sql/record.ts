// Rewrites the rows under each bare `----` line, in the files named or in all, with DuckDB's answer.
import { writeFileSync } from 'node:fs';
import type { Oracle } from '../harness/duckdb.ts';
import { orderKeys } from '../harness/ordering.ts';
import { openFixtures } from './fixtures.ts';
import { type Case, formatRows, RESULT_FILES, readCases } from './result-file.ts';

function isRecorded({ outcome }: Pick<Case, 'outcome'>): boolean {
  return outcome.kind === 'rows' && outcome.source === 'duckdb';
}

async function record(oracle: Oracle, { head, text, sql, outcome }: Case): Promise<string> {
  // Where DuckDB spells a statement otherwise, or has none like it, a comment says so.
  const spelled = /^# duckdb:(.*)/m.exec(head)?.[1] ?? sql;
  if (outcome.kind === 'ok' && spelled && !/^(SET|RESET|ANALYZE|VACUUM)\b/.test(sql)) {
    await oracle.run(spelled);
  }
  if (!isRecorded({ outcome })) return text;
  const answer = await oracle.query(sql);
  const lines = formatRows(answer);
  if (orderKeys(sql, answer.names).length === 0) {
    lines.sort(new Intl.Collator('en', { numeric: true }).compare);
  }
  return [head, ...lines].join('\n');
}

const named = process.argv.slice(2);
for (const path of named.length > 0 ? named : RESULT_FILES) {
  // Such a file may be in Redshift's dialect.
  if (!readCases(path).some(isRecorded)) continue;
  const oracle = await openFixtures();
  const cases: string[] = [];
  for (const item of readCases(path)) {
    try {
      cases.push(await record(oracle, item));
    } catch (error) {
      console.error(`${path}:${item.line}: ${error}`);
      process.exitCode = 1;
      cases.push(item.text);
    }
  }
  writeFileSync(path, `${cases.join('\n\n')}\n`);
  oracle.close();
}
