// Damaged CSV and JSON files end in rows or in clear errors, within bounds of memory and time.

import { gzipSync } from 'node:zlib';
import { Encoder } from '@toondepauw/node-zstd';
import { expect, test } from 'vitest';
import { fuzzReader } from '../harness/mutate.ts';

const numbers = Array.from({ length: 60 }, (_, at) => at);
const lines = (line: (at: number) => string) => numbers.map(line).join('');
const COMMAS = `id,x,day,at,on,note\n${lines((at) => `${at},${at / 7},2024-01-31,2024-01-31 10:00:00,true,"é,\n""${at}"""\n`)}`;
const SEMICOLONS = `\ufeffTitle\r\n\r\nid;x;day\r\n${lines((at) => `${at};1.234,${at};31.01.2024\r\n`)}`;
const RECORDS = numbers.map((at) => ({
  id: at,
  day: '2024-01-31',
  s: { x: at / 7, tags: ['é\n', null, '😀'], deep: [{ on: true }] },
  mixed: at % 2 ? 'a' : [at],
}));
const JSON_LINES = lines((at) => `${JSON.stringify(RECORDS[at])}\n`);

const TOKENS = [...'",;\t\r\n\\[]{}:-.0 ', '""', '\\ud83d', '{"a":', '1e999', 'null', 'sep=;\n'];

test('damaged CSV and JSON files', async () => {
  const files = {
    'commas.csv': COMMAS,
    'semicolons.csv': SEMICOLONS,
    'wide.csv': Buffer.from(SEMICOLONS, 'utf16le'),
    'packed.csv.gz': gzipSync(COMMAS),
    'lines.jsonl': JSON_LINES,
    'array.json': JSON.stringify(RECORDS, null, 1),
    'packed.jsonl.zst': new Encoder(3).encodeSync(Buffer.from(JSON_LINES)),
  };
  const { read, refused } = await fuzzReader({
    originals: Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) })),
    queries(file) {
      const reader = /\.csv(\.gz)?'$/.test(file) ? 'read_csv' : 'read_json';
      return [`FROM ${file}`, `FROM ${reader}(${file}, buffer_size = 1024, sample_size = 3)`];
    },
    tokens: TOKENS,
    filesPerRound: 42,
  });
  expect(read).toBeGreaterThan(0);
  expect(refused).toBeGreaterThan(0);
});
