import { expect, test } from 'vitest';
import { decodeMorsel } from '../../../compute/scan/decode-morsel.ts';
import { MIB, open, specOf, TestNode, write } from './in-process-scan.ts';

const PAGE_BYTES = 34 * MIB;
// One value is one page, which is tiny as stored.
const path = await write(`SELECT repeat('x', ${PAGE_BYTES}) AS s`, 'COMPRESSION zstd');

/** The most of its pool that a node takes to decode the file. */
async function peakOf(poolBytes) {
  const node = new TestNode({ poolBytes });
  const spec = specOf(await open(path));
  const scan = node.open(spec, { useColumnCache: false });
  try {
    const [morsel] = await scan.next();
    const { batch } = decodeMorsel(spec, morsel, node.pool, node.pool.scopeIn(node.budget));
    expect(batch.columns[0].offsets[1]).toBe(PAGE_BYTES);
    return node.budget.peakBytes;
  } finally {
    await scan.close();
  }
}

test('a large page is charged to the query, beside the values that it holds', async () => {
  expect(await peakOf(512 * MIB)).toBeGreaterThan(2 * PAGE_BYTES);
});

test('a page of over an eighth of the pool is refused', async () => {
  await expect(peakOf(256 * MIB)).rejects.toMatchObject({
    sqlState: '53200',
    message: expect.stringMatching(/column "s" of ".*data.parquet" has a page of 35.7 MB/),
  });
});
