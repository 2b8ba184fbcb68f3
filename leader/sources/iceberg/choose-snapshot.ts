import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Snapshot, TableMetadata } from '../../../shared/formats/iceberg/metadata.ts';
import type { Schema } from '../../../shared/formats/iceberg/schema.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { TIMESTAMPTZ } from '../../../shared/types/sql-type.ts';
import type { IcebergOptions } from './scan-options.ts';

/** With neither, the current one. */
export type SnapshotChoice = Partial<Pick<IcebergOptions, 'snapshotId' | 'timestampMicros'>>;

const SNAPSHOTS_SHOWN = 5;

function microsOf({ timestampMs }: { readonly timestampMs: number }): bigint {
  return BigInt(timestampMs) * 1000n;
}

/** The log tells what was current, which after a rollback is not what was made last. */
function idAt({ snapshotLog, snapshots }: TableMetadata, micros: bigint): bigint {
  const made = snapshots.map(({ id, timestampMs }) => ({ snapshotId: id, timestampMs }));
  const log = (snapshotLog.length > 0 ? snapshotLog : made).toSorted(
    (a, b) => a.timestampMs - b.timestampMs,
  );
  const entry = log.findLast((each) => microsOf(each) <= micros);
  if (entry) return entry.snapshotId;
  const message = `the Iceberg table has no snapshot as old as ${formatDatum(micros, TIMESTAMPTZ)}`;
  const hint =
    log.length > 0 ? `Its oldest is of ${formatDatum(microsOf(log[0]), TIMESTAMPTZ)}.` : undefined;
  throw new ShoalError('invalidParameterValue', message, { hint });
}

function snapshotWith({ snapshots }: TableMetadata, id: bigint): Snapshot {
  const snapshot = snapshots.find((each) => each.id === id);
  if (snapshot) return snapshot;
  const latest = snapshots.slice(-SNAPSHOTS_SHOWN).map((each) => each.id);
  throw new ShoalError('invalidParameterValue', `the Iceberg table has no snapshot ${id}`, {
    hint: latest.length > 0 ? `Its latest snapshots are: ${latest.join(', ')}.` : undefined,
  });
}

/** A snapshot that is asked for has the columns of its time. A new table has no snapshot. */
export function chooseSnapshot(
  metadata: TableMetadata,
  { snapshotId, timestampMicros }: SnapshotChoice,
): { readonly snapshot: Snapshot | undefined; readonly schema: Schema } {
  const asked = timestampMicros === undefined ? snapshotId : idAt(metadata, timestampMicros);
  const id = asked ?? metadata.currentSnapshotId;
  const snapshot = id === undefined ? undefined : snapshotWith(metadata, id);
  const schemaWith = (schemaId?: number) => metadata.schemas.find((each) => each.id === schemaId);
  const ofItsTime = asked === undefined ? undefined : schemaWith(snapshot?.schemaId);
  return { snapshot, schema: defined(ofItsTime ?? schemaWith(metadata.currentSchemaId), 'schema') };
}
