import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type * as ast from '../sql/ast.ts';
import { placed, unsupported } from '../sql/errors.ts';
import { bindJoin, type FromItem } from './bind-join.ts';
import { bindNamedTable } from './bind-named-table.ts';
import { SERIES_FUNCTIONS } from './bind-series.ts';
import { bindRowFunction, keywordRows, SET_FUNCTIONS } from './bind-unnest.ts';
import type { Binder } from './binder.ts';
import { FILE_FUNCTIONS } from './file-request.ts';
import { Namespace } from './namespace.ts';
import { namedColumns, type Relation, renamed, scanOf } from './relation.ts';
import type { Scope } from './scope.ts';

/** `lateral` is `outer` plus the tables to the left, for the items that may read those. */
export function bindFrom(
  binder: Binder,
  table: ast.Table,
  outer: Scope,
  lateral = outer,
): FromItem {
  binder.depth.enter(table.offset);
  try {
    const item = bindTable(binder, table, outer, lateral);
    return table.alias ? aliased(item, table.alias) : item;
  } catch (error) {
    throw placed(error, table.offset);
  } finally {
    binder.depth.leave();
  }
}

function bindTable(binder: Binder, table: ast.Table, outer: Scope, lateral: Scope): FromItem {
  switch (table.kind) {
    case 'named': {
      const { plan, output, schema, database } = bindNamedTable(binder, table, outer);
      const columns = namedColumns(output, table.name.text).map((each) => ({
        ...each,
        schema,
        database,
      }));
      return { plan, columns, tables: [{ ...table.name, schema, database }] };
    }
    case 'file':
      return fromItem(scanOf(binder.catalog.source(table), binder.ids), fileStem(table.path));
    case 'function':
      return bindTableFunction(binder, table, lateral);
    case 'derived':
      return fromItem(binder.query(table.query, table.lateral ? lateral : outer));
    case 'join': {
      const left = bindFrom(binder, table.left, outer, lateral);
      let readsLeft = false;
      const right = bindFrom(binder, table.right, outer, {
        parent: lateral,
        namespace: new Namespace(left.columns),
        clause: 'FROM',
        onRead: () => {
          readsLeft = true;
        },
      });
      return bindJoin(binder, table, { left, right, lateral: readsLeft }, outer);
    }
  }
}

function fromItem({ plan, output }: Relation, name?: string): FromItem {
  return { plan, columns: namedColumns(output, name), tables: [] };
}

function aliased({ plan, columns }: FromItem, alias: ast.Alias): FromItem {
  const visible = columns.filter((column) => !column.merged);
  const table = alias.name.text;
  return {
    plan,
    columns: renamed(visible, alias).map((column) => ({
      ...column,
      table,
      schema: undefined,
      database: undefined,
    })),
    tables: [alias.name],
  };
}

/** As in DuckDB, `FROM 'data/orders.parquet'` can be called `orders`. */
function fileStem(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).split('.')[0];
}

function bindTableFunction(binder: Binder, call: ast.TableFunction, scope: Scope): FromItem {
  const { name, alias, offset } = call;
  if (FILE_FUNCTIONS.includes(name)) {
    if (call.withOrdinality) throw unsupported(`${name} WITH ORDINALITY`, offset);
    return fromItem(scanOf(binder.catalog.source(call), binder.ids), name);
  }
  if (name === 'pg_get_keywords') return fromItem(keywordRows(binder), name);
  if (SET_FUNCTIONS.includes(name) || SERIES_FUNCTIONS.includes(name)) {
    const relation = bindRowFunction(binder, call, scope);
    const columns = namedColumns(relation.output, name);
    // A bare alias names the column in PostgreSQL and leaves it alone in DuckDB: both names work.
    const synonym = alias?.columns.length === 0 ? name : undefined;
    const isSingle = columns.length === (call.withOrdinality ? 2 : 1);
    if (isSingle) columns[0] = { ...columns[0], name: alias?.name.text ?? name, synonym };
    return { plan: relation.plan, columns, tables: [] };
  }
  const hint = didYouMean(name, [...FILE_FUNCTIONS, ...SERIES_FUNCTIONS, 'unnest']);
  throw new ShoalError('undefinedFunction', `table function ${name} does not exist`, { hint });
}
