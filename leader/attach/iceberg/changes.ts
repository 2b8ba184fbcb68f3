// What a commit asks of the catalog, and how to tell from the table whether it was done.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { allFields } from '../../../shared/formats/iceberg/fields.ts';
import {
  partitionFieldsJson,
  type Snapshot,
  snapshotJson,
} from '../../../shared/formats/iceberg/metadata.ts';
import { schemaJson } from '../../../shared/formats/iceberg/schema.ts';
import { transformName } from '../../../shared/formats/iceberg/transforms.ts';
import type { Access } from '../../../shared/storage/storage.ts';
import { type Append, appendSnapshot } from './append-snapshot.ts';
import type { Change } from './commit.ts';
import { defaultSpec, dotted, type LoadedTable } from './loaded-table.ts';

/** In an update, the id of what the same commit added last. */
const JUST_ADDED = -1;

function snapshotUpdates(snapshot: Snapshot, { formatVersion, mainBranch }: LoadedTable): object[] {
  const unnumbered = formatVersion === 1 && { 'sequence-number': undefined };
  const branch = { ...mainBranch, type: 'branch', 'snapshot-id': snapshot.id };
  return [
    { action: 'add-snapshot', snapshot: { ...snapshotJson(snapshot), ...unnumbered } },
    { ...branch, action: 'set-snapshot-ref', 'ref-name': 'main' },
  ];
}

function creationUpdates(table: LoadedTable): object[] {
  const { metadata, schema, writeOrder } = table;
  const spec = defaultSpec(table);
  const sortFields = writeOrder.map(({ sourceId, transform, descending, nullsFirst }) => ({
    'source-id': sourceId,
    transform: transformName(transform),
    direction: descending ? 'desc' : 'asc',
    'null-order': nullsFirst ? 'nulls-first' : 'nulls-last',
  }));
  const order = { 'order-id': metadata.defaultSortOrderId, fields: sortFields };
  return [
    { action: 'assign-uuid', uuid: metadata.uuid },
    { action: 'upgrade-format-version', 'format-version': table.formatVersion },
    { action: 'add-schema', schema: schemaJson(schema), 'last-column-id': metadata.lastFieldId },
    { action: 'set-current-schema', 'schema-id': JUST_ADDED },
    { action: 'add-spec', spec: { 'spec-id': spec.id, fields: partitionFieldsJson(spec) } },
    { action: 'set-default-spec', 'spec-id': JUST_ADDED },
    { action: 'add-sort-order', 'sort-order': order },
    { action: 'set-default-sort-order', 'sort-order-id': JUST_ADDED },
    { action: 'set-location', location: metadata.location },
    { action: 'set-properties', updates: Object.fromEntries(metadata.properties) },
  ];
}

/** A staged table comes to exist, with its first rows if it has any. */
export function creation(append: Append, access: Access): Change {
  const { table, files } = append;
  return {
    base: undefined,
    outcomeIn: (now) => (now?.metadata.uuid === table.metadata.uuid ? 'done' : 'undone'),
    async prepare(base) {
      if (base) {
        const message = `table "${dotted(table.identifier)}" was created by another meanwhile`;
        throw new ShoalError('duplicateTable', message);
      }
      const made = files.length > 0 ? await appendSnapshot(append, table, access) : undefined;
      return {
        requirements: [{ type: 'assert-create' }],
        updates: [
          ...creationUpdates(table),
          ...(made ? snapshotUpdates(made.snapshot, table) : []),
        ],
        files: made?.files ?? [],
      };
    },
  };
}

/** Files go by field ids, so they outlast any change to the table but these. */
function checkStillFits(written: LoadedTable, now: LoadedTable | undefined): asserts now {
  const conflict = (what: string) => {
    const message = `table "${dotted(written.identifier)}" ${what} while the rows were written`;
    return new ShoalError('serializationFailure', message, { hint: 'Run the statement again.' });
  };
  if (now?.metadata.uuid !== written.metadata.uuid) throw conflict('was dropped');
  const before = new Map(allFields(written.schema.fields).map((field) => [field.id, field]));
  const kept = allFields(now.schema.fields).filter(({ id }) => before.has(id));
  const stricter = [...now.schema.fields, ...kept.flatMap(({ children }) => children)].find(
    ({ id, required }) => required && !before.get(id)?.required,
  );
  if (stricter) throw conflict(`came to require "${stricter.name}"`);
  const specId = written.metadata.defaultSpecId;
  if (!now.metadata.specs.some(({ id }) => id === specId)) throw conflict('was partitioned anew');
}

/** Undone only if the history since the write began is whole: an expired snapshot might be ours. */
function appendOutcome({ snapshotId, table }: Append, now: LoadedTable | undefined) {
  if (now?.metadata.uuid !== table.metadata.uuid) return 'unknown';
  const { snapshots, currentSnapshotId } = now.metadata;
  if (snapshots.some(({ id, parentId }) => [id, parentId].includes(snapshotId))) return 'done';
  const { currentSnapshotId: start, lastSequence } = table.metadata;
  if (currentSnapshotId === start) return 'undone';
  const unvisited = new Map(snapshots.map((snapshot) => [snapshot.id, snapshot]));
  let snapshot = unvisited.get(currentSnapshotId ?? -1n);
  while (snapshot) {
    const { id, parentId, sequence } = snapshot;
    // Some catalogs forget a parent that has expired, so a first snapshot is told by its number.
    if (parentId === start && (start !== undefined || sequence === lastSequence + 1))
      return 'undone';
    unvisited.delete(id);
    snapshot = unvisited.get(parentId ?? -1n);
  }
  return 'unknown';
}

export function appending(append: Append, access: Access): Change {
  return {
    base: append.table,
    outcomeIn: (now) => appendOutcome(append, now),
    async prepare(base) {
      checkStillFits(append.table, base);
      const { snapshot, files } = await appendSnapshot(append, base, access);
      const { uuid } = base.metadata;
      return {
        requirements: [
          // Version 1 need not have one.
          ...(uuid ? [{ type: 'assert-table-uuid', uuid }] : []),
          { type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': snapshot.parentId ?? null },
          { type: 'assert-current-schema-id', 'current-schema-id': base.schema.id },
        ],
        updates: snapshotUpdates(snapshot, base),
        files,
      };
    },
  };
}
