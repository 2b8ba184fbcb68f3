import { expect, test } from 'vitest';
import { Term } from '../../../compute/node/term.ts';

const lost = { condition: 'connectionFailure', isTransient: true };

/** Like the real executor's, its fetches just end when their query is released. */
function openTerm() {
  const executor = {
    async *serve() {
      yield { morsel: 'first' };
    },
  };
  const idle = { close() {} };
  return new Term(idle, { address: 'here', executor, peers: idle });
}

test('a result that the end of a term cuts short does not pass for whole', async () => {
  const term = openTerm();
  const rows = term.serve({ kind: 'return', query: 'q' });
  expect((await rows.next()).value).toEqual({ morsel: 'first' });
  term.end();
  await expect(rows.next()).rejects.toMatchObject(lost);
});

test('the saved rows of an earlier term do not pass for none', async () => {
  const rows = openTerm().serve({ kind: 'buffer', query: 'q' });
  await expect(rows.next()).rejects.toMatchObject(lost);
});
