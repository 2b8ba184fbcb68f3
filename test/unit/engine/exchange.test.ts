import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { startExecutor } from '../../../compute/execute/start-executor.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import {
  countFrom,
  returned,
  runTask,
  save,
  saved,
  segment,
  series,
  sortedText,
  tableOf,
  taskOf,
} from './segments.ts';

const nodes = ['0', '1', '2'];
let stream = 0;
let lostNode = '';

const fetch = vi.fn(async function* (address, request, signal) {
  if (address === lostNode) throw new ShoalError('connectionFailure', `node ${address} is lost`);
  yield* executors[address].serve(request, signal);
});

const executors = await Promise.all(
  nodes.map(() => startExecutor({ slices: 1, memoryBytes: 64 << 20, fetch })),
);

/** Runs one stream on every node. */
function run(segmentsOf, rest = {}) {
  stream++;
  return Promise.all(
    executors.map((executor, self) =>
      runTask(executor, taskOf('q', stream, segmentsOf(self), { nodes, self, ...rest })),
    ),
  );
}

afterEach(async () => {
  lostNode = '';
  fetch.mockClear();
  for (const executor of executors) executor.release('q');
  await vi.waitFor(() => expect(executors.map((e) => e.node.pool.usedBytes())).toEqual([0, 0, 0]));
});

afterAll(() => Promise.all(executors.map((executor) => executor.close())));

test('redistribution brings each key to one morsel of one node, the same on a rerun', async () => {
  await run(() => [segment('modulo', series(0, 150_000), save(1, [0]), { constants: [30_000] })]);
  const read = () => [segment('distinctInMorsel', saved(1, 'buckets', true), returned())];
  const [first, again] = [await run(read), await run(read)];
  expect(sortedText(first.flatMap(({ values }) => values))).toBe(countFrom(0, 30_000).join());
  const morselsOf = (results) => results.flatMap(({ morsels }) => [...morsels].map(String)).sort();
  expect(morselsOf(again)).toEqual(morselsOf(first));
  for (const { values, report } of first) {
    expect(values.length).toBeGreaterThan(9000);
    // About 100,000 values come from the peers, and two bytes hold each.
    expect(report.segments[0].source.BytesReceived).toBeGreaterThan(180_000);
    expect(report.segments[0].source.BytesReceived).toBeLessThan(230_000);
  }
  expect(fetch).toHaveBeenCalledTimes(6);
});

test.each([
  { part: 'all', partitionBy: [], copies: 3 },
  { part: 'all', partitionBy: [0], copies: 3 },
  { part: 'buckets', partitionBy: [0], copies: 1 },
])('a table of $part rows, partitioned by $partitionBy', async ({ part, partitionBy, copies }) => {
  await run((self) => [segment('copy', series(self, 20_000, 3), save(1, partitionBy))]);
  const tables = [tableOf(1, part)];
  const results = await run(() => [segment('probe', series(-5, 70_000), returned(), { tables })]);
  const expected = countFrom(0, 60_000).flatMap((value) => Array(copies).fill(value));
  expect(sortedText(results.flatMap(({ values }) => values))).toBe(expected.join());
});

test("a key filter has every node's keys, also when a node wrote none", async () => {
  await run((self) => (self === 1 ? [] : [segment('copy', series(self, 2, 10), save(1))]));
  const keyFilters = [{ buffer: 1, column: 0, mayIndexDirectly: true }];
  const results = await run(() => [
    segment('keyFilter', series(0, 99), returned(), { keyFilters }),
  ]);
  expect(results.map(({ values }) => values.join())).toEqual(nodes.map(() => '0,2,10,12'));
});

test('only the nodes that have rows are asked for them', async () => {
  await run((self) => (self === 1 ? [segment('copy', series(0, 5), save(1))] : []));
  const holders = new Map([[1, 0b010n]]);
  const results = await run(() => [segment('copy', saved(1, 'all'), returned())], { holders });
  expect(results.map(({ values }) => sortedText(values))).toEqual(nodes.map(() => '0,1,2,3,4'));
  expect(fetch.mock.calls.map(([address]) => address)).toEqual(['1', '1']);
});

test('a lost peer fails the streams that read from it', async () => {
  await run(() => [segment('copy', series(0, 10), save(1))]);
  lostNode = '2';
  const results = await run(() => [segment('copy', saved(1, 'all'), returned())]);
  expect(results.map(({ report }) => report.error?.message ?? report.outcome)).toEqual([
    'node 2 is lost',
    'node 2 is lost',
    'done',
  ]);
});
