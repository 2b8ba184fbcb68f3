// The query forms in combination, on three nodes, against DuckDB. The result files hold the basics.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import type { Oracle } from '../harness/duckdb.ts';
import { exportTables, openFixtures } from '../sql/fixtures.ts';

const manyRows = Array.from({ length: 40 }, (_, n) => `(${n}, '2018-07-15')`).join();

const QUERIES = [
  // Windows
  `SELECT id, sum(amount) OVER (PARTITION BY region ORDER BY sold RANGE INTERVAL 3 DAY PRECEDING),
    max(note) OVER (ORDER BY token ROWS BETWEEN 5 PRECEDING AND 5 FOLLOWING) FROM refunds`,
  `SELECT id, count(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING),
    rank() OVER (ORDER BY r DESC), count(*) OVER (PARTITION BY x) FROM floats`,
  `SELECT id, count(*) OVER (ORDER BY tz RANGE INTERVAL 1 DAY PRECEDING),
    count(*) OVER (ORDER BY ts - d RANGE INTERVAL 9 HOUR PRECEDING) FROM moments`,
  `SELECT k, lag(v) OVER (ORDER BY k), count(*) OVER (), median(k) OVER () FROM vacant`,
  `SELECT row_number() OVER (), sum(1) OVER (PARTITION BY NULL ORDER BY 1), lag(NULL) OVER (),
    first_value('x') OVER (), count(NULL) OVER ()`,
  `SELECT id, stddev(pay) OVER w, covar_pop(pay, id) OVER w, string_agg(name, ',') OVER w,
    array_agg(boss) OVER w, arg_max(name, id) OVER w, median(score) OVER w
    FROM staff WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)`,
  `SELECT id, median(amount::DOUBLE) OVER (PARTITION BY region), mode(units / 8) OVER () FROM refunds`,
  `SELECT id, lag(sizes) OVER w, lead(sender) OVER w, count(*) OVER (PARTITION BY token)
    FROM parcels WINDOW w AS (ORDER BY id)`,
  `SELECT region, id FROM sales QUALIFY row_number() OVER (PARTITION BY region ORDER BY token) <= 2`,
  `SELECT DISTINCT team, count(*) OVER (PARTITION BY team) FROM staff ORDER BY 2`,
  `SELECT * FROM (SELECT id, team, rank() OVER (PARTITION BY team ORDER BY pay) r FROM staff) WHERE id > 2 AND team = 20`,
  `SELECT k, (SELECT sum(id + k) OVER (PARTITION BY k ORDER BY id RANGE 1 PRECEDING) FROM staff ORDER BY id DESC LIMIT 1) FROM b`,
  `SELECT team, (SELECT max(s) FROM (SELECT sum(team) OVER (ORDER BY k) s FROM a)) FROM staff GROUP BY team`,
  `SELECT team + 1, sum(team + 1) OVER (ORDER BY max(pay), team + 1) FROM staff GROUP BY team + 1`,
  `SELECT sum(count(*)) OVER () FROM vacant`,
  `SELECT k, rank() OVER (ORDER BY k) IN (SELECT k FROM b) FROM a`,
  // Aggregates
  `SELECT team, string_agg(name, ',' ORDER BY pay DESC, id) FILTER (WHERE id > 1),
    stddev((SELECT count(*) FROM a WHERE k < id)) FILTER (WHERE boss IN (SELECT k FROM a)) FROM staff GROUP BY team`,
  `SELECT k, (SELECT sum(a.k)) FROM a GROUP BY k`,
  // Grouping sets
  `SELECT team, active, median(id), string_agg(name, '' ORDER BY id), var_pop(score), arg_min(name, id)
    FROM staff GROUP BY CUBE (team, active)`,
  `SELECT team, boss, active, count(*) FROM staff GROUP BY ROLLUP ((team, boss), active), GROUPING SETS (team, ())`,
  `SELECT team, team + 1, sum(team) FROM staff GROUP BY ROLLUP (team, team + 1)`,
  `SELECT team FROM staff GROUP BY ROLLUP (team) HAVING team IS NULL`,
  `SELECT * FROM (SELECT team, boss, count(*) FROM staff GROUP BY ROLLUP (team, boss)) WHERE team = 20 OR team IS NULL`,
  `SELECT count(*) FROM vacant GROUP BY ()`,
  `SELECT k, count(*), sum(k) FROM vacant GROUP BY ROLLUP (k)`,
  `SELECT team, grouping(team) FROM staff GROUP BY team`,
  `SELECT k, (SELECT sum(n) FROM (SELECT count(*) n FROM staff WHERE boss = k GROUP BY GROUPING SETS (team, active))) FROM a`,
  `SELECT (SELECT max(k) FROM a WHERE k < id) m, count(*) FROM staff GROUP BY ROLLUP (m)`,
  `SELECT region, seller, units, sold, grouping(seller, sold), count(*), avg(amount), max(note), median(id)
    FROM refunds GROUP BY ROLLUP (region, seller, units, sold)`,
  `SELECT k, v, count(*), sum(k) FROM vacant GROUP BY ROLLUP (k, v, k, k + 1)`,
  `SELECT team, boss, 'x' AS label, rank() OVER (ORDER BY count(*)) FROM staff
    GROUP BY active, ROLLUP (team, boss, label, id) HAVING team > 10 OR boss IS NULL`,
  `SELECT k, (SELECT max(n) FROM (SELECT count(*) n FROM staff WHERE boss = k
    GROUP BY active, ROLLUP (team, pay, name, id))) FROM a`,
  // Set operations and DISTINCT ON
  `SELECT seller, region FROM sales EXCEPT ALL SELECT seller, region FROM sales WHERE id > 20`,
  `SELECT x FROM floats WHERE id > 3 INTERSECT SELECT r FROM floats`,
  `SELECT sizes, sender FROM parcels INTERSECT ALL SELECT sizes, sender FROM parcels WHERE id > 1`,
  `(SELECT k FROM a UNION ALL SELECT k FROM b) EXCEPT ALL (SELECT k FROM a ORDER BY k LIMIT 1) ORDER BY 1 LIMIT 3`,
  `SELECT k FROM a WHERE EXISTS (SELECT k INTERSECT SELECT boss FROM staff)`,
  `SELECT DISTINCT ON (region) region, token FROM sales ORDER BY token DESC LIMIT 3`,
  `SELECT k, (SELECT DISTINCT ON (boss) name FROM staff WHERE boss = k ORDER BY boss, id DESC) FROM a`,
  // Rows and lists
  `SELECT id FROM staff WHERE (team, boss) IN (SELECT id, 1 FROM teams)`,
  `SELECT id FROM staff WHERE (id, hired) IN (${manyRows})`,
  `SELECT s.id, t.id FROM staff s JOIN staff t ON (s.team, s.boss) = (t.team, t.boss) WHERE s.team + s.boss > 0`,
  `SELECT id FROM sales WHERE (sold, id) > (DATE '2024-08-22', 11990)`,
  `SELECT count(DISTINCT (team, active)), min([id, boss]), max({'a': id}) FROM staff`,
  `SELECT id FROM staff WHERE boss = ANY (list_value(1, 6)) OR id = ANY ([])`,
  `SELECT TRY_CAST(text AS INTEGER), count(*) FROM entries GROUP BY ALL`,
  `SELECT id, coalesce(tags, []), CASE WHEN id = 1 THEN [] ELSE tags END, tags = [], []::DATE[] FROM parcels
    UNION ALL SELECT 0, [], [NULL], true, []`,
  `SELECT k, id FROM a FULL JOIN parcels ON k = ANY (sizes)`,
  `SELECT k, id, k = ANY (sizes), k <> ALL (sizes) FROM b, parcels WHERE id < 4`,
  `SELECT unnest([team, 10]) AS t, count(*) FROM staff GROUP BY t`,
  // UNNEST
  `SELECT id, unnest(tags), unnest(sizes) FROM parcels`,
  `SELECT team, unnest([min(id), max(id)]) AS u, rank() OVER (ORDER BY team) FROM staff GROUP BY team ORDER BY u`,
  `SELECT unnest(generate_series(1, 3)), unnest(range(2)), unnest(NULL::INTEGER[])`,
  `SELECT * FROM range(2, 5) WITH ORDINALITY`,
  `SELECT id, x, y FROM parcels, unnest([sizes, [1]]) s(x), unnest(x) t(y) WHERE y > 0`,
  `SELECT id, k, x FROM parcels, a JOIN unnest(sizes) t(x) ON x = k`,
  `SELECT id FROM parcels WHERE EXISTS (SELECT 1 FROM unnest(tags) t(x) WHERE x LIKE 'c%')`,
  `SELECT id, count(d) FROM staff LEFT JOIN generate_series(hired, DATE '2021-01-01', INTERVAL 1 YEAR) t(d) ON true GROUP BY id`,
  `SELECT sum(i), count(*) FROM sales, range(units) t(i)`,
  // Recursion
  `WITH RECURSIVE t(n, m) AS (VALUES (0, 1) UNION ALL SELECT m, n + m FROM t WHERE m < 100) SELECT * FROM t ORDER BY n, m`,
  `WITH RECURSIVE e AS (SELECT id, boss FROM staff), t(n) AS (
    SELECT 7::BIGINT UNION SELECT 4 UNION SELECT boss FROM t JOIN e ON id = n) SELECT * FROM t LEFT JOIN e ON id = n`,
  `WITH RECURSIVE t(n) AS (WITH one AS (SELECT 1 i) SELECT i FROM one UNION ALL SELECT n + i FROM t, one WHERE n < 3) SELECT * FROM t`,
  `WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL (WITH t AS (SELECT 5 n) SELECT n FROM t)) SELECT * FROM t`,
  `WITH RECURSIVE t(id, path) AS (SELECT 1, [1] UNION ALL SELECT s.id, list_concat(path, [s.id])
    FROM t JOIN staff s ON boss = t.id WHERE NOT s.id = ANY (path)) SELECT * FROM t`,
  `SELECT k, (WITH RECURSIVE t(n) AS (SELECT k UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT sum(n) FROM t) FROM a`,
  // Joins and the select list
  `SELECT * FROM a NATURAL FULL JOIN b FULL JOIN c USING (k)`,
  `SELECT * FROM a FULL JOIN b ON a.k < b.k + 1`,
  `SELECT * EXCLUDE (k) FROM a JOIN (SELECT k, k * 2 d FROM b) USING (k)`,
  `SELECT k, name FROM a LEFT JOIN LATERAL (SELECT name FROM staff WHERE boss = k ORDER BY id LIMIT 2) ON true`,
  `SELECT s.*, t.* FROM staff s JOIN teams t ON team = t.id ORDER BY ALL`,
  `SELECT * FROM (SELECT s.id, t.id FROM staff s JOIN teams t ON team = t.id)`,
  `SELECT k + 1 AS x, (SELECT max(id) FROM staff WHERE id < x) FROM a`,
];

let oracle: Oracle;
let cluster: TestCluster;

beforeAll(async () => {
  [oracle, cluster] = await Promise.all([openFixtures(), startCluster({ nodes: 3, slices: 1 })]);
  for (const view of await exportTables(oracle)) await cluster.rows(view);
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

test.each(QUERIES)('%s', async (sql) => {
  const check = await checkFor(oracle, sql);
  expect(check(await cluster.rows(sql))).toBeUndefined();
});
