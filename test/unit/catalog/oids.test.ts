import { expect, test } from 'vitest';
import { OidSpace } from '../../../leader/postgres/oids.ts';

test('of two objects with one hash, the first keeps its OID and the second gets another', () => {
  // These two words have the same CRC-32.
  const [first, second] = ['plumless', 'buckeroo'];
  const alone = new OidSpace().next(first);
  expect(new OidSpace().next(second)).toBe(alone);
  const oids = new OidSpace();
  expect([oids.next(first), oids.next(second)]).toEqual([alone, alone + 1]);
});
