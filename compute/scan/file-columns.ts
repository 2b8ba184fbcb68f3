import { assert } from '../../shared/errors/assert.ts';
import type { Field } from '../../shared/formats/iceberg/model.ts';
import { type Footer, findField } from '../../shared/formats/parquet/footer.ts';
import { matchField, type StoredField } from '../../shared/formats/parquet/match-field.ts';
import type { ParquetScanSpec, ScannedFile } from '../../shared/formats/parquet/scan-spec.ts';
import { columnOfField, type TableReading } from '../../shared/formats/parquet/table-spec.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { typeName } from '../../shared/types/sql-type.ts';

/** Where one file's values of a column come from. */
export type ColumnSource =
  | ({ readonly kind: 'stored' } & StoredField)
  | { readonly kind: 'constant'; readonly value: Datum }
  | { readonly kind: 'position' };

/** A file whose footer has come, as one scan sees it. */
export interface FileColumns {
  readonly footer: Footer;
  readonly sources: readonly ColumnSource[];
  /** The column of the scan that the rows ascend by. */
  readonly sortKey: number | undefined;
}

/** A field that the file lacks is its partition's value, or else its default. */
export function sourceOfField(
  field: Field,
  { path, member }: ScannedFile,
  footer: Footer,
  { nameMapping, defaults }: TableReading,
): Exclude<ColumnSource, { kind: 'position' }> {
  const part = member?.partition.find(
    ({ sourceId, transform }) => sourceId === field.id && transform.kind === 'identity',
  );
  const stored =
    part && !footer.fieldsById.has(field.id)
      ? undefined
      : matchField(path, footer, field, nameMapping);
  if (stored) return { kind: 'stored', ...stored };
  return { kind: 'constant', value: part ? part.value : (defaults?.get(field.id) ?? null) };
}

export function fileColumns(
  { columns, table }: ParquetScanSpec,
  file: ScannedFile,
  footer: Footer,
): FileColumns {
  const { member } = file;
  if (table && member) {
    const sources = table.origins.map((origin): ColumnSource => {
      if (origin === 'position') return { kind: origin };
      if (origin === 'fileIndex') return { kind: 'constant', value: BigInt(member.index) };
      return sourceOfField(origin, file, footer, table);
    });
    return { footer, sources, sortKey: columnOfField(table.origins, member.sortKey) };
  }
  const sources = columns.map(({ name }): ColumnSource => {
    const value = file.partition.get(name);
    if (value !== undefined) return { kind: 'constant', value };
    const field = findField(footer, name);
    assert(field && field.kind !== 'unsupported', 'the leader has checked the column');
    return { kind: 'stored', field };
  });
  return { footer, sources, sortKey: undefined };
}

function idsIn({ id, children }: Field): string {
  return children.length > 0 ? `${id}(${children.map(idsIn).join()})` : `${id}`;
}

/**
 * What each column is cached under, besides its rows. A table's go by id, since a name may be
 * dropped and added again.
 */
export function columnKeys({ columns, table }: ParquetScanSpec): string[] {
  return columns.map(({ name, type, shape }, index) => {
    const values = `${shape.class} ${typeName(type)}`;
    const origin = table?.origins[index];
    if (typeof origin !== 'object') return `${values} ${name}`;
    const mapped = table?.nameMapping?.find(({ id }) => id === origin.id);
    return `${idsIn(origin)} ${values} ${JSON.stringify(mapped ?? null)}`;
  });
}
