import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Field } from '../../shared/formats/iceberg/model.ts';
import { sameFields } from '../../shared/formats/iceberg/schema.ts';
import { formatDatum } from '../../shared/types/format.ts';
import { isFloat, isInteger, TIMESTAMPTZ } from '../../shared/types/sql-type.ts';
import type { TableDefinition } from '../catalog/objects.ts';
import { timeOf, type VersionName } from './history.ts';
import type { TableFolder } from './table-folder.ts';
import type { TableVersion } from './table-version.ts';

const moment = (ms: number) => formatDatum(BigInt(Math.floor(ms)) * 1000n, TIMESTAMPTZ);

/** `expiringMs` is where a VACUUM on this leader is about to end the table's history. */
export async function travel(
  table: TableDefinition,
  folder: TableFolder,
  newest: VersionName | undefined,
  atMs: number,
  expiringMs: number,
): Promise<TableVersion> {
  const refusal = (reason: string, hint?: string) => {
    const message = `cannot read table "${table.name}" at ${moment(atMs)}: ${reason}`;
    return new ShoalError('invalidParameterValue', message, { hint });
  };
  if (!newest) throw refusal('it did not exist yet');
  const { oldest, landmarks } = (await folder.version(newest)).properties;
  const createdMs = timeOf(landmarks.at(0) ?? newest);
  const sinceMs = Math.max(oldest ? timeOf(oldest) : createdMs, expiringMs);
  const name = atMs < sinceMs ? undefined : await folder.nameAt(newest, atMs);
  if (!name) {
    const reason = atMs < createdMs ? 'it did not exist yet' : 'VACUUM has expired that snapshot';
    throw refusal(reason, `Its history begins at ${moment(sinceMs)}.`);
  }
  const version = await folder.version(name);
  const retyped = table.columns.find((column) =>
    version.schema.fields.some((old) => !isReadableAs(old, column)),
  );
  if (retyped) throw refusal(`its column "${retyped.name}" has changed type since`);
  return version;
}

/** Old files are read by today's columns, which only Iceberg's promotions allow. */
function isReadableAs(old: Field, column: Field): boolean {
  if (old.id !== column.id) return true;
  const [from, to] = [old.type, column.type];
  if (from.kind === 'decimal' && to.kind === 'decimal') return from.scale === to.scale;
  if ((isInteger(from) && isInteger(to)) || (isFloat(from) && isFloat(to))) return true;
  return sameFields([old], [{ ...old, type: to, children: column.children }]);
}
