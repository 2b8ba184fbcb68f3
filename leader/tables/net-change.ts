import type { LiveFile } from '../../shared/formats/iceberg/model.ts';
import { mergeSketches, type TableSketch } from '../../shared/statistics/table-sketch.ts';
import type { TableChange } from './table-change.ts';

/** What a transaction's statements come to. It is committed as one snapshot. */
export interface NetChange {
  /** The snapshot's number. Each statement's files have a number of their own, up to this one. */
  readonly sequence: number;
  /** Whether every file that the table had goes. */
  readonly overwrites: boolean;
  readonly added: readonly LiveFile[];
  /** Paths, and recorded paths. Neither has a file that the transaction itself added. */
  readonly removed: ReadonlySet<string>;
  readonly deletedFrom: ReadonlySet<string>;
}

export const changesFiles = ({ kind }: TableChange) => kind !== 'analyze' && kind !== 'expire';

export function netChange(changes: readonly TableChange[], lastSequence: number): NetChange {
  const overwrite = changes.findLastIndex(({ kind }) => kind === 'overwrite');
  const lasting = changes.slice(Math.max(overwrite, 0)).filter(changesFiles);
  const removed = new Set(lasting.flatMap((change) => change.removed));
  const deletedFrom = new Set(lasting.flatMap((change) => change.deletedFrom));
  const added: LiveFile[] = [];
  for (const [step, change] of lasting.entries()) {
    for (const file of change.added) {
      deletedFrom.delete(file.path);
      if (removed.delete(file.path)) continue;
      added.push({ ...file, recordedPath: file.path, sequence: lastSequence + step + 1 });
    }
  }
  const sequence = lastSequence + lasting.length;
  return { sequence, overwrites: overwrite >= 0, added, removed, deletedFrom };
}

export function filesAfter(before: readonly LiveFile[], net: NetChange): LiveFile[] {
  const staying = net.overwrites ? [] : before.filter(({ path }) => !net.removed.has(path));
  return [...staying, ...net.added];
}

export function sketchAfter(
  before: TableSketch | undefined,
  changes: readonly TableChange[],
): TableSketch | undefined {
  return changes.reduce((sketch, { kind, sketch: own }) => {
    if (kind === 'overwrite' || kind === 'analyze') return own;
    return sketch && own ? mergeSketches(sketch, own) : (sketch ?? own);
  }, before);
}
