import { randomUUID } from 'node:crypto';
import { defined } from '../../../shared/errors/assert.ts';
import { bind } from '../../bind/binder.ts';
import type { Catalog, CatalogRelation } from '../../bind/catalog.ts';
import { renamed } from '../../bind/relation.ts';
import { visitPlan } from '../../bind/walk-nested.ts';
import {
  type ObjectId,
  TEMPORARY_SCHEMA,
  type ViewBinding,
  type ViewDefinition,
} from '../../catalog/objects.ts';
import type { ColumnId } from '../../plan/expr.ts';
import type { Plan, Scan } from '../../plan/plan.ts';
import type { TableSource } from '../../plan/table-source.ts';
import type { NamedTable } from '../../sql/ast.ts';
import type { CreateView } from '../../sql/ast-ddl.ts';
import { unsupported } from '../../sql/errors.ts';
import { adopt } from '../access/defaults.ts';
import type { StatementContext } from '../context.ts';
import { placeOf } from './new-name.ts';

export async function createView(statement: CreateView, context: StatementContext): Promise<void> {
  const { query, columns, lateBinding } = statement;
  if (context.parameters.length > 0)
    throw unsupported('a parameter in a view', statement.name.offset);
  const intended = placeOf('view', statement, context);
  if (!intended) return;
  const bindings = lateBinding ? [] : await bindingsOf(statement, intended.replaced?.id, context);
  // As in PostgreSQL, a view of what is temporary is temporary.
  const temporary = bindings.some(({ schema }) => schema === TEMPORARY_SCHEMA);
  const place = temporary ? placeOf('view', { ...statement, temporary }, context) : intended;
  if (!place) return;
  const { schema, name, replaced } = place;
  const view: ViewDefinition = {
    kind: 'view',
    id: replaced?.id ?? randomUUID(),
    schema,
    name,
    comment: replaced?.comment,
    columnComments: replaced?.kind === 'view' ? replaced.columnComments : undefined,
    sql: query.text,
    columns: columns.map(({ text }) => text),
    bindings,
    attachedAt: lateBinding ? undefined : attachedAt(query.offset, context),
    searchPath: context.names
      .visibleSchemas()
      .filter((each) => each !== TEMPORARY_SCHEMA || each === schema),
  };
  context.transaction.put(view);
  if (!replaced) adopt(view, context);
}

function attachedAt(start: number, { references, names }: StatementContext): number[] | undefined {
  const short = references.filter(
    (table) => table.kind === 'named' && !table.schema?.database && names.attached(table.schema),
  );
  return short.length > 0 ? short.map(({ offset }) => offset - start) : undefined;
}

/** Binds the query once, to find its mistakes and what its names stand for. */
async function bindingsOf(
  { name, columns, query }: CreateView,
  replaced: ObjectId | undefined,
  context: StatementContext,
): Promise<ViewBinding[]> {
  const given = await context.bindContext(context.references, true);
  const own = new Set(context.references);
  const met = new Map<NamedTable, CatalogRelation>();
  const catalog: Catalog = {
    ...given.catalog,
    relation(table) {
      const relation = given.catalog.relation(table);
      if (relation && own.has(table)) met.set(table, relation);
      return relation;
    },
  };
  const bound = bind(query.syntax, { ...given, catalog }, replaced);
  renamed(bound.query.output, { name: name.name, columns });

  const fields = fieldsRead(bound.query.plan, bound.mentioned);
  return [...met].flatMap(([table, relation]): ViewBinding[] => {
    if (relation.kind === 'system' || relation.database) return [];
    const object = defined(context.transaction.catalog.get(relation.id), 'bound relation');
    // The plan leaves out a common table that nothing reads, which must still bind.
    const read = relation.kind === 'table' ? fields.get(relation.source) : undefined;
    const columns = (object.kind === 'table' ? object.columns : []).map(({ id, name }, field) => ({
      id,
      name,
      read: read?.has(field) ?? true,
    }));
    const { id, schema } = relation;
    return [{ offset: table.offset - query.offset, id, schema, name: object.name, columns }];
  });
}

function fieldsRead(plan: Plan, read: ReadonlySet<ColumnId>): Map<TableSource, Set<number>> {
  const scans: Scan[] = [];
  visitPlan(plan, { plan: (node) => node.kind === 'scan' && scans.push(node) });
  const fields = new Map<TableSource, Set<number>>();
  for (const { source, columns } of scans) {
    const used = columns.filter(({ id }) => read.has(id)).map(({ field }) => field);
    fields.set(source, new Set([...(fields.get(source) ?? []), ...used]));
  }
  return fields;
}
