import { readAvro } from '../avro/read-avro.ts';
import { writeAvro } from '../avro/write-avro.ts';
import { type FormatVersion, manifestFile, record } from './avro-schemas.ts';
import { decoding, Part } from './document.ts';
import type { Snapshot } from './metadata.ts';

/** The values of one partition field over a manifest's files. The bounds are single values. */
export interface FieldSummary {
  readonly containsNull: boolean;
  readonly containsNaN?: boolean;
  readonly lower?: Buffer;
  readonly upper?: Buffer;
}

export type EntryStatus = 'existing' | 'added' | 'deleted';

export interface Tally {
  readonly files: number;
  readonly rows: number;
}

/** What a manifest list says of one manifest. */
export interface ManifestFile {
  /** As recorded. */
  readonly path: string;
  readonly size: number;
  readonly specId: number;
  readonly content: 'data' | 'deletes';
  /** Of the snapshot that added it. Its entries inherit these two. */
  readonly snapshotId: bigint;
  readonly sequence: number;
  readonly minSequence: number;
  /** Version 1 may leave them out. */
  readonly tallies?: Readonly<Record<EntryStatus, Tally>>;
  /** One for each field of its spec, or none. */
  readonly partitions: readonly FieldSummary[];
}

function parseTally(json: Part, status: EntryStatus): Tally | undefined {
  const files = json.find(`${status}_files_count`) ?? json.find(`${status}_data_files_count`);
  const rows = json.find(`${status}_rows_count`);
  return files && rows && { files: files.count(), rows: rows.count() };
}

function parseManifestFile(json: Part): ManifestFile {
  const [added, existing, deleted] = [
    parseTally(json, 'added'),
    parseTally(json, 'existing'),
    parseTally(json, 'deleted'),
  ];
  return {
    path: json.get('manifest_path').text(),
    size: json.get('manifest_length').count(),
    specId: json.get('partition_spec_id').integer(),
    content: json.find('content')?.integer() ? 'deletes' : 'data',
    snapshotId: json.find('added_snapshot_id')?.long() ?? 0n,
    sequence: json.find('sequence_number')?.integer() ?? 0,
    minSequence: json.find('min_sequence_number')?.integer() ?? 0,
    tallies: added && existing && deleted && { added, existing, deleted },
    partitions: json.list('partitions').map((summary) => {
      const nan = summary.find('contains_nan');
      return {
        containsNull: summary.find('contains_null')?.value !== false,
        containsNaN: nan && nan.value !== false,
        lower: summary.find('lower_bound')?.bytes(),
        upper: summary.find('upper_bound')?.bytes(),
      };
    }),
  };
}

/** `path` is for errors. */
export function decodeManifestList(bytes: Uint8Array, path: string): ManifestFile[] {
  return decoding('manifest list', path, () =>
    readAvro(bytes).records.map((entry) => parseManifestFile(new Part(entry))),
  );
}

export function encodeManifestList(
  manifests: readonly ManifestFile[],
  snapshot: Pick<Snapshot, 'id' | 'parentId' | 'sequence'>,
  version: FormatVersion = 2,
): Uint8Array {
  const header = {
    'snapshot-id': String(snapshot.id),
    'parent-snapshot-id': String(snapshot.parentId ?? null),
    ...(version > 1 && { 'sequence-number': String(snapshot.sequence) }),
    'format-version': String(version),
  };
  const records = manifests.map(({ tallies, ...manifest }) =>
    record({
      manifest_path: manifest.path,
      manifest_length: manifest.size,
      partition_spec_id: manifest.specId,
      content: Number(manifest.content === 'deletes'),
      sequence_number: manifest.sequence,
      min_sequence_number: manifest.minSequence,
      added_snapshot_id: manifest.snapshotId,
      added_files_count: tallies?.added.files,
      existing_files_count: tallies?.existing.files,
      deleted_files_count: tallies?.deleted.files,
      added_rows_count: tallies?.added.rows,
      existing_rows_count: tallies?.existing.rows,
      deleted_rows_count: tallies?.deleted.rows,
      partitions: manifest.partitions.map(({ containsNull, containsNaN, lower, upper }) =>
        record({
          contains_null: containsNull,
          contains_nan: containsNaN,
          lower_bound: lower,
          upper_bound: upper,
        }),
      ),
    }),
  );
  return writeAvro(manifestFile(version), header, records);
}
