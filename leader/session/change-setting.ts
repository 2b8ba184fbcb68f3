import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { SettingValues } from '../bind/catalog.ts';
import type { SessionTransactions } from '../catalog/session-transactions.ts';
import type { Name } from '../sql/ast.ts';
import type { SettingStatement } from '../sql/ast-session.ts';
import type { TransactionModes } from '../sql/ast-transaction.ts';
import { findSetting, SETTINGS, type Settings, unknownSetting } from './settings.ts';

export interface SettingScope {
  readonly settings: Settings;
  readonly transactions: SessionTransactions;
  warn(warning: ShoalError): void;
}

export function changeSetting(statement: SettingStatement, scope: SettingScope): void {
  if (statement.kind === 'setModes') setModes(statement.modes, statement.isLocal, scope);
  else if (statement.kind === 'set') set(statement.name, statement.value, statement.isLocal, scope);
  else if (statement.name) set(statement.name, undefined, false, scope);
  else scope.settings.reset();
}

/** Of the open transaction, or else of those to come. */
export function setModes(modes: TransactionModes, isLocal: boolean, scope: SettingScope): void {
  const texts = { isolation: modes.isolation, read_only: modes.isReadOnly?.toString() };
  for (const [mode, text] of Object.entries(texts)) {
    const name = { text: `${isLocal ? '' : 'default_'}transaction_${mode}`, offset: 0 };
    if (text !== undefined) set(name, { text, offset: 0 }, isLocal, scope);
  }
}

/** Only a query that is run makes changes: not one that is described, explained or kept as a view. */
export function settingValues(
  scope: Omit<SettingScope, 'warn'>,
  makesChanges: boolean,
): SettingValues {
  return {
    read(name, mayBeMissing) {
      const text = scope.settings.textOf(name.text);
      if (text === undefined && !mayBeMissing) throw unknownSetting(name);
      return text ?? null;
    },
    write(name, value, isLocal) {
      const setting = findSetting(name);
      const text = value && setting.format(setting.parse(value));
      if (makesChanges) set(name, value, isLocal, { ...scope, warn() {} });
      return text ?? scope.settings.textOf(name.text) ?? '';
    },
  };
}

/** Without a value, to the default. */
function set(name: Name, value: Name | undefined, isLocal: boolean, scope: SettingScope): void {
  const { settings, transactions } = scope;
  const setting = findSetting(name);
  const parsed = value && setting.parse(value);
  if (!isLocal && !setting.follows) {
    if (value) settings.set(name, value);
    else settings.reset(name);
  } else if (!transactions.isInBlock) {
    const message = `SET ${setting.follows ? 'TRANSACTION' : 'LOCAL'} can only be used in transaction blocks`;
    scope.warn(new ShoalError('noActiveSqlTransaction', message));
  } else if (
    setting === SETTINGS.readOnly &&
    !parsed &&
    settings.get(setting) &&
    transactions.hasStarted
  ) {
    const message = 'transaction read-write mode must be set before any query';
    throw new ShoalError('activeSqlTransaction', message);
  } else {
    settings.setLocal(name, value);
  }
}
