import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { allFields } from '../../../shared/formats/iceberg/fields.ts';
import type { ManifestFile } from '../../../shared/formats/iceberg/manifest-list.ts';
import type { TableMetadata } from '../../../shared/formats/iceberg/metadata.ts';
import type { Field, LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { Schema } from '../../../shared/formats/iceberg/schema.ts';
import type { TableReading } from '../../../shared/formats/parquet/table-spec.ts';
import type { Zone } from '../../../shared/pruning/zone.ts';
import type { ColumnStatistics } from '../../plan/table-source.ts';
import { boundsOver } from '../table-statistics.ts';
import { partitioning } from './field-statistics.ts';
import { FileSet } from './file-set.ts';
import type { Locate } from './locations.ts';
import { manifestZone } from './manifest-zone.ts';

/** Of a manifest that a snapshot of version 1 lists itself, little but the path is known. */
export type ListedManifest = Pick<ManifestFile, 'path' | 'snapshotId' | 'sequence'> &
  Partial<ManifestFile>;

export interface SnapshotParts {
  /** Equal only for the same metadata, read in the same way. */
  readonly key: string;
  readonly metadata: TableMetadata;
  readonly schema: Schema;
  readonly nameMapping: TableReading['nameMapping'];
  readonly manifests: readonly ListedManifest[];
  readonly locate: Locate;
}

/** The live data files of some manifests, and their rows. */
export function tallyOf(manifests: readonly ListedManifest[]): { files: number; rows: number } {
  const total = { files: 0, rows: 0 };
  for (const { tallies, content } of manifests) {
    if (!tallies || content === 'deletes') continue;
    total.files += tallies.added.files + tallies.existing.files;
    total.rows += tallies.added.rows + tallies.existing.rows;
  }
  return total;
}

/** A snapshot of another engine's table, as far as its manifest list tells. Queries share it. */
export class ForeignSnapshot {
  /** Whether a filter could rule out some manifests and not others. If not, all are read at once. */
  readonly isSelective: boolean;
  private readonly zones = new Map<Field, Zone[]>();

  constructor(readonly parts: SnapshotParts) {
    const data = parts.manifests.filter(({ content }) => content !== 'deletes');
    const summaries = new Set(data.map(({ partitions }) => JSON.stringify(partitions)));
    this.isSelective = summaries.size > 1 && data.every(({ tallies }) => tallies);
  }

  /** One for each manifest. */
  zonesOf(field: Field): readonly Zone[] {
    const { manifests, metadata } = this.parts;
    const zones =
      this.zones.get(field) ?? manifests.map((it) => manifestZone(it, metadata.specs, field));
    this.zones.set(field, zones);
    return zones;
  }

  /** What the optimiser has to go by while the manifests are unread. */
  outlineOf(field: Field): ColumnStatistics {
    return {
      ...partitioning(
        this.parts.metadata.specs.flatMap(({ fields }) => fields),
        field,
      ),
      ...boundsOver(this.zonesOf(field)),
      nullCount: field.required ? 0 : undefined,
    };
  }

  fileSet(files: readonly LiveFile[]): FileSet {
    const ids = new Set(files.flatMap(({ equalityIds }) => equalityIds ?? []));
    const keyFields = [...new Set([...ids].map((id) => this.holderOf(id)))];
    return new FileSet(files, { foreignId: this.parts.metadata.uuid, keyFields });
  }

  readingOf({ options: { keyFields = [] } }: FileSet): TableReading {
    const { schema, nameMapping } = this.parts;
    const defaults = schema.fields.flatMap(({ id, initialDefault }) =>
      initialDefault === undefined ? [] : [[id, initialDefault] as const],
    );
    return { origins: schema.fields, keyFields, nameMapping, defaults: new Map(defaults) };
  }

  /** The column that is or holds a field. Equality deletes still match by one that was dropped. */
  private holderOf(id: number): Field {
    const { schema, metadata } = this.parts;
    const holder = [schema, ...metadata.schemas.toReversed()]
      .flatMap(({ fields }) => fields)
      .find((column) => allFields([column]).some((field) => field.id === id));
    if (holder) return holder;
    throw new ShoalError(
      'dataCorrupted',
      `equality deletes match by field ${id}, which no schema of the Iceberg table has`,
    );
  }
}
