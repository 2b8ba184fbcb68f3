import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shoal } from '../../harness/cli.ts';

const page = readFileSync('docs/tuning.md', 'utf8');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms'))].map(
    ([, text]) => text,
  );
const linesOf = (text) => text.split('\n').flatMap((line) => line.trim() || []);
const adviceIn = (text) => linesOf(text).filter((line) => line.startsWith('Advice:'));

function patternOf(line) {
  return new RegExp(`^${line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*')}$`);
}

test('each command of docs/tuning.md prints the lines that follow it, and no other advice', async () => {
  const [, ...args] = blocks('sh')[0].trim().split(' ');
  const input = blocks('sql').join("SELECT 'next command';\n");
  const { status, stdout, stderr } = await shoal(args, { input });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });

  const outputs = stdout.split(/^ next command$/m);
  const claims = blocks('text');
  expect(outputs).toHaveLength(claims.length);
  for (const [at, claim] of claims.entries()) {
    let rest = linesOf(outputs[at]);
    for (const line of linesOf(claim)) {
      const found = rest.findIndex((printed) => patternOf(line).test(printed));
      expect(found, `"${line}" in\n${outputs[at]}`).toBeGreaterThanOrEqual(0);
      rest = rest.slice(found + 1);
    }
    expect(adviceIn(outputs[at])).toEqual(adviceIn(claim));
  }
});
