// A catalog's answer for one table: what scans need of its metadata, and what only writers do.

import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { FormatVersion } from '../../../shared/formats/iceberg/avro-schemas.ts';
import type { Part } from '../../../shared/formats/iceberg/document.ts';
import { allFields } from '../../../shared/formats/iceberg/fields.ts';
import {
  type PartitionSpec,
  parseMetadata,
  type TableMetadata,
} from '../../../shared/formats/iceberg/metadata.ts';
import type { Transform } from '../../../shared/formats/iceberg/model.ts';
import type { Schema } from '../../../shared/formats/iceberg/schema.ts';
import { parseTransform } from '../../../shared/formats/iceberg/transforms.ts';
import { chooseSnapshot } from '../../sources/iceberg/choose-snapshot.ts';

type Properties = ReadonlyMap<string, string>;

/** Its levels, outermost first. */
export type Namespace = readonly string[];

export interface TableName {
  readonly namespace: Namespace;
  readonly name: string;
}

export interface SortField {
  readonly sourceId: number;
  readonly transform: Transform;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface LoadedTable {
  readonly identifier: TableName;
  /** Of the metadata file. A staged table may have none. */
  readonly path: string | undefined;
  readonly metadata: TableMetadata;
  readonly formatVersion: FormatVersion;
  readonly schema: Schema;
  /** The default sort order, whole. */
  readonly writeOrder: readonly SortField[];
  /** With its retention settings, which a commit has to say again. */
  readonly mainBranch: object;
  /** Where new files go, spelled as they are to be recorded. */
  readonly dataFolder: string;
  readonly metadataFolder: string;
  /** The catalog's, overlaid by the table's. These two may hold keys. */
  readonly config: Properties;
  readonly credentials: readonly { readonly prefix: string; readonly config: Properties }[];
}

export function dotted({ namespace, name }: TableName): string {
  return [...namespace, name].join('.');
}

export function defaultSpec({ metadata }: LoadedTable): PartitionSpec {
  const { specs, defaultSpecId } = metadata;
  return defined(
    specs.find(({ id }) => id === defaultSpecId),
    'default partition spec',
  );
}

/** Whether new files follow the table's own sort order. It is advice, so one may go unheeded. */
export function keepsOrder({ writeOrder, schema }: LoadedTable): boolean {
  const ids = new Set(allFields(schema.fields).map(({ id }) => id));
  const isKnown = ({ sourceId, transform: { kind } }: SortField) =>
    ids.has(sourceId) && kind !== 'unknown' && kind !== 'void';
  return writeOrder.length > 0 && writeOrder.every(isKnown);
}

function parseWriteOrder(json: Part, id: number): SortField[] {
  const order = json.list('sort-orders').find((each) => each.get('order-id').integer() === id);
  return (order?.list('fields') ?? []).map((field) => ({
    sourceId: field.get('source-id').integer(),
    transform: parseTransform(field.get('transform').text()),
    descending: field.get('direction').text() === 'desc',
    nullsFirst: field.get('null-order').text() === 'nulls-first',
  }));
}

/** A catalog may trust its client to filter rows and mask columns. One that cannot must not read. */
function checkUnrestricted(reply: Part): void {
  const isGiven = (rule: unknown) => (Array.isArray(rule) ? rule.length > 0 : rule !== null);
  if (![...reply.map('read-restrictions').values()].some(isGiven)) return;
  throw new ShoalError('featureNotSupported', 'it has read restrictions, which are not supported');
}

export function parseLoadedTable(
  identifier: TableName,
  reply: Part,
  catalogConfig: Properties,
): LoadedTable {
  checkUnrestricted(reply);
  const json = reply.get('metadata');
  const metadata = parseMetadata(json);
  const folder = (name: string) => {
    const usual = `${metadata.location.replace(/\/+$/, '')}/${name}`;
    return metadata.properties.get(`write.${name}.path`)?.replace(/\/+$/, '') ?? usual;
  };
  return {
    identifier,
    path: reply.find('metadata-location')?.text(),
    metadata,
    formatVersion: json.get('format-version').integer() === 1 ? 1 : 2,
    schema: chooseSnapshot(metadata, {}).schema,
    writeOrder: parseWriteOrder(json, metadata.defaultSortOrderId),
    mainBranch: Object(json.find('refs')?.find('main')?.value),
    dataFolder: folder('data'),
    metadataFolder: folder('metadata'),
    config: new Map([...catalogConfig, ...reply.texts('config')]),
    credentials: reply.list('storage-credentials').map((each) => ({
      prefix: each.get('prefix').text(),
      config: each.texts('config'),
    })),
  };
}
