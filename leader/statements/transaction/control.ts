import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { Rights } from '../../access/rights.ts';
import type { RoleId } from '../../catalog/access-objects.ts';
import { TEMPORARY_SCHEMA } from '../../catalog/objects.ts';
import type { TransactionBlock } from '../../catalog/transaction-block.ts';
import { type SettingScope, setModes } from '../../session/change-setting.ts';
import { Names } from '../../session/names.ts';
import type { StatementResult } from '../../session/session.ts';
import { SETTINGS, type Settings } from '../../session/settings.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { Lock, TransactionModes, TransactionStatement } from '../../sql/ast-transaction.ts';

export async function controlTransaction(
  statement: TransactionStatement,
  scope: SettingScope,
  user: RoleId,
  signal: AbortSignal,
): Promise<StatementResult> {
  const { action } = statement;
  const { transactions } = scope;
  const isExplicit = transactions.isInBlock && transactions.status !== 'implicit';
  if (action === 'begin') {
    transactions.begin();
    if (isExplicit) {
      scope.warn(
        new ShoalError('activeSqlTransaction', 'there is already a transaction in progress'),
      );
    } else setModes(withDefaults(statement.modes, scope.settings), true, scope);
  } else if (action === 'commit' || action === 'rollback') {
    if (!isExplicit) {
      scope.warn(new ShoalError('noActiveSqlTransaction', 'there is no transaction in progress'));
    }
    if (!(await transactions.end(action, signal))) return { ...NO_RESULT, command: 'ROLLBACK' };
  } else await controlBlock(statement, scope, user, signal);
  return NO_RESULT;
}

/** A later change of the defaults is for later transactions. */
function withDefaults(modes: TransactionModes, settings: Settings): TransactionModes {
  return {
    isolation: modes.isolation ?? settings.get(SETTINGS.isolation),
    isReadOnly: modes.isReadOnly ?? settings.get(SETTINGS.readOnly),
  };
}

async function controlBlock(
  statement: TransactionStatement,
  { transactions, settings }: SettingScope,
  user: RoleId,
  signal: AbortSignal,
): Promise<void> {
  switch (statement.action) {
    case 'savepoint':
      return transactions.savepoint(statement.name.text, signal);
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
        lock(statement, block, { user, searchPath: settings.get(SETTINGS.searchPath) }, stop),
      );
  }
}

async function lock(
  { tables, mode, privileges, waits }: Lock,
  block: TransactionBlock,
  { user, searchPath }: { readonly user: RoleId; readonly searchPath: readonly string[] },
  signal: AbortSignal,
): Promise<void> {
  for (const name of tables) {
    // After a wait the name may stand for another table, or for none.
    for (let locked: string | undefined; ; ) {
      const table = await block.peek(async (trial) => {
        const rights = new Rights(trial.authority, user);
        const found = new Names(trial, searchPath, rights).table(name);
        const privilege = privileges.find((each) => rights.has(each, found)) ?? privileges[0];
        rights.check(privilege, found, name.offset);
        return found;
      });
      if (table.id === locked || table.schema === TEMPORARY_SCHEMA || mode === 'none') break;
      await block.lock({ table, mode }, signal, waits);
      locked = table.id;
    }
  }
}
