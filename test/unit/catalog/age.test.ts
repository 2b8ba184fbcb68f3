import { expect, onTestFinished, test, vi } from 'vitest';
import { openWarehouse } from '../../harness/warehouse.ts';

test('a transaction that is older than seven days cannot commit', async () => {
  const session = (await openWarehouse()).openSession();
  const run = (sql) => session.execute(sql, [], new AbortController().signal);
  await run('BEGIN');
  await run('CREATE SCHEMA late');
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 7 * 24 * 60 * 60 * 1000);
  onTestFinished(() => clock.mockRestore());
  await expect(run('COMMIT')).rejects.toMatchObject({ sqlState: '72000' });
  await expect(run('DROP SCHEMA late')).rejects.toMatchObject({ sqlState: '3F000' });
});
