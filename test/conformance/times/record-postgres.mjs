// Rewrites the answers in postgres-answers.txt with those of the server that psql's PG* variables name.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const file = new URL('postgres-answers.txt', import.meta.url);
const ANSWER = `
  CREATE FUNCTION pg_temp.answer(expression text) RETURNS text LANGUAGE plpgsql AS $$
  DECLARE result text;
  BEGIN
    EXECUTE 'SELECT (' || expression || ')::text' INTO result;
    RETURN coalesce(to_json(result)::text, 'null');
  EXCEPTION WHEN OTHERS THEN RETURN '"error ' || SQLSTATE || '"';
  END $$;`;

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

function statementFor(line) {
  const echo = `SELECT ${quoted(line)};`;
  if (line.startsWith('# ')) return `SET timezone = '${line.split(', in ')[1] ?? 'UTC'}'; ${echo}`;
  if (line === '') return echo;
  const [sql] = line.split(' => ');
  return `SELECT ${quoted(`${sql} => `)} || pg_temp.answer(${quoted(sql)});`;
}

const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
const input = [ANSWER, ...lines.map(statementFor)].join('\n');
writeFileSync(file, execFileSync('psql', ['-XAtq', '-v', 'ON_ERROR_STOP=1'], { input }));
