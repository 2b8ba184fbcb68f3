import { TEMPORARY_SCHEMA } from '../../catalog/objects.ts';
import type { SessionTransactions } from '../../catalog/session-transactions.ts';
import type { TransactionBlock } from '../../catalog/transaction-block.ts';
import { Names } from '../../session/names.ts';
import type { Lock, TransactionStatement } from '../../sql/ast-transaction.ts';

export async function controlTransaction(
  statement: TransactionStatement,
  transactions: SessionTransactions,
  searchPath: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  switch (statement.action) {
    case 'begin':
      return transactions.begin(statement.isReadOnly);
    case 'commit':
    case 'rollback':
      return transactions.end(statement.action, signal);
    case 'savepoint':
      return transactions.control('SAVEPOINT', signal, (block) =>
        block.savepoint(statement.name.text),
      );
    case 'release':
      return transactions.control('RELEASE SAVEPOINT', signal, (block) =>
        block.release(statement.name.text),
      );
    case 'rollbackTo':
      return transactions.control('ROLLBACK TO SAVEPOINT', signal, (block) =>
        block.rollBackTo(statement.name.text),
      );
    case 'lock':
      return transactions.control('LOCK', signal, (block, stop) =>
        lock(statement, block, searchPath, stop),
      );
  }
}

async function lock(
  { tables, mode, waits }: Lock,
  block: TransactionBlock,
  searchPath: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  for (const name of tables) {
    // After a wait the name may stand for another table, or for none.
    for (let locked: string | undefined; ; ) {
      const table = await block.peek(async (trial) => new Names(trial, searchPath).table(name));
      if (table.id === locked || table.schema === TEMPORARY_SCHEMA || mode === 'none') break;
      await block.lock({ table, mode }, signal, waits);
      locked = table.id;
    }
  }
}
