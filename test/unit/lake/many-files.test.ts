import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../../harness/temp.ts';
import { open, specOf, TestNode, write } from './in-process-scan.ts';

test('a cached scan of many files gives its first morsels before it has looked at the rest', async () => {
  const folder = tempDir();
  const numbers = [...Array(12).keys()];
  for (const n of numbers) await write(`SELECT ${n} AS n`, '', join(folder, `${10 + n}.parquet`));
  const spec = specOf(await open(join(folder, '*.parquet')));
  const node = new TestNode();
  await node.read(spec);

  const scan = node.open(spec);
  const lots = [];
  for (let morsels = await scan.next(); morsels; morsels = await scan.next()) {
    lots.push(morsels.flatMap((morsel) => node.consume(scan, spec, morsel).flat()));
  }
  await scan.close();
  const texts = numbers.map(String);
  expect(lots).toEqual([texts.slice(0, 2), texts.slice(2)]);
});
