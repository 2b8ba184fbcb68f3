import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Rights } from '../access/rights.ts';
import { Binder } from '../bind/binder.ts';
import type { Catalog, CatalogRelation, StatementFacts } from '../bind/catalog.ts';
import { bindFileRequest, type FileRequest, readsFiles } from '../bind/file-request.ts';
import { bindMomentMs } from '../bind/moment.ts';
import { printFileRequest } from '../bind/print-file-request.ts';
import type { TableDefinition, ViewBinding, ViewDefinition } from '../catalog/objects.ts';
import { Ids } from '../plan/plan.ts';
import type { TableSource } from '../plan/table-source.ts';
import { warehouseSource } from '../sources/iceberg/warehouse-source.ts';
import { optionsKey } from '../sources/read-options.ts';
import { loadForFunction } from '../sources/system/load-details.ts';
import { namedQueries } from '../sources/system/named-queries.ts';
import type { SystemState, SystemTable } from '../sources/system/system-table.ts';
import type * as ast from '../sql/ast.ts';
import { readsCatalog } from '../sql/catalog-reads.ts';
import { unsupported } from '../sql/errors.ts';
import type { StatementRecord } from '../workload/running.ts';
import { type AttachedSchema, firstFound, type NamedRelation, Names, wrongKind } from './names.ts';
import type { Parameter } from './session.ts';
import { boundRelation, parsedView } from './stored-view.ts';

/** What the name of a common table finds in the catalog, as a rule. */
const NOTHING = {};

interface Sources extends SystemState {
  readonly parameters: readonly Parameter[];
  readonly statement: ast.Statement;
  /** Absent if the statement is only described. */
  readonly record?: StatementRecord;
  readonly nowMs: number;
  readonly sessionUser: string;
  readonly sessionId: number;
  readonly settingValues: StatementFacts['settings'];
  /** Nothing will run, so no table needs SELECT. */
  readonly isOnlyBound: boolean;
  open(request: FileRequest, reader: Rights): Promise<TableSource>;
}

/**
 * Fetches, all at once, the tables and files that a statement may read, itself or through views.
 * A failure is kept for the binder to meet: it knows the place, and whether a common table hides
 * that name.
 */
export async function fetchCatalog(
  references: readonly ast.TableReference[],
  sources: Sources,
): Promise<Catalog> {
  const { names, nowMs, rights, sessionUser } = sources;
  const session = sources.workload.sessions.get(sources.sessionId);
  const facts = {
    nowMs,
    currentSchema: names.currentSchema(),
    currentUser: rights.user.name,
    sessionUser,
    sessionId: sources.sessionId,
    lastQueryId: session?.lastQueryId,
    lastCopyId: session?.lastCopyId,
    postgres: sources.postgres,
    settings: sources.settingValues,
  };
  const fetcher = new Fetcher(sources, facts);
  fetcher.reach(references);
  const [relations, files] = await Promise.all([
    settle(fetcher.relations),
    settle(fetcher.files),
    ...fetcher.details.values(),
  ]);
  return {
    facts,
    inputs: fetcher.inputs(),
    relation: relations,
    missing: (table, commonTables) => names.missing(table, 'table or view', commonTables),
    source: files,
  };
}

class Fetcher {
  readonly relations = new Map<ast.NamedTable, Promise<CatalogRelation | undefined>>();
  readonly files = new Map<ast.FileTable | ast.TableFunction, Promise<TableSource>>();
  /** For the functions of the catalog that are called, by their names. */
  readonly details = new Map<string, Promise<void>>();
  /** For arguments, which are constants. */
  private readonly binder: Binder;
  /** Equal requests share one source, so that both sides of a self-join see the same rows. */
  private readonly opening = new Map<string, Promise<TableSource>>();
  private readonly reached = new Set<ViewDefinition>();
  /** What each reference that was fetched without failure stands for. */
  private readonly found = new Map<ast.TableReference, readonly (object | undefined)[]>();

  constructor(
    private readonly sources: Sources,
    facts: StatementFacts,
  ) {
    const refuse = ({ offset }: ast.TableReference): never => {
      throw unsupported('a subquery in the arguments of a table function', offset);
    };
    const catalog = { facts, relation: refuse, missing: refuse, source: refuse };
    this.binder = new Binder({ catalog, ids: new Ids(), parameters: sources.parameters });
  }

  /** `view` is the one whose text they stand in. */
  reach(references: readonly ast.TableReference[], view?: ViewDefinition): void {
    for (const table of references) {
      if (table.kind === 'named') this.relations.set(table, this.fetchNamed(table, view));
      else if (table.kind === 'function' && readsCatalog(table)) this.fetchDetails(table);
      else if (readsFiles(table)) this.files.set(table, this.fetchFiles(table, view));
    }
  }

  /** Once all is fetched. */
  inputs(): object[] | undefined {
    const references = [...this.relations.keys(), ...this.files.keys()];
    const inputs = references.flatMap((table) => this.found.get(table) ?? [undefined]);
    return inputs.every((input) => input !== undefined) ? inputs : undefined;
  }

  private fetchDetails({ name }: ast.TableFunction): void {
    if (name.startsWith('pg_')) this.noteSystemRead();
    if (!this.details.has(name)) this.details.set(name, loadForFunction(name, this.sources));
  }

  private async fetchFiles(
    table: ast.FileTable | ast.TableFunction,
    view?: ViewDefinition,
  ): Promise<TableSource> {
    const request = bindFileRequest(this.binder, table);
    const reader = this.readerIn(view);
    const key = [reader.user.id, request.function, request.paths, optionsKey(request.options)];
    const source = await this.once(key, () => this.sources.open(request, reader));
    source.from = () => printFileRequest(request);
    this.found.set(table, [source.version]);
    return source;
  }

  /** A view reads with its owner's rights. */
  private readerIn(view: ViewDefinition | undefined): Rights {
    const { rights } = this.sources;
    return view ? rights.of(rights.ownerOf(view)) : rights;
  }

  private async fetchNamed(
    table: ast.NamedTable,
    view?: ViewDefinition,
  ): Promise<CatalogRelation | undefined> {
    const binding = view?.bindings.find(({ offset }) => offset === table.offset);
    const place = binding ? undefined : this.attachedSchema(table, view);
    if (place) return this.fetchAttached(table, place, view);
    const relation = this.resolve(table, view, binding);
    if (!relation) {
      this.found.set(table, [NOTHING]);
      return undefined;
    }
    if (relation.kind !== 'system' && !this.sources.isOnlyBound) {
      const reader = this.readerIn(view);
      // The other names were looked up by whoever wrote them.
      const home = view && binding?.id !== relation.id && this.sources.names.schemaOf(relation);
      if (home) reader.check('usage', home, table.offset);
      reader.check('select', relation, table.offset);
    }
    if (table.at && relation.kind !== 'table') {
      throw wrongKind(relation, 'table', table, 'Only a table can be read AT a past moment.');
    }
    const schema = binding?.schema ?? relation.schema;
    switch (relation.kind) {
      case 'table': {
        const source = await this.fetchTable(relation, table.at && this.momentMs(table.at));
        const columns = visibleColumns(relation, binding);
        this.found.set(table, [relation, source.version]);
        return { kind: 'table', id: relation.id, schema, source, columns };
      }
      case 'system':
        return { ...relation, rows: await this.systemRows(relation, table, view) };
      case 'view': {
        const parsed = parsedView(relation);
        this.found.set(table, [relation]);
        if (!this.reached.has(relation)) {
          this.reached.add(relation);
          this.reach(parsed.references, relation);
        }
        return { ...parsed, schema };
      }
    }
  }

  private attachedSchema({ schema, offset }: ast.NamedTable, view?: ViewDefinition) {
    const { names } = this.sources;
    const attachment = schema && view?.attachedAt?.includes(offset) && names.attachment(schema);
    return attachment ? { attachment } : names.attached(schema);
  }

  /** Even to describe it needs SELECT, since that logs in to the source. */
  private async fetchAttached(
    table: ast.NamedTable,
    place: AttachedSchema,
    view?: ViewDefinition,
  ): Promise<CatalogRelation> {
    const { attachment } = place;
    this.readerIn(view).check('select', attachment, table.offset);
    const opened = await this.sources.attachedTables.table(place, table.name);
    const { schema } = opened.definition;
    const source = table.at ? await opened.sourceAt?.(this.momentMs(table.at)) : opened.source;
    if (!source) throw unsupported(`AT on a table of ${attachment.type}`, table.offset);
    this.found.set(table, [attachment, source.version]);
    // A table's past may have other columns.
    const columns = table.at
      ? source.columns.map(({ name }, field) => ({ name, field }))
      : visibleColumns(opened.definition);
    return { kind: 'table', id: attachment.id, database: attachment.name, schema, source, columns };
  }

  private async systemRows(relation: SystemTable, table: ast.NamedTable, view?: ViewDefinition) {
    this.noteSystemRead();
    const { sources } = this;
    const { queryColumn } = relation;
    if (!queryColumn) return relation.rows(sources);
    if (sources.isOnlyBound) return [];
    const root = view ? parsedView(view).query : sources.statement;
    return relation.rows(sources, namedQueries(root, table, queryColumn, this.binder));
  }

  private noteSystemRead(): void {
    if (this.sources.record) this.sources.record.readsSystem = true;
  }

  private resolve(
    table: ast.NamedTable,
    view?: ViewDefinition,
    binding?: ViewBinding,
  ): NamedRelation | undefined {
    const { transaction, names } = this.sources;
    if (!view) return names.find(table);
    if (binding) return boundRelation(transaction.catalog, binding);
    // What is not bound goes by its name, which the reader's own objects must not capture.
    const path = view.searchPath;
    const { offset } = table;
    const schemas = table.schema ? [table.schema] : path.map((text) => ({ text, offset }));
    const creators = new Names(transaction, []);
    return firstFound(schemas.map((schema) => creators.find({ ...table, schema })));
  }

  private fetchTable(table: TableDefinition, atMs?: number): Promise<TableSource> {
    const { transaction } = this.sources;
    return this.once([table.id, atMs], async () => {
      const contents = await transaction.contents(table, atMs);
      const source = warehouseSource(table, contents, { bucketCount: transaction.bucketCount });
      // The past keeps its files, whatever the table's layout is now.
      return atMs === undefined ? source : { ...source, layout: undefined };
    });
  }

  private momentMs(syntax: ast.Expression): number {
    const { offset } = syntax;
    const ms = bindMomentMs(this.binder, syntax, 'AT');
    if (ms !== undefined) return ms;
    // A statement may be described before its parameters have values.
    if (syntax.kind !== 'null' && this.sources.parameters.length > 0) return this.sources.nowMs;
    throw new ShoalError('invalidParameterValue', 'the moment of AT is NULL', { offset });
  }

  private once(identity: unknown[], open: () => Promise<TableSource>): Promise<TableSource> {
    const key = JSON.stringify(identity);
    const source = this.opening.get(key) ?? open();
    this.opening.set(key, source);
    return source;
  }
}

/** A view sees the columns that the table had when the view was made, under their names of then. */
function visibleColumns(table: TableDefinition, binding?: ViewBinding) {
  const known = binding?.id === table.id ? binding.columns : table.columns;
  const fields = new Map(table.columns.map(({ id }, field) => [id, field]));
  return known.flatMap(({ id, name }) => {
    const field = fields.get(id);
    return field === undefined ? [] : [{ ...table.columns[field], field, name }];
  });
}

/** Gives a look-up that returns what each promise gave, or throws what it threw. */
async function settle<Key, Value>(pending: ReadonlyMap<Key, Promise<Value>>) {
  const outcomes = await Promise.allSettled(pending.values());
  const byKey = new Map([...pending.keys()].map((key, index) => [key, outcomes[index]]));
  return (key: Key): Value => {
    const outcome = defined(byKey.get(key), 'fetched table');
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  };
}
