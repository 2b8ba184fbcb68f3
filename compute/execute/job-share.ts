import { countRows } from '../../shared/formats/parquet/row-ranges.ts';
import type { SourceSpec } from '../../shared/task/stream-task.ts';
import type { Job } from './job.ts';

/** How much of a segment's source the slices have taken up. A scan's morsels are not all known. */
export function shareTaken(job: Job, source: SourceSpec): number {
  const taken = job.takenMorsels();
  if (source.kind !== 'scan') return taken.length / Math.max(job.morsels.length, 1);
  const { splits } = source.scan;
  const rows = splits.reduce((sum, split) => sum + split.weight, 0);
  let takenRows = 0;
  for (const morsel of taken) {
    if (morsel.kind !== 'scan' || morsel.scan.sieve) continue;
    // Nobody has counted the rows of a part of a text file.
    const { text, runs } = morsel.scan;
    if (text) takenRows += rows / splits.length;
    else takenRows += runs ? countRows(runs) : morsel.scan.rows;
  }
  return Math.min(takenRows / Math.max(rows, 1), 1);
}
