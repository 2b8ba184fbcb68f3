import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evaluateSql, isSameAnswer } from './evaluate-sql.ts';

const text = readFileSync(new URL('postgres-answers.txt', import.meta.url), 'utf8');
const sections = text
  .split(/^# /m)
  .slice(1)
  .map((section) => section.trimEnd().split('\n'))
  .map(([heading, ...lines]) => [heading, lines]);

test.each(sections)('%s', (heading, lines) => {
  const [, zone] = heading.split(', in ');
  const wrong = lines.flatMap((line) => {
    const [sql, answer] = line.split(' => ');
    const ours = evaluateSql(sql, zone);
    return isSameAnswer(ours, JSON.parse(answer)) ? [] : [`${line}, not ${JSON.stringify(ours)}`];
  });
  expect(lines).not.toEqual([]);
  expect(wrong).toEqual([]);
});
