/**
 * For each rule, queries that it must change (`fires`) and queries that it must leave alone
 * (`holds`), each under the reason why.
 */
export const CASES = {
  'fold-constants': {
    fires: {
      'date arithmetic': `SELECT s_item FROM 'sales' WHERE s_day < DATE '2021-01-31' + INTERVAL '1' MONTH`,
      'inside a subquery': `SELECT t_id FROM 'cities' WHERE EXISTS (SELECT 1 FROM 'items' WHERE i_size = 2 + 3)`,
    },
    holds: {
      'an error that no row may reach': `SELECT CASE WHEN t_id < 0 THEN 1 / 0 END FROM 'cities'`,
      'a volatile call': `SELECT random() FROM 'cities'`,
    },
  },
  'simplify-booleans': {
    fires: {
      'NOT goes inwards': `SELECT i_id FROM 'items' WHERE NOT (i_size < 3 OR 7 < i_id)`,
      'TRUE and FALSE go': `SELECT i_id FROM 'items' WHERE 1 = 1 AND (i_size = 3 OR 1 = 2)`,
      'dead branches go': `SELECT CASE WHEN 1 = 2 THEN 0 WHEN 1 = 1 THEN i_size END FROM 'items'`,
    },
    holds: { 'NULL is not FALSE': `SELECT i_size = 3 OR NULL FROM 'items'` },
  },
  'unwrap-casts': {
    fires: {
      'a date against a time of day': `SELECT s_item FROM 'sales' WHERE s_day >= TIMESTAMP '2021-03-01 12:00:00'`,
      'a date against nanoseconds': `SELECT s_item FROM 'sales' WHERE s_day > TIMESTAMP_NS '2021-03-01 00:00:00.000000001'`,
      'a date against a zone': `SELECT s_item FROM 'sales' WHERE s_day = TIMESTAMPTZ '2021-03-01 01:00:00+01'`,
      'an integer against fractions': `SELECT i_id FROM 'items' WHERE i_size > -2.5 AND i_size < 7.5`,
      'a decimal of another scale': `SELECT s_item FROM 'sales' WHERE s_price <= 9.999`,
      'a list': `SELECT i_id FROM 'items' WHERE i_size IN (1.0, 2.5, 3)`,
    },
    holds: {
      'a cast that rounds': `SELECT s_item FROM 'sales' WHERE CAST(s_price AS INTEGER) = 5`,
      'a cast that can overflow': `SELECT i_id FROM 'items' WHERE CAST(i_id AS SMALLINT) = 5`,
      'equality with a value between two': `SELECT i_id FROM 'items' WHERE i_size = 2.5`,
    },
  },
  'factor-disjunctions': {
    fires: {
      'a join key in every branch': `SELECT s_day FROM 'sales', 'items'
        WHERE s_item = i_id AND i_size = 1 OR i_id = s_item AND s_count = 2`,
    },
    holds: {
      'a guarded division': `SELECT i_id FROM 'items' WHERE i_size > 0 AND 9 / i_size = 1 OR i_id = 3 AND 9 / i_size = 1`,
    },
  },
  'unnest-subqueries': {
    fires: {
      'EXISTS with a residual condition': `SELECT c_name FROM 'customers'
        WHERE EXISTS (SELECT 1 FROM 'sales' WHERE s_customer = c_id AND s_count > c_city LIMIT 1)`,
      'a count of nothing is zero': `SELECT (SELECT count(*) FROM 'sales' WHERE s_item = i_id HAVING count(*) < 5) FROM 'items'`,
      'an inequality needs the domain': `SELECT (SELECT max(s_price) FROM 'sales' WHERE s_count < i_size) FROM 'items'`,
      'NOT IN by hashing and counting': `SELECT t_name FROM 'cities' WHERE t_id NOT IN (SELECT c_city FROM 'customers')`,
      'a second row is an error only in its branch': `SELECT
        CASE WHEN i_size = 1 THEN (SELECT k_day FROM 'stock' WHERE k_item = i_id) END FROM 'items'`,
      'in the condition of an outer join': `SELECT i_id FROM 'items' LEFT JOIN 'sales'
        ON s_item = i_id AND s_customer IN (SELECT c_id FROM 'customers')`,
      'a division of an outer column stays behind its guard': `SELECT i_id FROM 'items' LEFT JOIN 'cities'
        ON i_size = 0 OR 9 / i_size IN (SELECT k_item FROM 'stock')`,
      'the latest row of each': `SELECT (SELECT k_day FROM 'stock' WHERE k_item = i_id ORDER BY k_day DESC LIMIT 1) FROM 'items'`,
      'an offset without a limit': `SELECT (SELECT k_day FROM 'stock' WHERE k_item = i_id OFFSET 1) FROM 'items'`,
      'an equality becomes a partition key': `SELECT i_id, n FROM 'items',
        LATERAL (SELECT rank() OVER (ORDER BY k_day) n FROM 'stock' WHERE k_item = i_id) k`,
      'an inequality partitions by the domain': `SELECT i_id, n FROM 'items',
        LATERAL (SELECT rank() OVER (ORDER BY k_day) n FROM 'stock' WHERE k_item < i_size) k`,
      'a column from further out is no partition key': `SELECT (SELECT sum((SELECT max(n) FROM
        (SELECT count(*) OVER () n FROM 'stock' WHERE t_id = i_size) k)) FROM 'cities') FROM 'items'`,
      'through UNNEST': `SELECT (SELECT sum(n) FROM (SELECT unnest([k_item, i_size]) n FROM 'stock') k) FROM 'items'`,
      'a recursion carries its outer row': `SELECT (WITH RECURSIVE r(n) AS
        (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < i_size) SELECT sum(n) FROM r) FROM 'items'`,
      'over both sides of a full join': `SELECT i_id, t_id FROM 'items' FULL JOIN 'cities'
        ON EXISTS (SELECT 1 FROM 'stock' WHERE k_item = i_id + t_id)`,
      'a lateral join': `SELECT i_id, k_day FROM 'items' LEFT JOIN LATERAL (SELECT k_day FROM 'stock' WHERE k_item = i_id) k ON TRUE`,
    },
    holds: { 'a subquery in FROM': `SELECT t_id FROM (SELECT t_id FROM 'cities') t` },
  },
  'inline-shares': {
    fires: {
      'the other reader is gone': `WITH big AS (SELECT i_id FROM 'items' WHERE i_size > 5)
        SELECT i_id FROM big WHERE 1 = 1 OR EXISTS (SELECT 1 FROM big)`,
      'a join that multiplies its rows': `WITH pairs AS (SELECT a.s_item, b.s_day FROM 'sales' a JOIN 'sales' b USING (s_customer))
        SELECT s_day FROM pairs WHERE s_item = 1 UNION ALL SELECT s_day FROM pairs WHERE s_item = 2`,
    },
    holds: {
      'each reader would draw other numbers': `WITH pairs AS (SELECT random() AS r FROM 'sales' a JOIN 'sales' b USING (s_customer))
        SELECT r FROM pairs UNION ALL SELECT r FROM pairs`,
      'two readers': `WITH big AS (SELECT i_id FROM 'items') SELECT i_id FROM big UNION ALL SELECT i_id FROM big`,
      'a reader in every round of a recursion': `WITH RECURSIVE big AS (SELECT i_id, i_size FROM 'items'),
        r(n) AS (SELECT 1 UNION SELECT i_size FROM r JOIN big ON i_id = n)
        SELECT n FROM r WHERE 1 = 1 OR EXISTS (SELECT 1 FROM big)`,
    },
  },
  'remove-sorts': {
    fires: {
      'under an aggregate': `SELECT max(t_id) FROM (SELECT t_id FROM 'cities' ORDER BY t_name) t`,
    },
    holds: {
      'under a limit': `SELECT max(t_id) FROM (SELECT t_id FROM 'cities' ORDER BY t_name LIMIT 3) t`,
      'seen by the client': `SELECT t_id FROM (SELECT t_id FROM 'cities' ORDER BY t_name) t`,
    },
  },
  'share-window-sorts': {
    fires: {
      'equal windows of two queries': `SELECT n, sum(s_price) OVER (PARTITION BY s_day, s_item ORDER BY s_count)
        FROM (SELECT *, rank() OVER (PARTITION BY s_item, s_day ORDER BY s_count) n FROM 'sales') s`,
      'the longer order goes below': `SELECT sum(s_count) OVER (PARTITION BY s_item),
        rank() OVER (PARTITION BY s_item ORDER BY s_day, s_price), rank() OVER (PARTITION BY s_item ORDER BY s_day) FROM 'sales'`,
      'finer partitions go above, where the rows are together': `SELECT count(*) OVER (PARTITION BY s_item, s_day),
        count(*) OVER (PARTITION BY s_customer), count(*) OVER (PARTITION BY s_item) FROM 'sales'`,
    },
    holds: {
      'nothing in common': `SELECT rank() OVER (ORDER BY s_day), rank() OVER (ORDER BY s_day DESC) FROM 'sales'`,
      'one reads the other': `SELECT rank() OVER (PARTITION BY s_item ORDER BY n)
        FROM (SELECT *, count(*) OVER (PARTITION BY s_item) n FROM 'sales') s`,
    },
  },
  'simplify-outer-joins': {
    fires: {
      'by a filter': `SELECT c_name FROM 'customers' FULL JOIN 'cities' ON c_city = t_id WHERE t_name = 'Oslo'`,
      'through a partition key': `SELECT n FROM (SELECT t_id, count(*) OVER (PARTITION BY t_id) n
        FROM 'customers' LEFT JOIN 'cities' ON c_city = t_id) c WHERE t_id > 1`,
      'by a later join': `SELECT i_id FROM 'items' LEFT JOIN 'sales' ON s_item = i_id JOIN 'customers' ON s_customer = c_id`,
    },
    holds: {
      'COALESCE keeps padded rows': `SELECT c_name FROM 'customers' LEFT JOIN 'cities' ON c_city = t_id WHERE coalesce(t_id, 0) = 0`,
      'a window counts them': `SELECT n FROM (SELECT t_id, count(*) OVER () n
        FROM 'customers' LEFT JOIN 'cities' ON c_city = t_id) c WHERE t_id > 1`,
      'so does one branch of an OR': `SELECT c_name FROM 'customers' LEFT JOIN 'cities' ON c_city = t_id WHERE t_id = 1 OR c_id = 1`,
    },
  },
  'widen-offset-keys': {
    fires: {
      'the next size of a colour': `SELECT a.i_id FROM 'items' a, 'items' b WHERE a.i_colour = b.i_colour AND a.i_size = b.i_size + 1`,
    },
    holds: {
      'the only link': `SELECT a.i_id FROM 'items' a, 'items' b WHERE a.i_size = b.i_size + 1`,
      'a product': `SELECT a.i_id FROM 'items' a, 'items' b WHERE a.i_colour = b.i_colour AND a.i_size = b.i_size * 2`,
    },
  },
  'join-scalars-early': {
    fires: {
      'a test of one table of a join': `SELECT s_item FROM 'sales', 'days'
        WHERE s_day = d_day AND d_year = (SELECT i_size FROM 'items' WHERE i_id = 7)`,
    },
    holds: {
      'no join to pass': `SELECT d_day FROM 'days' WHERE d_year = (SELECT i_size FROM 'items' WHERE i_id = 7)`,
      'a correlated subquery': `SELECT s_item FROM 'sales', 'days'
        WHERE s_day = d_day AND d_year = (SELECT i_size FROM 'items' WHERE i_id = s_item)`,
    },
  },
  'push-filters': {
    fires: {
      'into both sides, and into keys': `SELECT s_day FROM 'sales', 'items' WHERE i_id = s_item AND i_size = 1 AND s_count > i_size`,
      'only where an outer join allows': `SELECT c_name FROM 'customers' LEFT JOIN 'cities'
        ON c_city = t_id AND c_id > 5 AND t_name = 'Oslo' WHERE c_id < 50 AND t_id IS NULL`,
      'a division stays behind the join that guards it': `SELECT s_day FROM 'sales', 'items' WHERE s_count = i_size AND 9 / s_count = 1`,
      'through a window, on its partition key alone': `SELECT n FROM (SELECT *, count(*) OVER (PARTITION BY s_item) n
        FROM 'sales') s WHERE s_item = 7 AND s_count = 2`,
      'through UNNEST, unless it can fail': `SELECT n FROM (SELECT *, unnest([i_id, i_size]) n FROM 'items') i
        WHERE i_id = 7 AND 9 / i_size = 1 AND n > 2`,
      'an input with another label is never read': `SELECT k FROM (SELECT 'item' kind, i_id k FROM 'items'
        UNION ALL SELECT 'city', t_id FROM 'cities') u WHERE kind = 'city'`,
      'through group keys and a union': `SELECT k FROM (SELECT i_id k FROM 'items' UNION ALL SELECT t_id FROM 'cities') u
        GROUP BY k HAVING k < 9 AND count(*) > 1`,
    },
    holds: {
      'a limit': `SELECT t_id FROM (SELECT t_id FROM 'cities' LIMIT 3) t WHERE t_id > 1`,
      'a recursion': `WITH RECURSIVE r(n) AS (SELECT t_id FROM 'cities' UNION SELECT n / 2 FROM r) SELECT n FROM r WHERE n = 3`,
      'a volatile column': `SELECT r FROM (SELECT random() r FROM 'cities') t WHERE r < 0.5`,
    },
  },
  'derive-filters': {
    fires: {
      'each side gets its part': `SELECT s_day FROM 'sales' JOIN 'items' ON s_item = i_id
        WHERE i_size = 1 AND s_count = 2 OR i_size = 3 AND s_count = 4`,
    },
    holds: {
      'each branch leaves a side free': `SELECT s_day FROM 'sales' JOIN 'items' ON s_item = i_id WHERE i_size = 1 OR s_count = 2`,
    },
  },
  'carry-constants': {
    fires: {
      'along a chain': `SELECT s_day FROM 'sales' JOIN 'items' ON s_item = i_id JOIN 'stock' ON k_item = i_id WHERE k_item < 9`,
    },
    holds: {
      'never into a preserved side': `SELECT c_name FROM 'customers' LEFT JOIN 'cities' ON c_city = t_id AND t_id = 7`,
    },
  },
  'filter-shares': {
    fires: {
      'an OR for each column that all readers test': `WITH s AS (SELECT s_item, s_count, sum(s_price) total FROM 'sales' GROUP BY 1, 2)
        SELECT a.total, b.total FROM s a JOIN s b USING (s_item) WHERE a.s_count = 1 AND b.s_count = 2 AND a.total > 5`,
    },
    holds: {
      'one reader wants every row': `WITH i AS (SELECT * FROM 'items') SELECT i_id FROM i WHERE i_size = 1 UNION ALL SELECT i_id FROM i`,
      'a division stays behind its guard': `WITH i AS (SELECT * FROM 'items') SELECT i_id FROM i WHERE i_id > 5 AND 9 / i_size = 1
        UNION ALL SELECT i_id FROM i WHERE i_colour = 'red' AND 9 / i_size = 2`,
    },
  },
  'split-distinct-aggregates': {
    fires: {
      one: `SELECT s_item, count(DISTINCT s_customer) FROM 'sales' GROUP BY s_item`,
      'several, and a plain one': `SELECT c_city, count(DISTINCT c_name), sum(DISTINCT c_id) FILTER (WHERE c_id > 5), count(*)
        FROM 'customers' GROUP BY c_city`,
      'duplicates do not matter to max': `SELECT max(DISTINCT t_id) FROM 'cities'`,
    },
    holds: { 'plain calls': `SELECT count(t_id) FROM 'cities'` },
  },
  'remove-distincts': {
    fires: {
      'a chain of set operations': `SELECT DISTINCT s_item FROM 'sales' INTERSECT SELECT k_item FROM 'stock' EXCEPT SELECT i_id FROM 'items'`,
    },
    holds: {
      'a key is left out': `SELECT DISTINCT s_item FROM 'sales' GROUP BY s_item, s_day`,
      'a key is rounded': `SELECT DISTINCT round(s_price) FROM 'sales' GROUP BY s_price`,
      'a join repeats rows': `SELECT DISTINCT s_item FROM (SELECT DISTINCT s_item FROM 'sales') s, 'stock' WHERE s_item = k_item`,
    },
  },
  'merge-projections': {
    fires: { 'a value used once': `SELECT n + 1 FROM (SELECT t_id * 2 n FROM 'cities') t` },
    holds: { 'a value used twice': `SELECT n + 1, n + 2 FROM (SELECT t_id * 2 n FROM 'cities') t` },
  },
  'limit-windows': {
    fires: {
      QUALIFY: `SELECT s_day FROM 'sales' QUALIFY row_number() OVER (PARTITION BY s_item ORDER BY s_price) = 1`,
      'ranks keep their ties': `SELECT s_day FROM 'sales' QUALIFY rank() OVER (ORDER BY s_day) = 1`,
      'an outer WHERE, and a running total': `SELECT total FROM (SELECT row_number() OVER w n,
        sum(s_count) OVER (w ROWS UNBOUNDED PRECEDING) total FROM 'sales'
        WINDOW w AS (PARTITION BY s_item ORDER BY s_day)) s WHERE 4 > n AND n > 1`,
    },
    holds: {
      'another call looks ahead': `SELECT lead(s_day) OVER w FROM 'sales'
        WINDOW w AS (PARTITION BY s_item ORDER BY s_day) QUALIFY row_number() OVER w <= 3`,
      'so do peers': `SELECT sum(s_count) OVER w FROM 'sales'
        WINDOW w AS (PARTITION BY s_item ORDER BY s_day) QUALIFY row_number() OVER w <= 3`,
      'dense ranks have no bound in rows': `SELECT s_day FROM 'sales' QUALIFY dense_rank() OVER (ORDER BY s_day) = 1`,
      'a lower bound': `SELECT s_day FROM 'sales' QUALIFY row_number() OVER (ORDER BY s_day) > 1`,
    },
  },
  'rank-percentiles': {
    fires: {
      'a median': `SELECT t_id, median(s_price) FROM 'sales', 'cities' GROUP BY t_id`,
      'a window': `SELECT median(s_price) OVER (PARTITION BY t_id) FROM 'sales', 'cities'`,
      'a mode in HAVING': `SELECT count(*) FROM 'sales', 'cities' HAVING mode(s_count) > 1`,
      'a fraction for each group': `SELECT quantile_disc(s_price, t_id / 100.0) FROM 'sales', 'cities' GROUP BY t_id`,
      'rows in an order': `SELECT first(s_day), median(s_price)
        FROM (SELECT * FROM 'sales', 'cities' ORDER BY s_item LIMIT 1000000000) s`,
    },
    holds: {
      'all the values would fit': `SELECT median(i_size) FROM 'items'`,
    },
  },
  'order-joins': {
    fires: {
      'a right join waits as a left one does': `SELECT c_name FROM 'customers' RIGHT JOIN 'sales' ON s_customer = c_id
        JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
      'no cross join, and small tables meet first': `SELECT s_day FROM 'cities', 'sales', 'customers'
        WHERE s_customer = c_id AND c_city = t_id AND t_name = 'Oslo'`,
      'a semi join goes to the table that it thins': `SELECT s_day FROM 'sales' JOIN 'customers' ON s_customer = c_id
        WHERE c_city IN (SELECT t_id FROM 'cities' WHERE t_name = 'Oslo')`,
      'a left join waits for the selective one': `SELECT c_name FROM 'sales' LEFT JOIN 'customers' ON s_customer = c_id
        JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
    },
    holds: {
      'a full join': `SELECT s_day FROM 'sales' FULL JOIN 'customers' ON s_customer = c_id JOIN 'cities'
        ON coalesce(c_city, 0) = t_id`,
    },
  },
  'aggregate-early': {
    fires: {
      'by the key before the names': `SELECT c_name, t_name, sum(s_price), count(*) FROM 'sales', 'customers', 'cities'
        WHERE s_customer = c_id AND c_city = t_id GROUP BY c_name, t_name`,
      'a count for each kept row': `SELECT c_id, count(s_item) FROM 'customers' LEFT JOIN 'sales' ON s_customer = c_id GROUP BY c_id`,
      'conditions on the other side': `SELECT sum(CASE WHEN i_size = 1 THEN s_price END), count(*) FILTER (i_size = 2)
        FROM 'sales' JOIN 'items' ON s_item = i_id`,
    },
    holds: {
      'a condition on both sides': `SELECT sum(CASE WHEN i_size = s_count THEN s_price END) FROM 'sales' JOIN 'items' ON s_item = i_id`,
      'the other rows count too': `SELECT min(CASE WHEN i_size = 1 THEN s_price ELSE 0 END) FROM 'sales' JOIN 'items' ON s_item = i_id`,
      'a padded row counts': `SELECT c_id, count(*) FROM 'customers' LEFT JOIN 'sales' ON s_customer = c_id GROUP BY c_id`,
      'narrow keys': `SELECT c_city, sum(s_price) FROM 'sales' JOIN 'customers' ON s_customer = c_id GROUP BY c_city`,
      'nothing to group the side by': `SELECT c_name, c_name || c_name, count(*) FROM 'sales', 'customers' GROUP BY ALL`,
      'a division stays behind the join': `SELECT c_name, t_name, sum(9 / s_count) FROM 'sales', 'customers', 'cities'
        WHERE s_customer = c_id AND c_city = t_id GROUP BY c_name, t_name`,
      'the join drops most rows': `SELECT c_name, t_name, sum(s_price) FROM 'sales', 'customers', 'cities'
        WHERE s_customer = c_id AND c_city = t_id AND t_id < 20 GROUP BY c_name, t_name`,
    },
  },
  'bin-range-joins': {
    fires: {
      'a date between two': `SELECT count(*) FROM 'sales' JOIN 'stock' ON s_day BETWEEN k_day AND k_day + 7`,
      'the points are kept': `SELECT c_id, t_id FROM 'customers' LEFT JOIN 'cities' ON t_id < c_city AND t_id + 3 > c_city`,
    },
    holds: {
      'the ranges are kept': `SELECT c_id, t_id FROM 'cities' LEFT JOIN 'customers' ON c_city BETWEEN t_id AND t_id + 3`,
      'one bound': `SELECT count(*) FROM 'sales' JOIN 'stock' ON s_day > k_day`,
      'a key': `SELECT count(*) FROM 'sales' JOIN 'stock' ON s_item = k_item AND s_day BETWEEN k_day AND k_day + 7`,
      text: `SELECT count(*) FROM 'customers' JOIN 'cities' ON c_name BETWEEN t_name AND t_name || 'z'`,
      'a volatile bound': `SELECT count(*) FROM 'customers' JOIN 'cities' ON c_city BETWEEN t_id * random() AND t_id::DOUBLE`,
      'a bound behind its guard': `SELECT count(*) FROM 'customers' JOIN 'cities' ON c_id <> t_id AND c_city BETWEEN t_id AND 900 / t_id`,
    },
  },
  'choose-build-sides': {
    fires: {
      'a semi join': `SELECT i_id FROM 'items' WHERE i_id IN (SELECT s_item FROM 'sales')`,
      'an outer join': `SELECT i_id, s_day FROM 'items' LEFT JOIN 'sales' ON s_item = i_id`,
      'an anti join': `SELECT i_id FROM 'items' WHERE NOT EXISTS (SELECT 1 FROM 'sales' WHERE s_item = i_id)`,
      'few keys spare an aggregate most of its rows': `SELECT i_id, (SELECT sum(s_count) FROM 'sales' WHERE s_item = i_id)
        FROM 'items' WHERE i_colour = 'red'`,
    },
    holds: {
      'the subquery is the smaller side': `SELECT s_day FROM 'sales' WHERE s_item IN (SELECT i_id FROM 'items')`,
      'a mark join has no mirror': `SELECT EXISTS (SELECT 1 FROM 'sales' WHERE s_item = i_id) FROM 'items'`,
    },
  },
  'push-join-keys': {
    fires: {
      'through group keys': `SELECT n FROM (SELECT s_item, count(*) n FROM 'sales' GROUP BY s_item) s
        JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
      'through a partition key and UNNEST': `SELECT n FROM (SELECT s_item, sum(v) OVER (PARTITION BY s_item) n
        FROM (SELECT s_item, unnest([s_count, 1]) v FROM 'sales') u) s JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
      'along an equality into a build side': `SELECT n FROM (SELECT s_item, count(k_day) n FROM 'sales'
        LEFT JOIN 'stock' ON k_item = s_item GROUP BY s_item) s JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
    },
    holds: {
      'every key is there': `SELECT s_day FROM 'sales' JOIN 'items' ON s_item = i_id`,
      'unmatched rows count': `SELECT s_day FROM 'sales' LEFT JOIN 'items' ON s_item = i_id AND i_colour = 'red'`,
      'a window over other partitions': `SELECT n FROM (SELECT s_item, count(*) OVER (PARTITION BY s_day) n FROM 'sales') s
        JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
      'a recursion': `WITH RECURSIVE r(n) AS (SELECT s_item FROM 'sales' UNION SELECT n / 2 FROM r)
        SELECT n FROM r JOIN 'items' ON n = i_id WHERE i_colour = 'red'`,
      'NULLs match': `SELECT s_day FROM 'sales' JOIN 'items' ON s_item IS NOT DISTINCT FROM i_id WHERE i_colour = 'red'`,
      'a limit': `SELECT s_item FROM (SELECT s_item FROM 'sales' LIMIT 1000000) s JOIN 'items' ON s_item = i_id WHERE i_colour = 'red'`,
    },
  },
  'order-conjuncts': {
    fires: {
      'cheap and selective first': `SELECT c_id FROM 'customers' WHERE c_name LIKE '%son' AND c_id > 5 AND c_city = 7`,
    },
    holds: {
      'a division stays behind its guard': `SELECT s_day FROM 'sales' WHERE s_count <> 0 AND 9 / s_count = 1`,
    },
  },
  'share-aggregates': {
    fires: {
      'other calls on the same rows': `SELECT (SELECT count(*) FROM 'sales' WHERE s_count < 5),
        (SELECT max(s_price) FROM 'sales' WHERE s_count < 5)`,
      'a join with its own key filter': `SELECT s_day, sum(s_price) FROM 'sales' JOIN 'items' ON s_item = i_id WHERE i_size = 1 GROUP BY 1
        UNION ALL SELECT s_day, min(s_price) FROM 'sales' JOIN 'items' ON s_item = i_id WHERE i_size = 1 GROUP BY 1`,
    },
    holds: {
      'other rows': `SELECT (SELECT count(*) FROM 'sales' WHERE s_count < 5), (SELECT count(*) FROM 'sales' WHERE s_count < 6)`,
      'other keys': `SELECT s_item FROM 'sales' GROUP BY 1 UNION ALL SELECT s_count FROM 'sales' GROUP BY 1`,
      'a volatile filter': `SELECT (SELECT count(*) FROM 'sales' WHERE random() < 0.5), (SELECT count(*) FROM 'sales' WHERE random() < 0.5)`,
      'a key filter from above': `SELECT n FROM (SELECT s_item, count(*) AS n FROM 'sales' GROUP BY 1) a JOIN 'items' ON s_item = i_id
        WHERE i_size = 1 UNION ALL SELECT count(*) FROM 'sales' GROUP BY s_item`,
    },
  },
  'limit-sorts': {
    fires: { 'the offset counts': `SELECT t_id FROM 'cities' ORDER BY t_name LIMIT 3 OFFSET 4` },
    holds: { 'an offset alone': `SELECT t_id FROM 'cities' ORDER BY t_name OFFSET 4` },
  },
  'hoist-common-subexpressions': {
    fires: {
      'two calls': `SELECT sum(s_price * s_count), max(s_price * s_count + s_item) FROM 'sales'`,
    },
    holds: {
      'inside branches only': `SELECT CASE WHEN s_count > 0 THEN s_item / s_count END,
        CASE WHEN s_count < 0 THEN s_item / s_count END FROM 'sales'`,
      'literals that happen to be equal': `SELECT min(s_count + 1), max(s_count + 1) FROM 'sales'`,
      'volatile calls': `SELECT random() a, random() b FROM 'cities'`,
    },
  },
  'prune-columns': {
    fires: {
      'an unused call': `SELECT s_item FROM (SELECT s_item, sum(s_price) FROM 'sales' GROUP BY s_item) s`,
      'an unused window': `SELECT n FROM (SELECT rank() OVER (ORDER BY s_day) n, lag(s_price) OVER (ORDER BY s_day) a,
        count(*) OVER (PARTITION BY s_item) b FROM 'sales') s`,
      'a recursion keeps its columns': `WITH RECURSIVE r(n, m) AS (SELECT i_id, i_size FROM 'items' UNION SELECT m, n FROM r) SELECT n FROM r`,
      'a share and a union': `WITH i AS (SELECT * FROM 'items') SELECT i_size FROM (SELECT * FROM i UNION ALL SELECT * FROM i) u`,
      'a build side holds only what is read': `SELECT s_day FROM 'sales' JOIN 'items' ON s_item = i_id WHERE i_colour <> 'red'`,
    },
    holds: { 'every column is read': `SELECT * FROM 'cities'` },
  },
};
