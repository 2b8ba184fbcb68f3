import type { TableDefinition } from '../../catalog/objects.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import { numberOf, timeOf } from '../../tables/history.ts';
import { NO_FILES } from '../../tables/table-change.ts';
import { versionNamed } from '../../tables/table-folder.ts';
import type { TableStore } from '../../tables/table-store.ts';

/** Gives up the versions that were superseded by the cutoff, but for those that anyone can see. */
export async function expireSnapshots(
  store: TableStore,
  transaction: Transaction,
  table: TableDefinition,
  cutoffMs: number,
): Promise<void> {
  const { holds } = store;
  const { metadataLocation } = await transaction.contents(table);
  if (!metadataLocation) return;
  const folder = store.folderOf(table);
  const newest = await folder.version(versionNamed(metadataLocation));
  const { oldest } = newest.properties;
  const seenMs = holds.locations(table.id).map((location) => timeOf(versionNamed(location)));
  const horizonMs = Math.min(cutoffMs, holds.earliestReadMs(table.id), ...seenMs);
  if (oldest && horizonMs <= timeOf(oldest)) return;
  const keepFrom = await folder.nameAt(newest.name, horizonMs);
  if (!keepFrom) return;

  // An expiry is a version itself, and no reason for another.
  const expired = numberOf(keepFrom) - (oldest ? numberOf(oldest) : 0);
  if (expired === 0 || (expired === 1 && !(await folder.version(keepFrom)).operation)) return;
  if (!holds.closeBefore(table.id, timeOf(keepFrom))) return;
  transaction.change(table, { kind: 'expire', ...NO_FILES, keepFrom });
}
