import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { AGGREGATE_FAMILIES } from '../../../leader/functions/aggregates.ts';
import { FAMILIES } from '../../../leader/functions/registry.ts';

const PAGE = fileURLToPath(new URL('../../../docs/functions.md', import.meta.url));
const MARK = '<!-- The rest is generated from leader/functions: npx vitest run reference -u -->';

function table([family, definitions]) {
  const rows = definitions.map(
    ({ usage, summary }) => `| \`${usage.replaceAll('|', '\\|')}\` | ${summary} |`,
  );
  return [`## ${family}`, '', '| Call | Result |', '|---|---|', ...rows].join('\n');
}

test('docs/functions.md lists the functions as they are defined', async () => {
  const [introduction] = readFileSync(PAGE, 'utf8').split(MARK);
  const page = [introduction + MARK, ...[...FAMILIES, ...AGGREGATE_FAMILIES].map(table)].join(
    '\n\n',
  );
  await expect(`${page}\n`).toMatchFileSnapshot(PAGE);
});
