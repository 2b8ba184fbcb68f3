import { expect, test } from 'vitest';
import { JoinKeys } from '../../../compute/scan/join-keys.ts';
import { JobControl } from '../../../compute/slice/job-control.ts';
import { SliceJob } from '../../../compute/slice/slice-job.ts';
import { Stopped, stoppableBy } from '../../../shared/errors/stop-check.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { OPAQUE } from '../../../shared/pruning/predicate.ts';
import { grown } from '../../../shared/runtime/compiled/columns.ts';
import { SortedItems } from '../../../shared/runtime/scalar/item-order.ts';
import { reverseList } from '../../../shared/runtime/scalar/lists.ts';
import { atOnce, convertInSteps, inSteps } from '../../../shared/runtime/steps.ts';
import { packNested } from '../../../shared/types/nested-datums.ts';
import { readBigInt } from '../../../shared/types/nested-reader.ts';
import { NestedWriter } from '../../../shared/types/nested-writer.ts';
import { BIGINT } from '../../../shared/types/sql-type.ts';

const COUNT = 300_007;
/** The numbers from 2^24 on, shuffled. */
const shuffled = Array.from({ length: COUNT }, (_, at) => BigInt(2 ** 24 + ((at * 7919) % COUNT)));
const list = packNested(shuffled, { kind: 'list', element: BIGINT });

test.each([
  ['the sort of one list', () => new SortedItems(list, 0)],
  ['a walk through one list', () => reverseList(new NestedWriter(), list, 0)],
  ['the growth of a large array', () => grown(new Int32Array(3 << 20), 6 << 20, HEAP)],
  ['steps that are taken at once', () => atOnce(inSteps(COUNT, () => {}))],
])('%s is abandoned in its middle', (_, work) => {
  let checks = 0;
  expect(() => stoppableBy({ isStopped: () => ++checks > 2 }, work)).toThrow(Stopped);
});

test('a list that is too long for one native sort comes out in order', () => {
  const items = new SortedItems(list, 0);
  const isInPlace = (_, rank) => readBigInt(list, items.startOf(rank)) === BigInt(2 ** 24 + rank);
  expect(shuffled.every(isInPlace)).toBe(true);
});

test("a window's column is converted with pauses", () => {
  const values = Int32Array.from(shuffled, (value) => -Number(value));
  const convert = () =>
    convertInSteps({ class: 'int32', validity: null, values }, COUNT, 'int64', HEAP);
  expect([...convert()].length).toBeGreaterThan(5);
  expect([...atOnce(convert()).values.slice(-2)]).toEqual([values.at(-1), -1]);
});

test("a node's main thread does not search millions of join keys for their range", () => {
  const rows = 1_000_001;
  const columns = [{ class: 'int64', validity: null, values: new Int32Array(2 * rows) }];
  const keys = new JoinKeys({ keys: rows, min: -Infinity, max: Infinity }, [{ rows, columns }]);
  expect(keys.inFull(0, BIGINT, 1000)).toBe(OPAQUE);
});

test('a job that is stopped within a kernel ends without a failure of its own', () => {
  const control = new JobControl(new Int32Array(new SharedArrayBuffer(256)));
  let isSorted = false;
  const job = new SliceJob(1, control, () => ({
    *run() {
      control.stop();
      isSorted = new SortedItems(list, 0).count > 0;
      yield;
    },
  }));
  job.add({ morsels: [{}], sealed: true });
  expect(job.takeTurn(Infinity)).toMatchObject({ kind: 'done' });
  expect(isSorted).toBe(false);
});
