import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BOOLEAN, VARCHAR } from '../../../shared/types/sql-type.ts';
import { serverOf } from '../../attach/locations.ts';
import type { AttachmentDefinition } from '../../catalog/objects.ts';
import { type SystemState, systemTable } from './system-table.ts';

/** Undefined while the attachment cannot be opened, as when its secret is gone. */
function server(attachment: AttachmentDefinition, { attachedTables, transaction }: SystemState) {
  try {
    return serverOf(attachedTables.attachments.open(attachment, transaction.catalog));
  } catch (error) {
    if (error instanceof ShoalError) return undefined;
    throw error;
  }
}

export const SVV_ATTACHMENTS = systemTable(
  'svv_attachments',
  ({ transaction, rights }) =>
    transaction.catalog.all('attachment').filter((each) => rights.sees(each)),
  [
    ['database_name', VARCHAR, ({ name }) => name],
    ['type', VARCHAR, ({ type }) => type],
    ['server', VARCHAR, server],
    ['secret_name', VARCHAR, ({ secret }) => secret],
    ['read_only', BOOLEAN, ({ readOnly }) => readOnly],
  ],
);
