import { expect, test } from 'vitest';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { batchList, maskList, Seat } from '../../../shared/runtime/compiled/desk.ts';

test('a segment finds its lists as it left them, whoever has had the desk since', () => {
  const lists = [maskList(), batchList(0), batchList(1)];
  const seats = [1, 2, 3].map(() => new Seat(2, true, HEAP));
  for (const [at, seat] of seats.entries()) {
    seat.take();
    for (const list of lists) list.fill(at);
  }
  for (const at of [1, 0, 0, 2, 1]) {
    seats[at].take();
    expect(lists.map((list) => [...new Set(list)])).toEqual([[at], [at], [at]]);
  }
});

test('nothing is written to the memory of a segment that has left', () => {
  const kept = new Int32Array(batchList(0).length);
  const seat = new Seat(1, false, { ...HEAP, allocate: () => kept as never });
  seat.take();
  batchList(0).fill(7);
  seat.leave();
  new Seat(1, false, HEAP).take();
  expect(kept.includes(7)).toBe(false);
});
