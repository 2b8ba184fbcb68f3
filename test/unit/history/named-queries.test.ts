import { expect, test } from 'vitest';
import { Binder } from '../../../leader/bind/binder.ts';
import { Ids } from '../../../leader/plan/plan.ts';
import { namedQueries } from '../../../leader/sources/system/named-queries.ts';
import { parse } from '../../../leader/sql/parser.ts';

test.each([
  ['FROM v WHERE query = 7', [7]],
  ["FROM v WHERE step > 1 AND ('7' = v.query AND true)", [7]],
  ['FROM v WHERE query IN (7, 8::bigint)', [7, 8]],
  ['FROM v WHERE query = pg_last_query_id()', [42]],
  ['FROM t LEFT JOIN v AS w USING (query) WHERE w.query = 7', [7]],
  ['WITH c AS (FROM v WHERE query = 7) FROM c WHERE query = 8', [7]],
  ['FROM v', undefined],
  ['FROM v WHERE query = 7 OR step = 1', undefined],
  ['FROM v WHERE query NOT IN (7)', undefined],
  ['FROM v WHERE query >= 7', undefined],
  ['FROM v WHERE query IN (7, step)', undefined],
  ["FROM v WHERE query = 'seven'", undefined],
  ['FROM v, t WHERE t.query = 7', undefined],
  ['FROM v AS w(step, query) WHERE query = 7', undefined],
  ['FROM t ANTI JOIN v ON true WHERE query = 7', undefined],
  ['FROM (FROM v LIMIT 1) AS v WHERE query = 7', undefined],
])('%s needs the profiles of %j', (sql, ids) => {
  const { statement, references } = parse(sql);
  const table = references.find(({ name }) => name?.text === 'v');
  const binder = new Binder({
    catalog: { facts: { lastQueryId: 42 } },
    ids: new Ids(),
    parameters: [],
  });
  expect(namedQueries(statement, table, 'query', binder)).toEqual(ids && new Set(ids));
});
