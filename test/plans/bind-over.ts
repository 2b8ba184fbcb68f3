import { bind } from '../../leader/bind/binder.ts';
import { Ids } from '../../leader/plan/plan.ts';
import { parse } from '../../leader/sql/parser.ts';

/** Binds a query in which `'name'` reads the source that `sourceOf` gives for that name. */
export function bindOver(sql, sourceOf) {
  const ids = new Ids();
  const catalog = { source: ({ path }) => sourceOf(path) };
  return { ids, query: bind(parse(sql).statement, { catalog, ids, parameters: [] }).query };
}
