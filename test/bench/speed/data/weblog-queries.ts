import type { Check } from '../../../harness/answer.ts';
import { findDifference } from '../../../harness/compare.ts';
import type { Oracle } from '../../../harness/duckdb.ts';

/** Every query orders its rows wholly, so the oracle need not show the millions past a LIMIT. */
export async function checkWhole(oracle: Oracle, sql: string): Promise<Check> {
  const expected = await oracle.query(sql);
  const keys = expected.names.map((_, column) => column);
  return (rows) => findDifference(rows, expected, { keys });
}

export const WEBLOG_QUERIES = [
  // 1 to 3: scans, and few groups.
  `SELECT count(*), sum(bytes_sent), avg(duration_ms), max(hit_at) FROM hits WHERE status >= 400`,
  `SELECT date_trunc('hour', hit_at) AS hour, count(*), sum(revenue) FROM hits
   WHERE hit_at >= TIMESTAMP '2025-03-10' AND hit_at < TIMESTAMP '2025-03-17' GROUP BY 1 ORDER BY 1`,
  `SELECT user_agent, is_mobile, count(*) AS n, avg(bytes_sent) FROM hits
   GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 20`,

  // 4 to 6: COUNT DISTINCT.
  `SELECT count(DISTINCT visitor_id) FROM hits`,
  `SELECT count(DISTINCT url) FROM hits`,
  `SELECT country, count(*), count(DISTINCT visitor_id) AS visitors, count(DISTINCT site_id) FROM hits
   GROUP BY 1 ORDER BY visitors DESC, 1`,

  // 7 to 12: many groups, by 64-bit ids and by text.
  `SELECT visitor_id, count(*) AS n, sum(bytes_sent) FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10`,
  `SELECT hit_id, client_ip, count(*) AS n, max(duration_ms) AS slowest FROM hits
   GROUP BY 1, 2 ORDER BY n DESC, slowest DESC, 1, 2 LIMIT 10`,
  `SELECT url, count(*) AS n FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10`,
  `SELECT search_phrase, count(DISTINCT visitor_id) AS visitors FROM hits WHERE search_phrase <> ''
   GROUP BY 1 ORDER BY visitors DESC, 1 LIMIT 10`,
  `SELECT referrer, url, count(*) AS n FROM hits WHERE referrer IS NOT NULL AND NOT is_mobile
   GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 10`,
  `SELECT split_part(referrer, '/', 3) AS host, count(*) AS n, avg(length(referrer)), min(referrer)
   FROM hits WHERE referrer IS NOT NULL GROUP BY 1 HAVING count(*) > 10 ORDER BY n DESC, 1 LIMIT 25`,

  // 13 and 14: LIKE.
  `SELECT count(*) FROM hits WHERE url LIKE '%lantern%'`,
  `SELECT site_id, count(*) AS n, min(url) FROM hits
   WHERE url LIKE '%/shop/%campaign=%' AND referrer NOT LIKE '%/search/%' AND user_agent NOT ILIKE '%crawler%'
   GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10`,

  // 15 and 16: Top-N, of whole rows and by text.
  `SELECT * FROM hits WHERE status = 200 ORDER BY duration_ms DESC, hit_id LIMIT 20`,
  `SELECT url, hit_at, hit_id FROM hits ORDER BY url DESC, hit_at, hit_id LIMIT 100`,

  // 17: a full sort. With no LIMIT it cannot become a Top-N, and the OFFSET keeps the client out of it.
  `SELECT visitor_id, hit_at, hit_id FROM hits ORDER BY visitor_id, hit_at, hit_id OFFSET $allButTen`,

  // 18 to 20: windows.
  `SELECT count(*) AS visits FROM (
     SELECT hit_at, lag(hit_at) OVER (PARTITION BY visitor_id ORDER BY hit_at) AS previous FROM hits
   ) AS steps WHERE previous IS NULL OR hit_at > previous + INTERVAL '30 minutes'`,
  `SELECT country, url, n FROM (
     SELECT country, url, n, row_number() OVER (PARTITION BY country ORDER BY n DESC, url) AS place
     FROM (SELECT country, url, count(*) AS n FROM hits WHERE status = 404 GROUP BY 1, 2) AS missing
   ) AS ranked WHERE place <= 3 ORDER BY country, n DESC, url`,
  `SELECT site_id, max(recent_bytes) AS peak FROM (
     SELECT site_id, sum(bytes_sent) OVER (
       PARTITION BY site_id ORDER BY hit_at, hit_id ROWS BETWEEN 99 PRECEDING AND CURRENT ROW
     ) AS recent_bytes FROM hits WHERE NOT is_mobile
   ) AS moving GROUP BY 1 ORDER BY peak DESC, 1 LIMIT 10`,

  // 21: a join on skewed 64-bit ids.
  `SELECT country, count(*) AS n, sum(duration_ms) FROM hits
   WHERE visitor_id IN (SELECT visitor_id FROM hits WHERE revenue > 400) GROUP BY 1 ORDER BY n DESC, 1`,
];
