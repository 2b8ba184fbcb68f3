import type { ManifestFile } from '../../shared/formats/iceberg/manifest-list.ts';
import type { ContentFile } from '../../shared/formats/iceberg/model.ts';
import { isData } from './live-files.ts';
import type { TableChange } from './table-change.ts';

export type Operation = 'append' | 'replace' | 'overwrite' | 'delete';

/** Iceberg's names for the counts of each kind of manifest, and for their going. */
const COUNTS = [
  { content: 'data', unit: 'files', name: 'data-files', gone: 'deleted' },
  { content: 'data', unit: 'rows', name: 'records', gone: 'deleted' },
  { content: 'deletes', unit: 'files', name: 'delete-files', gone: 'removed' },
  { content: 'deletes', unit: 'rows', name: 'position-deletes', gone: 'removed' },
] as const;

/** Of changes that all concern files. */
export function operationOf(changes: readonly TableChange[]): Operation {
  if (changes.every(({ kind }) => kind === 'append')) return 'append';
  if (changes.every(({ kind }) => kind === 'compact')) return 'replace';
  return changes.some(({ added }) => added.some(isData)) ? 'overwrite' : 'delete';
}

export function summarize(
  operation: Operation,
  added: readonly ContentFile[],
  manifests: readonly ManifestFile[],
  before: ReadonlyMap<string, string> | undefined,
): Map<string, string> {
  const summary = new Map<string, string>([['operation', operation]]);
  for (const { content, unit, name, gone } of COUNTS) {
    const total = manifests
      .flatMap((each) => (each.content === content && each.tallies ? each.tallies : []))
      .reduce((sum, tallies) => sum + tallies.added[unit] + tallies.existing[unit], 0);
    const gained = added
      .filter((file) => isData(file) === (content === 'data'))
      .reduce((sum, { rows }) => sum + (unit === 'rows' ? rows : 1), 0);
    const lost = Number(before?.get(`total-${name}`) ?? 0) + gained - total;
    if (gained > 0) summary.set(`added-${name}`, String(gained));
    if (lost > 0) summary.set(`${gone}-${name}`, String(lost));
    summary.set(`total-${name}`, String(total));
  }
  return summary.set('total-equality-deletes', '0');
}
