import type * as ast from './ast.ts';
import { syntaxError, unsupported } from './errors.ts';
import { queryOf } from './syntax.ts';

/**
 * ARRAY(query) as `(SELECT coalesce(array_agg(c0 ORDER BY ...), '[]') FROM (query) t(c0, ...))`.
 * A subquery's order is lost, so its sort keys become further columns for the aggregate to sort by.
 */
export function arraySubquery(query: ast.Query, offset: number): ast.Expression {
  checkOneColumn(query.body);
  const name = (index: number): ast.Name => ({ text: `c${index}`, offset });
  const column = (index: number): ast.Expression => ({ kind: 'column', name: name(index), offset });
  const { body } = query;
  const keys: ast.SelectItem[] = [];
  const orderBy = query.orderBy.map(({ value, ...direction }) => {
    const isOutput = value === 'all' || namesOutput(value, body);
    return { ...direction, value: column(isOutput ? 0 : keys.push({ kind: 'value', value })) };
  });
  const keyed = body.kind === 'select' ? { ...body, items: [...body.items, ...keys] } : body;
  const from: ast.DerivedTable = {
    kind: 'derived',
    query: { ...query, body: keyed },
    lateral: false,
    alias: { name: name(0), columns: Array.from({ length: keys.length + 1 }, (_, i) => name(i)) },
    offset,
  };
  const args: ast.Expression[] = [
    {
      kind: 'call',
      name: 'array_agg',
      args: [column(0)],
      orderBy: orderBy.length > 0 ? orderBy : undefined,
      offset,
    },
    { kind: 'string', text: '[]', offset },
  ];
  const value: ast.Call = { kind: 'call', name: 'coalesce', label: 'array', args, offset };
  const items = [{ kind: 'value', value } as const];
  const select = queryOf({ kind: 'select', distinct: false, items, from, offset });
  return { kind: 'subquery', query: select, offset };
}

/** Where a subquery means its rows, as after IN and ANY, ARRAY(query) still means one list. */
export function isArraySubquery({ body }: ast.Query): boolean {
  const item = body.kind === 'select' ? body.items[0] : undefined;
  return item?.kind === 'value' && item.value.kind === 'call' && item.value.label === 'array';
}

function namesOutput(key: ast.Expression, body: ast.QueryBody): boolean {
  if (body.kind !== 'select' || body.distinct || key.kind === 'number') return true;
  const [item] = body.items;
  const alias = item.kind === 'value' ? item.alias : undefined;
  return key.kind === 'column' && !key.table && key.name.text === alias?.text;
}

function checkOneColumn(body: ast.QueryBody): void {
  if (body.kind === 'select' || body.kind === 'values') {
    const items = body.kind === 'select' ? body.items : body.rows[0];
    if (items.length > 1) throw syntaxError('subquery must return only one column', body.offset);
    if (items[0].kind !== 'star') return;
    throw unsupported('ARRAY(SELECT * ...)', body.offset, 'Name the column.');
  }
  if (body.kind === 'query') checkOneColumn(body.body);
  else checkOneColumn(body.kind === 'union' ? body.arms[0] : body.left);
}
