import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Admission } from '../../leader/workload/admission.ts';
import { keptSql } from '../../leader/workload/kept-text.ts';
import { formatByteSize, parseByteSize } from '../../shared/memory/byte-size.ts';

/** 1,200 bytes for queries: 300 for short ones, and 900 for long ones, which get 450 at most. */
function node(queueLimit = 10) {
  const admission = new Admission({ nodes: () => [{ memoryBytes: 1600 }] }, queueLimit);
  const running = new Map();
  const failures = new Map();
  let sessions = 0;
  async function submit(name, bytes, sliceSeconds, session = ++sessions) {
    const controller = new AbortController();
    admission
      .admit({ bytes, sliceSeconds, session, arrival: session, signal: controller.signal })
      .then(
        (grant) => running.set(name, grant),
        (error) => failures.set(name, error),
      );
    await turn();
    return controller;
  }
  async function finish(name) {
    running.get(name).release();
    running.delete(name);
    await turn();
  }
  return { submit, finish, failures, running, names: () => [...running.keys()].join(' ') };
}

test('queries that do not fit wait in order, and a short one passes them', async () => {
  const { submit, finish, names, running } = node();
  await submit('a', 5000, 60);
  await submit('b', 400, 60);
  await submit('c', 400, 60);
  await submit('d', 10, 60);
  await submit('short', 10, 0.1);
  expect(names()).toBe('a b short');
  expect(running.get('a').bytes).toBe(450);
  await finish('b');
  expect(names()).toBe('a short c d');
});

test('short queries use the long lane only while no long one waits for it', async () => {
  const { submit, finish, names } = node();
  for (const name of ['s1', 's2', 's3', 's4', 's5']) await submit(name, 75, 0.1);
  await submit('a', 450, 60);
  await submit('b', 450, 60);
  await submit('s6', 75, 0.1);
  expect(names()).toBe('s1 s2 s3 s4 s5 a');
  await finish('s5');
  expect(names()).toBe('s1 s2 s3 s4 a b');
  await finish('s1');
  expect(names()).toBe('s2 s3 s4 a b s6');
});

test('a full queue refuses, and a canceled query leaves it to those behind', async () => {
  const { submit, failures, names } = node(2);
  await submit('a', 400, 60);
  await submit('b', 400, 60);
  const large = await submit('large', 400, 60);
  await submit('small', 100, 60);
  await submit('late', 100, 60);
  expect(failures.get('late').sqlState).toBe('53000');
  large.abort('gone');
  await turn();
  expect(failures.get('large')).toBe('gone');
  expect(names()).toBe('a b small');
});

test('a statement that runs again keeps its place in the queue', async () => {
  const { submit, finish, names } = node();
  for (const name of ['a', 'b', 'later']) await submit(name, 450, 60);
  await submit('again', 450, 60, 0);
  await finish('a');
  expect(names()).toBe('b again');
});

test('a session never waits for the cursors that it holds open', async () => {
  const { submit, names } = node();
  for (const name of ['a', 'b', 'c']) await submit(name, 450, 60, 7);
  await submit('other', 450, 60, 8);
  expect(names()).toBe('a b c');
});

test.each([
  ['24000MB', 24e9, '24 GB'],
  [' 1.5 gb', 1.5e9, '1.5 GB'],
  ['1GiB', 2 ** 30, '1.07 GB'],
  ['999999 bytes', 999_999, '1 MB'],
  ['512k', 512_000, '512 kB'],
])('%s is a size', (text, bytes, shown) => {
  expect(parseByteSize(text)).toBe(bytes);
  expect(formatByteSize(bytes)).toBe(shown);
});

test.each(['', '4', 'GB', '-1GB', '1e3MB', '4 gigs', '99999999PB'])('"%s" is no size', (text) => {
  expect(parseByteSize(text)).toBeUndefined();
});

test.each([
  "CREATE SECRET s (TYPE s3, KEY_ID 'id', SECRET 'hunter2')",
  "COPY t FROM 's3://b/k' CREDENTIALS 'aws_secret_access_key=hunter2'",
  "SELECT * FROM 'https://host/file.csv?signature=hunter2'",
  "CREATE USER ann PASSWORD 'hunter2'",
])('the history keeps no credential of %s', (sql) => {
  expect(keptSql(sql)).not.toContain('hunter2');
  expect(keptSql(sql).slice(0, 6)).toBe(sql.slice(0, 6));
});
