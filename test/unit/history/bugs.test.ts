import { expect, onTestFinished, test, vi } from 'vitest';
import { RunningStatement } from '../../../leader/workload/running.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { log } from '../../../shared/log/log.ts';

const onNode = ShoalError.fromData(ShoalError.from(new Error('oops')).toData());

test.each([
  ["the leader's bug is logged with its query's id", new TypeError('oops'), 'XX000'],
  ["a node's bug is too", onNode, 'XX000'],
  ["a user's mistake is not", new ShoalError('syntaxError', 'oops'), '42601'],
])('%s', async (_, err, sqlState) => {
  const logged = vi.spyOn(log, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const submission = { id: 7, sql: 'SELECT 1', signal: new AbortController().signal, timeoutMs: 0 };
  const statement = new RunningStatement(submission, undefined, () => {});
  await expect(statement.follow(Promise.reject(err), () => {})).rejects.toMatchObject({ sqlState });
  const expected = sqlState === 'XX000' ? [['internal error', { queryId: 7, err }]] : [];
  expect(logged.mock.calls).toEqual(expected);
});
