import { randomBytes } from 'node:crypto';
import { defined } from '../../../shared/errors/assert.ts';
import type { ContentFile } from '../../../shared/formats/iceberg/model.ts';
import { mapBounded } from '../../../shared/storage/concurrently.ts';
import { matchName } from '../../bind/names.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { SnapshotChoice } from '../../sources/iceberg/choose-snapshot.ts';
import type { StatementContext } from '../../statements/context.ts';
import type {
  AttachedCatalog,
  AttachedContext,
  AttachedTable,
  Attachment,
  Definer,
  InsertedRows,
} from '../attached-catalog.ts';
import { spelling } from '../spelling.ts';
import type { Append } from './append-snapshot.ts';
import { appending, creation } from './changes.ts';
import { Committer } from './commit.ts';
import { creationRequest, definitionOf } from './definitions.ts';
import { dotted, type LoadedTable, type Namespace } from './loaded-table.ts';
import { isRefusal } from './refusal.ts';
import { RestClient } from './rest-client.ts';
import { parseSettings } from './settings.ts';
import { lendVendedKeys } from './vended-secrets.ts';
import { writeRows } from './write-rows.ts';

const PARALLEL_LISTINGS = 8;
const MAX_NAMESPACE_DEPTH = 32;

export function connect(attachment: Attachment): AttachedCatalog {
  return new RestCatalog(new RestClient(parseSettings(attachment)));
}

function newAppend(table: LoadedTable, files: readonly ContentFile[]): Append {
  return { snapshotId: randomBytes(8).readBigUInt64LE() >> 1n, table, files };
}

/** A namespace of several levels is one schema, whose name has dots. */
class RestCatalog implements AttachedCatalog, Definer {
  readonly definer = this;
  /** By schema, as they were last listed. A level may itself hold a dot. */
  private namespaces = new Map<string, Namespace>();

  constructor(private readonly client: RestClient) {}

  async check({ signal }: AttachedContext): Promise<void> {
    await this.client.configure(signal);
  }

  async defaultSchema(): Promise<string> {
    return 'default';
  }

  async schemas({ signal }: AttachedContext): Promise<string[]> {
    const found = new Map<string, Namespace>();
    let level = await this.client.namespaces([], signal);
    for (let depth = 0; level.length > 0 && depth < MAX_NAMESPACE_DEPTH; depth++) {
      for (const namespace of level) found.set(namespace.join('.'), namespace);
      const below = (parent: Namespace) => this.children(parent, signal);
      level = (await mapBounded(level, PARALLEL_LISTINGS, below)).flat();
    }
    this.namespaces = found;
    return [...found.keys()];
  }

  tables(schema: string, { signal }: AttachedContext): Promise<string[]> {
    return this.client.tables(this.namespaceOf(schema), signal);
  }

  async open(schema: string, name: string, context: AttachedContext) {
    const asTyped = { namespace: this.namespaceOf(schema), name };
    const table =
      (await this.client.load(asTyped, context.signal)) ?? (await this.seek(schema, name, context));
    return table && this.attached(table, context);
  }

  createSchema(schema: string, { signal }: AttachedContext): Promise<void> {
    return this.client.createNamespace(schema.split('.'), signal);
  }

  dropSchema(schema: string, { signal }: AttachedContext): Promise<void> {
    return this.client.dropNamespace(this.namespaceOf(schema), signal);
  }

  async createTable(
    definition: TableDefinition,
    rows: InsertedRows | undefined,
    context: StatementContext,
  ): Promise<StatementResult> {
    const { attached, transaction } = context;
    const identifier = { namespace: this.namespaceOf(definition.schema), name: definition.name };
    const request = creationRequest(definition, transaction.bucketCount);
    const table = await this.client.stage(identifier, request, attached.signal);
    lendVendedKeys(table, this.client.settings, attached);
    const { result, files } = rows
      ? await writeRows(table, this.nameOf(table), this.renumbered(rows, table), context)
      : { result: NO_RESULT, files: [] };
    if (!files) return result;
    const append = newAppend(table, files);
    await new Committer(this.client, append, attached).commit(creation(append, attached.access));
    return result;
  }

  dropTable(schema: string, name: string, { signal }: AttachedContext): Promise<void> {
    return this.client.dropTable({ namespace: this.namespaceOf(schema), name }, signal);
  }

  private namespaceOf(schema: string): Namespace {
    return this.namespaces.get(schema) ?? schema.split('.');
  }

  /** What EXPLAIN calls it. */
  private nameOf({ identifier }: LoadedTable): string {
    return `${this.client.settings.name}.${dotted(identifier)}`;
  }

  /** A catalog of one level may refuse `parent`, or ignore it. Nor may we look into every one. */
  private async children(parent: Namespace, signal: AbortSignal): Promise<Namespace[]> {
    const isBelow = (namespace: Namespace) =>
      namespace.length > parent.length && parent.every((level, at) => namespace[at] === level);
    try {
      return (await this.client.namespaces(parent, signal)).filter(isBelow);
    } catch (error) {
      if (isRefusal(error, 400, 403, 404, 406)) return [];
      throw error;
    }
  }

  /** A table whose names the catalog spells otherwise. */
  private async seek(schema: string, name: string, context: AttachedContext) {
    const itsSchema = spelling(await this.schemas(context), schema);
    const itsName = itsSchema && spelling(await this.tables(itsSchema, context), name);
    if (!itsSchema || !itsName) return undefined;
    const table = { namespace: this.namespaceOf(itsSchema), name: itsName };
    return this.client.load(table, context.signal);
  }

  private async attached(table: LoadedTable, context: AttachedContext): Promise<AttachedTable> {
    lendVendedKeys(table, this.client.settings, context);
    const version = { path: table.path ?? table.metadata.location, metadata: table.metadata };
    const sourceOf = (choice: SnapshotChoice) =>
      context.files.iceberg.openVersion(this.nameOf(table), version, choice, context);
    return {
      definition: definitionOf(table),
      source: await sourceOf({}),
      sourceAt: (atMs) => sourceOf({ timestampMicros: BigInt(Math.floor(atMs)) * 1000n }),
      insert: (rows, statement) => this.insert(table, rows, statement),
    };
  }

  private async insert(table: LoadedTable, rows: InsertedRows, context: StatementContext) {
    const { attached } = context;
    const { result, files = [] } = await writeRows(table, this.nameOf(table), rows, context);
    if (files.length === 0) return result;
    const append = newAppend(table, files);
    await new Committer(this.client, append, attached).commit(appending(append, attached.access));
    return result;
  }

  /** The catalog gives a new table's fields ids of its own, and may fold their names. */
  private renumbered(rows: InsertedRows, table: LoadedTable): InsertedRows {
    const { columns } = definitionOf(table);
    const staged = rows.columns.map(({ name }) =>
      defined(matchName(columns, name, (column) => column.name).at(0), 'column of a staged table'),
    );
    return { ...rows, columns: staged };
  }
}
