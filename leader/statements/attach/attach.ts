import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { DATABASE } from '../../catalog/objects.ts';
import type { Attach, Detach } from '../../sql/ast-attach.ts';
import type { StatementContext } from '../context.ts';
import { checkedName } from '../ddl/new-name.ts';
import { noteSkipped } from '../ddl/skipping.ts';

/** It is stored only once it has logged in. One that it replaces hands on its grants. */
export async function attach(statement: Attach, context: StatementContext): Promise<void> {
  const { transaction, rights, names, attachedTables } = context;
  rights.checkAdministrator('attach a database');
  const name = checkedName(statement.name);
  const { offset } = statement.name;
  if (name.toLowerCase() === DATABASE) {
    throw new ShoalError('reservedName', `"${name}" is the warehouse's own name`, { offset });
  }
  const known = names.findAttachment(statement.name);
  if (known && statement.ifExists === 'keep') {
    return noteSkipped(context, 'database', known.name, 'already exists');
  }
  if (known && statement.ifExists === 'fail') {
    const message = `database "${known.name}" is attached already`;
    throw new ShoalError('duplicateDatabase', message, { offset, hint: 'Use ATTACH OR REPLACE.' });
  }
  const id = known?.id ?? randomUUID();
  const attachment = attachedTables.attachments.define(statement, id, transaction.catalog);
  transaction.checkWritable(attachment);
  await (await attachedTables.catalogOf(attachment)).check(context.attached);
  transaction.put(attachment);
}

/** Views go by its name, so they stay, and work again once that name is attached. */
export function detach({ name, ifExists }: Detach, context: StatementContext): void {
  const { transaction, rights, names } = context;
  rights.checkAdministrator('detach a database');
  const attachment = ifExists ? names.findAttachment(name) : names.attachment(name);
  if (attachment) transaction.drop(attachment.id);
  else if (name.text.toLowerCase() !== DATABASE) {
    noteSkipped(context, 'database', name.text, 'does not exist');
  } else {
    const message = `"${DATABASE}" is the warehouse itself, and cannot be detached`;
    throw new ShoalError('wrongObjectType', message, { offset: name.offset });
  }
}
